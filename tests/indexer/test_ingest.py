import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pydicom
import pytest

from precedent import Archive
from precedent.descriptors.skull import Skull
from precedent.indexer.workers import Workers
from precedent.records.errors import ArchiveError, UsageError
from tests.support import heads

VOLUME = heads.ct("sagittal", 1).volume


def statuses(results):
    return [each.status for each in results]


def photograph(file, diagnosis="sagittal", seed=1):
    return heads.save_mesh(heads.vault_mesh(heads.head(diagnosis, seed).scalp), file)


def test_one_bad_scan_never_stops_the_rest(archive, tmp_path):
    photograph(tmp_path / "in/a.ply")
    (tmp_path / "in/b.ply").write_bytes(b"ply\nformat binary")
    photograph(tmp_path / "in/c.stl", "metopic")
    heads.save_series(replace(VOLUME, hu=VOLUME.hu[:12]), tmp_path / "in/neck")
    assert statuses(archive.ingest(tmp_path / "in")) == ["added", "refused", "added", "skipped"]
    assert [each.name for each in archive.status().latest_refusals] == ["b.ply"]

    photograph(tmp_path / "in/b.ply", "normal")
    assert statuses(archive.ingest(tmp_path / "in")) == ["unchanged", "added", "unchanged", "skipped"]
    assert (archive.status().refused, archive.status().kinds["skull"].cases) == (0, 3)


def test_a_file_is_one_case_under_any_name_and_keeps_its_labels(archive, tmp_path):
    first = photograph(tmp_path / "in/first.ply")
    photograph(tmp_path / "in/second.ply")
    added, copy = archive.ingest(first.parent)
    assert (statuses([added, copy]), copy.case) == (["added", "unchanged"], added.case)
    (tmp_path / "sheet.csv").write_text("file,diagnosis,age_months\nsecond.ply,sagittal,5")
    archive.import_sheet(tmp_path / "sheet.csv")

    bare = shutil.copy(first, tmp_path / "without landmarks.ply")
    assert statuses(archive.ingest(bare)) == ["unchanged"]
    before = archive.show("without landmarks").case

    mesh = heads.vault_mesh(heads.head("sagittal", 1).scalp)
    heads.save_mesh(replace(mesh, landmarks={name: (x, y, 4) for name, (x, y, _) in mesh.landmarks.items()}), first)
    assert statuses(archive.ingest(first)) == ["updated"]
    after = archive.show("first.ply").case
    assert (after.id, after.labels, after.facts.age_months) == (added.case, {"diagnosis": "sagittal"}, 5)
    assert after.measurements["vault_height_mm"] == pytest.approx(before.measurements["vault_height_mm"] - 4, abs=0.3)


def test_a_series_that_grows_is_updated_and_one_that_shrinks_is_not(archive, tmp_path):
    part = heads.save_series(replace(VOLUME, hu=VOLUME.hu[:-2]), tmp_path / "part")
    whole = heads.save_series(VOLUME, tmp_path / "whole")
    results = [each for folder in (part, whole, part) for each in archive.ingest(folder, workers=1)]
    assert statuses(results) == ["added", "updated", "unchanged"]
    assert [case.id for case in archive.cases()] == [results[0].case]


def test_one_study_under_two_patients_is_held_for_review(archive, tmp_path):
    for number in "12":
        heads.save_series(VOLUME, tmp_path / "in" / number, patient_id=number, study_uid="1.2.3")
    first, second = archive.ingest(tmp_path / "in")
    assert (first.status, second.status) == ("added", "refused")
    assert "held for review" in second.reason


@pytest.mark.parametrize("ct_first", [True, False])
def test_a_sheet_ties_a_photograph_to_the_same_childs_ct(archive, tmp_path, ct_first):
    ct = heads.save_series(VOLUME, tmp_path / "ct", patient_id="0012345", issuer="North")
    archive.ingest([photograph(tmp_path / "own.ply"), photograph(tmp_path / "other.ply", seed=2), *[ct] * ct_first])
    (tmp_path / "sheet.csv").write_text("file,mrn\nown.ply,12345")
    archive.import_sheet(tmp_path / "sheet.csv")
    assert [each.case.name for each in archive.query(ct).results] == ["other.ply"]
    (case,) = archive.ingest(ct)
    assert archive.show(case.case).case.patient == archive.show("own").case.patient
    assert [each.case.name for each in archive.query(ct, include_same_patient=True).results] == ["own.ply", "other.ply"]


