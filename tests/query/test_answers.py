from datetime import date

import numpy as np
import pytest

from precedent.descriptors.skull import Skull
from precedent.records.model import closest
from precedent.store import models, vectors
from tests.support import clinic, heads


def names(answer):
    return [each.case.name for each in answer.results]


def stored_vectors(archive):
    with archive.catalog.reading() as tx:
        model = models.required(tx, "skull")
        return model, {case.name: vectors.views(tx, model, case.id).astype(float) for case in archive.cases()}


def test_weights_are_exact_and_shares_add_up(archive):
    clinic.fill(archive, sagittal=4, normal=4)
    only_size = dict.fromkeys([facet.name for facet in Skull.facets], 0) | {"size": 4}
    answer = archive.query("normal-0", weights=only_size)
    own = answer.example.case.measurements["vault_volume_ml"]
    gaps = [abs(each.case.measurements["vault_volume_ml"] - own) for each in answer.results]
    assert [each.distance for each in answer.results] == pytest.approx(np.sort(gaps) * 2 / 220, abs=0.01)
    assert answer.results[0].why["distance"] == ["size 100%"]
    assert sum(archive.query("normal-0").results[0].shares.values()) == pytest.approx(1)


def test_like_and_unlike_rank_as_documented(archive):
    clinic.fill(archive, sagittal=5, normal=5, metopic=5)
    model, views = stored_vectors(archive)
    weights = {"proportions": 0, "surface": 0, "spectrum": 0, "size": 1}  # One facet that mirroring leaves alone.
    size = {name: each[0, -1] for name, each in views.items()}
    assert model.facets[-1].name == "size"

    def score(name):
        wanted = np.mean([(size[name] - size[each]) ** 2 for each in ("normal-0", "sagittal-1")])
        return wanted - (size[name] - size["metopic-2"]) ** 2 / 3

    answer = archive.query("normal-0", k=99, weights=weights, like="sagittal-1", unlike="metopic-2")
    assert names(answer) == sorted(set(views) - {"normal-0", "metopic-2"}, key=score)
    steered = archive.query("normal-0", k=5, like=[f"metopic-{each}" for each in range(4)])
    assert {each.case.labels["diagnosis"] for each in steered.results} == {"metopic"}


def test_left_and_right_do_not_cancel_when_one_is_liked(archive):
    sides = {heads.head("coronal", seed, months=3 + seed % 7).scalp.fused: seed for seed in range(8)}
    for (name,), seed in sides.items():
        clinic.enrol(archive, name, "coronal", seed)
    clinic.fill(archive, labelled=False, normal=8, coronal=3)
    assert names(archive.query("coronal_left", k=1))[0].startswith("coronal")
    assert all(name.startswith("coronal") for name in names(archive.query("coronal_left", k=4, like="coronal_right")))


def test_similarity_is_the_share_of_pairs_that_are_further_apart(archive):
    clinic.fill(archive, sagittal=6, normal=6)
    model, views = stored_vectors(archive)
    scaled = np.array(list(views.values())) * np.sqrt(model.spread(model.weights))
    pairs = closest(scaled, scaled)[np.triu_indices(12, 1)]
    for each in archive.query("normal-0").results:
        assert each.similarity == pytest.approx(np.mean(pairs > each.distance), abs=2 / len(pairs))


def test_a_copy_under_another_name_is_pointed_out(archive):
    clinic.fill(archive, sagittal=3, normal=3)
    for name in ("one", "copy"):
        clinic.enrol(archive, name, "metopic", 1)
    first, second, *_ = archive.query("one").results
    assert (first.similarity, "caution" in first.why, "caution" in second.why) == (
        pytest.approx(1, abs=1e-3),
        True,
        False,
    )


def test_matching_uses_scans_from_before_surgery_and_links_those_after(archive):
    clinic.fill(archive, normal=2)
    clinic.enrol(archive, "before", "sagittal", 1, patient="p-1", study_date=date(2020, 1, 10))
    clinic.label(archive, surgery_date={"before": "2020-02-01"}, site={"before": "North"})
    clinic.enrol(
        archive, "after", "normal", 99, patient="p-1", study_date=date(2021, 2, 1)
    )  # No sheet has mentioned it.

    answer = archive.query("normal-0")
    assert names(answer) == ["normal-1", "before"]
    assert [[case.name for case in each.after_surgery] for each in answer.results] == [[], ["after"]]
    assert names(archive.query("normal-0", where="stage=after")) == ["after"]
    assert names(archive.query("normal-0", where="site=north")) == ["before"]
    assert {case.name: case.stage for case in archive.cases("patient=p-1")} == {"before": "before", "after": "after"}


def test_outcomes_are_summarised_by_procedure_and_missing_is_not_no(archive):
    cases = list(clinic.fill(archive, sagittal=11))[1:]
    clinic.label(
        archive,
        procedure=dict(zip(cases, ["open"] * 7 + ["strip"] * 2, strict=False)),
        blood_loss_ml=dict(zip(cases, [100, 200, 300, 400, 500, 600, "NA", 20], strict=False)),
        transfusion=dict(zip(cases, ["yes", "yes", "no", "", "n/a"], strict=False)),
    )
    summary = archive.query("sagittal-0").to_json()["outcomes"]
    assert [(name, each["cases"]) for name, each in summary.items()] == [("open", 7), ("strip", 2), ("not recorded", 1)]
    blood, transfusion = summary["open"]["outcomes"].values()
    assert (blood["known"], blood["missing"], blood["median"]) == (6, 1, {"value": 350, "low": 100, "high": 600})
    assert (transfusion["known"], transfusion["missing"], transfusion["values"]["yes"]["count"]) == (3, 4, 2)
    assert summary["strip"]["outcomes"]["transfusion"]["known"] == 0
