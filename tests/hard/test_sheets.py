"""Sheets as people save them, through the command line and through the web app."""

import io
import re
import shutil

import pytest
from bs4 import BeautifulSoup

from precedent import Archive
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support.commands import records, run
from tests.support.department import Visitor, hire
from tests.support.records import add_case

CLEAN = "mrn,diagnosis,weight_kg,complication,transfusion\n00123,sagittal,7.5,None,no\n0456,sagittal,8.25,fièvre,\n"
MESSY = (
    "Registry 2024\r\n\r\nMedical Record No.;Diagnosis;Weight (kg);Complication;Transfusion\r\n"
    "123;Sagittal ;7,5;None;No\r\n;;;;\r\n456.0;sagittal;8,25;fièvre;n/a\r\n"
)
VALUES = [
    {"diagnosis": "sagittal", "weight_kg": 7.5, "complication": "none", "transfusion": False},
    {"diagnosis": "sagittal", "weight_kg": 8.25, "complication": "fièvre"},
]
SHEETS = {
    "clean": (CLEAN.encode(), VALUES, ""),
    **{each: (MESSY.encode(each), VALUES, "") for each in ("utf-8-sig", "utf-16", "windows-1252")},
    "dates": (b"mrn,surgery date\n123,03/04/2021\n456,05/06/2021", [{}, {}], "day or the month.*--dates"),
    "conflict": (b"mrn,grade\n123,I\n123,II\n789,I\n456,II", [{}, {"grade": "II"}], "(?s)2.*3.*4"),
    "markup": (b"mrn,grade\n123,=1+1\n456,<b>x</b>", [{"grade": "=1+1"}, {"grade": "<b>x</b>"}], ""),
}


@pytest.fixture(scope="module")
def two_patients(tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("two"), database_url="") as archive:
        key = archive.pseudonyms
        with archive.catalog.writing() as tx:
            for case, number in (("c-1", "00123"), ("c-2", "0456")):
                add_case(tx, case, handles=key.number("mrn", number))
        hire(archive, "editor")
    return archive.path


def by_command(archive, content, is_trouble):
    (sheet := archive.path / "sheet.csv").write_bytes(content)
    done = run("import", sheet, status=None)
    assert bool(done.exit_code) == is_trouble
    return done.output


def by_upload(archive, content, _):
    editor = Visitor(create_app(Office(archive), Settings()), "editor")
    address = editor.post("/import", sheet=(io.BytesIO(content), "sheet.csv")).location
    preview = BeautifulSoup(editor.get(address).text, "html.parser")
    assert preview.select("main b") == []
    for button in preview.select("[name=confirm]"):
        editor.post(address, confirm=button["value"])
    return preview.main.text


@pytest.mark.parametrize("route", [by_command, by_upload])
@pytest.mark.parametrize("name", SHEETS)
def test_a_hard_sheet_gives_the_right_values(two_patients, tmp_path, name, route):
    content, values, said = SHEETS[name]
    with Archive(shutil.copytree(two_patients, tmp_path / "default-archive")) as archive:
        assert re.search(said, route(archive, content, bool(said)))
        stored = [
            {name: each.lower() if each == "None" else each for name, each in case.clinical.items()}
            for case in archive.cases()
        ]
    assert stored == values


def test_the_verse_workbook_imports_as_published(real_data):
    records("ingest", real_data / "spine-ct/scans/verse012.nii.gz")
    sheet = [real_data / "tables/verse2019.xlsx", "--key", "verse_ID", "--worksheet", "VerSe_dataset"]
    (report,) = records("import", *sheet, "--missing", "x", "--missing", "u", "--missing", "BMD=0", status=1)
    assert (report["rows_read"], report["rows_matched"]) == (160, 1)
    assert {each["status"] for each in report["problems"]} == {"unmatched"}
    labels = records("show", "verse012")[0]["labels"]
    assert [labels[each] for each in ("bmd", "dxa_t_value", "age_ct", "l1_fx_g", "l2_fx_g")] == [61.3, 0.2, 77.4, 3, 0]


def test_a_sheets_own_code_is_missing_however_it_is_written_but_never_in_a_key(two_patients, tmp_path):
    (tmp_path / "sheet.csv").write_text("mrn,blood loss,grade\n123,999.0,0\n456,0,123")
    with Archive(shutil.copytree(two_patients, tmp_path / "archive")) as archive:
        archive.import_sheet(tmp_path / "sheet.csv", missing=["999", "123", "Blood loss=0"])
        assert [each.clinical for each in archive.cases()] == [{"grade": 0}, {}]
