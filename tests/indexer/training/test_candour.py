"""Training and its answers claim no more than they know."""

from datetime import date
from itertools import permutations

import numpy as np
import pytest

from precedent import Archive
from precedent.cli import answers
from precedent.descriptors import kind_named
from precedent.indexer.training import closeness, material, train, trials
from precedent.learning import retrieval
from precedent.records.case import Column
from precedent.records.errors import ArchiveError, RefusedError, UsageError
from precedent.store import clinical
from tests.support import clinic


@pytest.fixture
def local(tmp_path):
    with Archive(tmp_path / "archive", database_url="") as opened:
        yield opened


def test_no_estimate_for_a_class_that_was_not_learned_or_after_surgery(archive):
    clinic.fill(archive, sagittal=8, normal=8)
    archive.train()
    clinic.fill(archive, metopic=6)
    answer = archive.query("metopic-0")
    assert answer.predicted == {}
    assert "nearest labelled case is metopic" in answer.notes[0]
    assert archive.query("sagittal-0").predicted["diagnosis"].value == "sagittal"
    clinic.enrol(archive, "late", "sagittal", 1, study_date=date(2021, 1, 1))
    clinic.label(archive, surgery_date={"late": "2020-02-01"}, diagnosis={"late": "sagittal"})
    answer = archive.query("late")
    assert (answer.predicted, answer.notes) == ({}, ["No estimate of diagnosis: the example is from after surgery."])


def test_a_model_outlives_a_useless_label_but_not_its_own_column(local):
    diagnoses = clinic.fill(local, sagittal=8, normal=8)
    validation = local.train()[0].validation
    assert (validation.right, validation.tested, validation.recalls["normal"]) == (16, 16, (8, 8))
    clinic.label(local, site=dict.fromkeys(diagnoses, "north"))
    with pytest.raises(RefusedError, match="predicts diagnosis is kept"):
        local.train(label="site")
    assert local.status().kinds["skull"].training.label == "diagnosis"
    local.drop_column("diagnosis")
    assert local.status().kinds["skull"].training is None
    assert "learned" not in local.query("normal-0").weights


def test_swapped_labels_make_training_due(archive):
    clinic.fill(archive, sagittal=4, normal=4)
    archive.train()
    assert archive.training_due() == {}
    swaps = {"sagittal": "normal", "normal": "sagittal"}
    clinic.label(archive, diagnosis={f"{old}-{at}": new for old, new in swaps.items() for at in range(3)})
    assert archive.training_due() == {"skull": "diagnosis is new or changed for 6 cases"}


def test_copies_of_one_head_are_one_patient(local):
    for seed, copy in np.ndindex(20, 2):
        clinic.enrol(local, f"{seed}-{copy}", "normal", seed)
    with local.catalog.reading() as tx:
        subject = material.Subject.choose(tx, kind_named("skull"), None)
        assert len(set(subject.lessons(tx, subject.cases(tx), ()).patients)) == 20
    assert local.query("0-0", where="name!=0-1").close_precedent


def test_few_patients_give_wide_intervals_and_say_so(local):
    clinic.fill(local, sagittal=3, normal=3)
    assert "6 patients are too few" in local.train()[0].notes[-1]
    found = local.evaluate()
    assert found.scores["fused"].confusion[0][0].low <= 0.44
    assert found.scores["fused"].accuracy.low <= 0.61
    assert found.chance.accuracy == 0.5
    assert "no classifier in 3 of 3 folds" in found.notes[0]
    with pytest.raises(UsageError, match=r"end in \.png"):
        local.evaluate(plot=local.path / "plot.pdf")


def test_age_is_correlated_without_false_certainty(local):
    for seed in range(5):
        clinic.enrol(local, f"{seed}", "normal", seed, age_months=3 + seed)
    found = local.evaluate(label="age_months", plot=local.path / "plot.png").correlations.values()
    assert {(each.patients, each.spearman.low) for each in found} == {(5, None)}
    assert min(each.p_adjusted for each in found) > 0.012  # Two orders in 120 are perfect.


