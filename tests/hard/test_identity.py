"""Who and what a scan is, through the command line."""

import shutil
from dataclasses import replace

import pytest

from tests.support import hard_scans
from tests.support.commands import records, run
from tests.support.hard_scans import series
from tests.support.recoding import edit


def test_a_scan_is_one_case_however_it_is_moved_grown_or_reconstructed(tmp_path):
    whole = hard_scans.head()
    series(tmp_path / "part", replace(whole, hu=whole.hu[:-2]))
    series(tmp_path / "other", patient_id="2")
    first, other = (records("ingest", tmp_path / each, "--workers", 1)[0]["case"] for each in ("part", "other"))
    (tmp_path / "sheet.csv").write_text("mrn,diagnosis\n778899001,coronal")
    run("import", tmp_path / "sheet.csv")
    series(tmp_path / "all/grown")
    shutil.move(tmp_path / "other", tmp_path / "all/moved")
    coarse = replace(whole, hu=whole.hu[::2], affine=whole.affine * [2, 1, 1, 1])
    edit(series(tmp_path / "all/thick", coarse), SeriesInstanceUID="1.2.3")
    found = records("ingest", tmp_path / "all", "--workers", 1)
    assert [each["status"] for each in found] == ["updated", "unchanged", "added"]
    (result,) = records("query", other)[0]["results"]
    assert (result["case"], result["labels"]) == (first, {"diagnosis": "coronal"})


@pytest.mark.filterwarnings("ignore:The PersonName")
def test_patients_and_ages(tmp_path):
    latin = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Müller^Zoë"}
    japanese = {"SpecificCharacterSet": ["", "ISO 2022 IR 87"], "PatientName": "Yamada^Tarou=山田^太郎"}
    headers = [
        latin | {"IssuerOfPatientID": "North", "PatientAge": "006M"},
        japanese | {"IssuerOfPatientID": "South", "PatientAge": "012W"},
        {"PatientID": "", "PatientAge": "045Y"},
        {"PatientID": "", "PatientBirthDate": "19800101", "StudyDate": "20200215"},
        {"PatientID": "another", "StudyInstanceUID": "1.2.0"},
    ]
    for at, tags in enumerate(headers):
        (folder := tmp_path / "in" / str(at)).mkdir(parents=True)
        hard_scans.INPUTS["run"][0](folder)
        edit([folder / "run"], **{"StudyInstanceUID": f"1.2.{at}", **tags})
    assert "held for review" in records("ingest", tmp_path / "in", "--workers", 1, status=1)[-1]["reason"]
    cases = sorted(records("cases"), key=lambda each: each["study_uid"])
    assert [each["age_months"] for each in cases] == pytest.approx([6, 2.76, 540, 481], abs=0.05)
    assert len({each["patient"] for each in cases}) == 4
