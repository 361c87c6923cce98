import json

import numpy as np
import pytest

from precedent import Archive
from precedent.indexer import embedding
from precedent.indexer.training import closeness, material
from precedent.records.errors import RefusedError, UsageError
from tests.support import clinic, heads

CLINIC = {"sagittal": 12, "normal": 12, "metopic": 10}


@pytest.fixture
def local(tmp_path):
    with Archive(tmp_path / "archive", database_url="") as opened:
        yield opened


def newcomer(tmp_path, diagnosis):
    return heads.save_mesh(heads.vault_mesh(heads.head(diagnosis, 7).scalp), tmp_path / f"{diagnosis}.ply")


def test_a_trained_archive_names_a_known_shape_and_admits_an_unknown_one(archive, tmp_path):
    clinic.fill(archive, **CLINIC)
    assert "not been learned from" in archive.training_due()["skull"]
    (trained,) = archive.train()
    assert (trained.label, trained.predicts, archive.training_due()) == (
        "diagnosis",
        ("metopic", "normal", "sagittal"),
        {},
    )

    known, unknown = (archive.query(newcomer(tmp_path, each)) for each in ("metopic", "lambdoid"))
    assert (known.close_precedent, known.predicted["diagnosis"].value) == (True, "metopic")
    assert 0.8 < known.predicted["diagnosis"].probability < 1
    assert set(known.results[0].shares) == {"proportions", "spectrum", "surface", "size", "symbolic", "learned"}
    assert (unknown.close_precedent, unknown.predicted, len(unknown.results)) == (False, {}, 10)
    json.dumps([trained.to_json(), known.to_json(), archive.status().to_json()], allow_nan=False)


def test_closeness_is_judged_among_the_eligible_cases_and_needs_no_training(local):
    clinic.fill(local, **CLINIC)
    assert local.query("sagittal-0").close_precedent
    assert local.query("sagittal-0", where="diagnosis!=sagittal").close_precedent is False


@pytest.mark.parametrize("rule", ["NN-d", "large-margin NN-d, class radii"])
def test_nnd_judges_when_it_validates_best(local, tmp_path, monkeypatch, rule):
    monkeypatch.setattr(closeness, "best", lambda scores: rule)
    clinic.fill(local, normal=20, metopic=10, coronal=10)
    assert local.train()[0].validation.rule == rule
    assert [local.query(newcomer(tmp_path, each)).close_precedent for each in ("metopic", "sagittal")] == [True, False]


def test_a_query_changes_no_stored_vector_and_a_file_gets_its_cases(local, tmp_path):
    clinic.fill(local, **CLINIC)
    local.train()
    file = newcomer(tmp_path, "metopic")
    stored = [each.distance for each in local.query("normal-0").results]
    before = [(each.case.id, each.distance) for each in local.query(file).results]
    assert [each.distance for each in local.query("normal-0").results] == stored
    local.ingest(file, workers=1)
    assert [(each.case.id, pytest.approx(each.distance, abs=1e-3)) for each in local.query(file.name).results] == before


@pytest.mark.parametrize(
    ("counts", "labelled", "predicts", "note"),
    [
        ({"sagittal": 1}, True, (), "needs 15 patients"),
        ({"sagittal": 3, "normal": 2}, True, (), "nothing was learned from labels"),
        ({"sagittal": 16}, True, (), "nothing was learned from labels"),
        ({"sagittal": 8, "normal": 8, "metopic": 1}, True, ("normal", "sagittal"), "too rare to learn or predict"),
        ({"sagittal": 8, "normal": 8}, False, (), "nothing was learned from labels"),
    ],
    ids=["one case", "five cases", "one class", "a class of one", "no labels"],
)
def test_training_copes_with_little(local, counts, labelled, predicts, note):
    clinic.fill(local, labelled=labelled, **counts)
    (trained,) = local.train()
    assert trained.predicts == predicts
    assert note in " ".join(trained.notes)
    assert len(local.query("sagittal-0", k=99).results) == sum(counts.values()) - 1


def test_shuffled_labels_score_chance_and_are_not_learned(local):
    diagnoses = clinic.fill(local, labelled=False, sagittal=20, normal=20, metopic=20)
    clinic.label(
        local,
        diagnosis=dict(zip(diagnoses, np.random.default_rng(0).permutation(list(diagnoses.values())), strict=True)),
    )
    scores = local.evaluate().scores
    for name in ("fused", "learned", "symbolic"):
        assert scores[name].precision.value == pytest.approx(1 / 3, abs=0.1)
        assert scores[name].accuracy.value < 0.5
    (trained,) = local.train()
    assert (trained.predicts, "learned" in trained.weights, trained.subclasses) == ((), False, [])


