import pytest

from precedent import Operations
from precedent.indexer.upkeep import erasure
from precedent.records.errors import UsageError
from precedent.store import models
from tests.support import clinic, hospital
from tests.support.commands import records, run

HEAD = "00778899000"


def traces(archive, case):
    vector = hospital.contents(archive)[case.id][3][:32]
    return [case.facts.study_uid.encode(), vector, vector.hex().encode()]


def test_nothing_of_an_erased_patient_is_left_or_comes_back(filled, stored, studies, tmp_path):
    (case,) = filled.cases("kind=skull")
    clinic.fill(filled, sagittal=2)
    (picture, *_) = filled.show(case.id).renderings.values()
    filled.query("sagittal-0")
    marks = [*traces(filled, case), picture.read_bytes()[200:264]]
    assert sum(each in stored() for each in marks) >= 3

    assert records("erase", HEAD.lstrip("0"), "--yes")[0]["cases"] == [case.id]
    Operations(filled).backup(filled.path / "backup")
    assert [each for each in marks if each in stored()] == []
    assert hospital.leaked(stored()) == []
    assert [each.case.name for each in filled.query("sagittal-0").results] == ["sagittal-1"]
    assert [each.status for each in filled.ingest(next(studies.glob("S*")), workers=1)] == ["skipped"]


def test_erase_asks_first(filled):
    assert "Erase these for good?" in run("erase", HEAD, status=1).output
    assert "no patient" in run("erase", HEAD, "404", "--yes", status=2).output
    assert len(list(filled.cases())) == 3


def test_a_ranking_is_learned_again_without_the_patient(archive):
    clinic.fill(archive, sagittal=12, metopic=12)
    archive.train()
    assert Operations(archive).erase("sagittal-0").retrained == ["skull"]
    assert archive.status().kinds["skull"].training.cases == 23


def test_an_interrupted_erasure_is_finished_by_check(filled, monkeypatch):
    with monkeypatch.context() as crashing:
        crashing.setattr(erasure, "purge", lambda *_: [])
        Operations(filled).erase(HEAD)
    assert [each["status"] for each in records("check")] == ["repaired"]
    with filled.catalog.reading() as tx:
        assert models.active(tx, "skull") is None
    assert records("check") == []


def test_an_opt_out_excludes_what_is_stored(filled, tmp_path):
    (sheet := tmp_path / "list.csv").write_text(f"Medical Record No.\n{HEAD}\n404")
    (case,) = filled.cases("kind=skull")
    assert f"precedent erase {case.patient}" in run("pacs", "opt-out", sheet).stdout
    assert [each.id for each in filled.cases("excluded=yes")] == [case.id]


def test_merged_patients_are_one_now_and_later(filled, studies, tmp_path):
    operator = Operations(filled)
    assert records("merge", HEAD, "00778899002", "--yes")[0]["moved"] == 1
    for image in hospital.another(hospital.images(next(studies.glob("X*"))), 2, hospital.TODAY):
        image.save_as(tmp_path / "later.dcm")
    filled.ingest(tmp_path / "later.dcm", workers=1)
    assert sorted(each.kind for each in operator.cases_of(HEAD)) == ["skull", "vessel", "vessel"]
    with pytest.raises(UsageError, match="one patient already"):
        operator.merge(HEAD, "00778899002")
    assert len(operator.erase("00778899002").cases) == 3
    assert [each.status for each in filled.ingest(studies, workers=1)].count("skipped") == 2


def test_an_opt_out_holds_for_all_a_merged_patients_numbers(filled, studies, tmp_path):
    Operations(filled).merge(HEAD, "00778899002")
    (sheet := tmp_path / "list.csv").write_text(f"mrn\n{HEAD}")
    Operations(filled).opt_out(sheet)
    for image in hospital.another(hospital.images(next(studies.glob("X*"))), 2, hospital.TODAY):
        image.save_as(tmp_path / "later.dcm")
    assert [each.status for each in filled.ingest(tmp_path / "later.dcm")] == ["skipped"]