def test_a_training_that_was_overtaken_says_so(local, monkeypatch):
    clinic.fill(local, normal=3)

    def overtaken(*arguments):
        monkeypatch.setattr(train, "fit", fit)
        local.train()
        return fit(*arguments)

    fit = train.fit
    monkeypatch.setattr(train, "fit", overtaken)
    with pytest.raises(ArchiveError, match="finished first"):
        local.train()


def test_subclasses_are_distinct_only_if_a_gaussian_splits_worse(local):
    shapes = clinic.fill(local, labelled=False, sagittal=12, metopic=8, normal=20)
    clinic.label(local, diagnosis={name: "normal" if each == "normal" else "fused" for name, each in shapes.items()})
    assert {each.label for each in local.train()[0].subclasses if each.distinct} == {"fused"}


def test_a_follow_up_adds_outcomes_and_a_second_operation_does_not(archive, capsys):
    clinic.fill(archive, normal=2)
    for name, year in {"first": 2020, "check": 2021, "redo": 2022}.items():
        clinic.enrol(archive, name, "sagittal", year, patient="p", study_date=date(year, 1, 10))
    clinic.label(
        archive,
        diagnosis={"first": "sagittal"},
        surgery_date={"first": "2020-02-01", "check": "2020-02-01", "redo": "2022-02-01"},
        stay_days={"first": 3, "check": 1, "redo": 9},
    )
    assert [case.stage for case in archive.cases("name=redo")] == ["after"]
    answers.show(archive.query("normal-0"), None)
    shown = capsys.readouterr().out
    assert "stay: median 1 day of 1" in shown
    assert "diagnosis: 1 normal, 1 sagittal" in shown


def test_steering_is_owned_up_to_and_cannot_contradict_itself(local):
    clinic.fill(local, normal=3)
    assert "from the steered point" in local.query("normal-0", like="normal-1").notes[0]
    with pytest.raises(UsageError, match="both like and unlike"):
        local.query("normal-0", like="normal-1", unlike="c-normal-1")


def test_a_label_that_has_become_a_number_gives_way_to_the_kinds_own(archive):
    diagnoses = clinic.fill(archive, sagittal=6, normal=6)
    clinic.label(archive, site=diagnoses)
    archive.train(label="site")
    with archive.catalog.writing() as tx:
        clinical.drop_column(tx, "site")
        clinical.put_columns(tx, [Column("site", "label", "number")])
    assert archive.query("normal-0").predicted == {}
    assert archive.train()[0].label == "diagnosis"


def test_a_label_trains_only_the_kinds_that_have_it(local, monkeypatch):
    clinic.fill(local, normal=3)
    skull = kind_named("skull")

    class Other(type(skull)):
        name = "other"

    monkeypatch.setattr(local, "_kinds", lambda _: ["other", "skull"])
    monkeypatch.setattr("precedent.archive.kind_named", {"skull": skull, "other": Other()}.get)
    assert [each.kind for each in local.train(label="diagnosis")] == ["skull"]


def test_the_largest_classes_are_the_ones_hidden(local, monkeypatch):
    clinic.fill(local, coronal=4, normal=4, sagittal=8)
    hidden, without = set(), trials.Trial.without
    monkeypatch.setattr(closeness, "_MOST_CLASSES_HIDDEN", 1)
    monkeypatch.setattr(trials.Trial, "without", lambda trial, label: hidden.add(label) or without(trial, label))
    local.train()
    assert hidden == {"sagittal"}


def test_chance_is_the_mean_over_every_order():
    orders = np.array(list(permutations(range(5))))
    relevant = np.tile([True, True, False, False, False], (len(orders), 1))
    expected = [0.4, retrieval.average_precision(orders, relevant).mean()]
    assert retrieval.by_chance(relevant)[0] == pytest.approx(expected)