def test_nothing_that_names_a_patient_is_stored(archive, tmp_path, database_url, request):
    secrets = {"PatientName": "Quixley^Zebedee", "PatientID": "7788990011", "AccessionNumber": "ACC5544332"}
    for name, volume in {"whole": VOLUME, "refused": replace(VOLUME, hu=VOLUME.hu[:-35])}.items():
        folder = heads.save_series(
            volume, tmp_path / "Quixley" / name, accession=name, age_months=6, study_date=date(2024, 7, 1)
        )
        for file in folder.iterdir():
            header = pydicom.dcmread(file)
            header.update(secrets | {"PatientBirthDate": "20231231"})
            header.save_as(file)
    assert sorted(statuses(archive.ingest(tmp_path / "Quixley"))) == ["added", "refused"]
    (tmp_path / "sheet.csv").write_text("MRN,Name,DOB,Diagnosis\n7788990011,Zebedee Quixley,2023-12-31,sagittal")
    archive.import_sheet(tmp_path / "sheet.csv")

    stored = b"".join(file.read_bytes() for file in archive.path.rglob("*") if file.is_file())
    stored += request.getfixturevalue("cluster").dump(database_url) if database_url else b""
    assert b"sagittal" in stored
    for secret in ("Quixley", "Zebedee", "7788990011", "ACC5544332", "20231231", "2023-12-31"):
        assert secret.lower().encode() not in stored.lower()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_ingest_loses_nothing_and_can_be_finished(archive, database_url, photographs, stop):
    command = [
        sys.executable,
        "-m",
        "precedent",
        "ingest",
        photographs,
        "--json",
        "--workers",
        "1",
        "--archive",
        archive.path,
    ]
    environment = os.environ | {"PRECEDENT_DATABASE_URL": database_url or ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as run:
        reported = [json.loads(run.stdout.readline())["case"] for _ in range(2)]
        run.send_signal(stop)
        # This returns only once the workers, which share the pipes, have gone too.
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert set(reported) <= {case.id for case in archive.cases()}
    assert set(statuses(archive.ingest(photographs))) == {"added", "unchanged"}
    assert len(archive.query(reported[0], k=100).results) == 14


def test_new_descriptors_are_computed_from_stored_anatomy(archive, tmp_path, database_url, monkeypatch):
    folder = heads.save_photographs(tmp_path / "in", each=1)
    archive.ingest(folder)
    shutil.rmtree(folder)
    before, embed = archive.query("normal-0").results, Skull.embed
    with monkeypatch.context() as newer:
        newer.setattr(Skull, "descriptor_version", Skull.descriptor_version + 1)
        newer.setattr(Skull, "embed", lambda *each: {name: 2 * part for name, part in embed(*each).items()})
        after = archive.query("normal-0").results
    assert [each.distance for each in after] == pytest.approx([2 * each.distance for each in before], rel=1e-4)
    with Archive(archive.path, database_url=database_url) as older, pytest.raises(ArchiveError, match="newer version"):
        older.query("normal-0")


def test_replace_corrects_a_patient_and_drops_the_other_childs_labels(archive, tmp_path):
    wrong, right = (heads.save_series(VOLUME, tmp_path / each, patient_id=each, study_uid="1.2.3") for each in "12")
    (before,) = archive.ingest(wrong)
    (tmp_path / "sheet.csv").write_text("mrn,diagnosis\n1,metopic")
    archive.import_sheet(tmp_path / "sheet.csv")
    first_patient = archive.show(before.case).case.patient
    assert "--replace" in archive.ingest(right)[0].reason
    assert statuses(archive.ingest(right, replace=True)) == ["updated"]
    (case,) = archive.cases()
    assert (case.id, case.labels, case.patient == first_patient) == (before.case, {}, False)
    assert archive.import_sheet(tmp_path / "sheet.csv").rows_matched == 0


def test_replace_takes_a_patients_name_out_of_a_file_name(archive, tmp_path):
    archive.ingest(photograph(tmp_path / "Quixley.ply"))
    archive.ingest(photograph(tmp_path / "head-1.ply"), replace=True)
    assert [case.name for case in archive.cases()] == ["head-1.ply"]
    with pytest.raises(UsageError):
        archive.show("Quixley")


def test_an_archive_is_never_split_by_forgetting_its_database(cluster, tmp_path):
    with Archive(tmp_path / "archive", database_url=cluster.new_database()) as archive:
        archive.ingest(photograph(tmp_path / "a.ply"))
    with pytest.raises(ArchiveError, match="set PRECEDENT_DATABASE_URL"):
        Archive(tmp_path / "archive")


def test_a_folder_is_read_again_only_if_it_or_its_series_has_changed(archive, tmp_path, monkeypatch):
    folder = heads.save_series(VOLUME, tmp_path / "in/ct")
    (rest := tmp_path / "rest").mkdir()
    for file in sorted(folder.iterdir())[-2:]:
        file.rename(rest / file.name)
    photograph(tmp_path / "in/meshes/a.ply")
    first = archive.ingest(tmp_path / "in", workers=1)
    with monkeypatch.context() as unread:
        unread.delattr(Workers, "submit")
        again = archive.ingest(tmp_path / "in")
    assert {(each.source, each.case, each.name, "unchanged") for each in first} == {
        (each.source, each.case, each.name, each.status) for each in again
    }
    rest.rename(tmp_path / "in/rest")
    assert sorted(statuses(archive.ingest(tmp_path / "in", workers=1))) == ["unchanged", "updated"]
    (whole,) = archive.ingest(heads.save_series(VOLUME, tmp_path / "whole"), workers=1)
    assert whole.reason == "already stored"