def test_a_patients_other_scan_never_vouches_for_one(local):
    """Each patient has two copies of one head, and a label at random: only a leak between folds could find it."""
    rng, labels = np.random.default_rng(0), {}
    for patient in range(24):
        label = rng.choice(["a", "b"])
        for copy, value in enumerate([label, label.upper() * 2]):
            clinic.enrol(local, f"{patient}-{copy}", "normal", patient, patient=f"p{patient}")
            labels[f"{patient}-{copy}"] = value
    clinic.label(local, site=labels)
    with local.catalog.reading() as tx:
        subject = material.Subject.choose(tx, clinic.kind_named("skull"), "site")
        lessons = subject.lessons(tx, subject.cases(tx), ())
    folds = lessons.folds(5)
    assert sorted(np.concatenate([unseen for _, unseen in folds])) == list(range(48))
    assert not any(set(lessons.patients[known]) & set(lessons.patients[unseen]) for known, unseen in folds)


def test_the_label_is_remembered_and_must_be_classes(local):
    diagnoses = clinic.fill(local, sagittal=8, normal=8)
    clinic.label(
        local,
        transfusion={name: each == "normal" for name, each in diagnoses.items()},
        score=dict.fromkeys(diagnoses, 1.5),
    )
    local.train(label="Transfusion")
    assert local.train()[0].label == "transfusion"
    assert local.query("normal-0").predicted["transfusion"].value == "yes"
    with pytest.raises(UsageError, match="needs classes"):
        local.train(label="score")


def test_queries_and_ingest_go_on_while_the_model_is_switched(archive, monkeypatch):
    monkeypatch.setattr(embedding, "_CASES_PER_TRANSACTION", 10)
    clinic.fill(archive, **CLINIC)
    before, during = archive.query("normal-0", k=3), []

    def meanwhile(_):
        during.append(archive.query("normal-0", k=3))
        clinic.enrol(archive, f"a-{len(during)}", "lambdoid", len(during))

    archive.train(advance=meanwhile)
    assert len(during) == 4
    assert {tuple(each.distance for each in answer.results) for answer in during} == {
        tuple(each.distance for each in before.results)
    }
    after = archive.query("normal-0", k=99)
    assert ("symbolic" in after.weights, len(after.results)) == (True, 33 + 4)


def test_retraining_falls_due_with_growth_or_new_labels(local):
    diagnoses = clinic.fill(local, sagittal=8, normal=8)
    local.train()
    clinic.label(local, diagnosis=dict.fromkeys(list(diagnoses)[:5], "metopic"))
    assert "changed for 5 cases" in local.training_due()["skull"]
    clinic.fill(local, labelled=False, coronal=5)
    assert "from 16 cases to 21" in local.training_due()["skull"]


def test_subclasses_find_two_shapes_under_one_label_and_follow_the_labels(archive):
    shapes = clinic.fill(archive, labelled=False, sagittal=12, metopic=8)
    clinic.label(archive, diagnosis=dict.fromkeys(shapes, "synostosis"))
    archive.train()
    assert [(each.name, each.cases) for each in archive.subclasses()] == [("synostosis-1", 12), ("synostosis-2", 8)]
    assert {shapes[case.name] for case in archive.cases("subclass=synostosis-2")} == {"metopic"}
    clinic.enrol(archive, "late", "metopic", 1)
    assert archive.show("late").case.subclass is None
    clinic.label(archive, diagnosis={"late": "synostosis", "metopic-0": "other"})
    assert [archive.show(name).case.subclass for name in ("late", "metopic-0")] == ["synostosis-2", None]


def test_a_large_archive_is_sampled_without_losing_a_rare_class(local, monkeypatch):
    monkeypatch.setattr(material, "MOST_CASES", 16)
    monkeypatch.setattr(material, "_LEAST_KEPT_PER_CLASS", 4)
    clinic.fill(local, normal=30, sagittal=4)
    (trained,) = local.train()
    assert (trained.cases, trained.predicts, len(local.query("normal-0", k=99).results)) == (
        20,
        ("normal", "sagittal"),
        33,
    )


def test_evaluation_scores_every_facet_and_correlates_numbers(local, tmp_path):
    clinic.fill(local, sagittal=9, normal=9, metopic=3)
    found = local.evaluate(where="diagnosis!=metopic")
    assert found.classes == {"normal": 9, "sagittal": 9}
    assert set(found.scores) >= {"spectrum", "symbolic", "learned", "SSI", "cranial image", "symbolic, LDA", "fused"}
    assert [[cell.value for cell in row] for row in found.scores["fused"].confusion] == [[1, 0], [0, 1]]
    json.dumps(found.to_json(), allow_nan=False)

    clinic.label(
        local, score={case.name: round(200 - case.measurements["cephalic_index"], 1) for case in local.cases()}
    )
    correlations = local.evaluate(label="score", plot=tmp_path / "plot.png").correlations
    assert next(iter(correlations)) == "cephalic_index"
    assert (correlations["cephalic_index"].pearson.value, correlations["cephalic_index"].patients) == (
        pytest.approx(-1),
        21,
    )
    with pytest.raises(RefusedError, match="two values"):
        local.evaluate(where="diagnosis=normal")
