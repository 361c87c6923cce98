from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from precedent import Archive
from precedent.phantoms.dicom import write_run
from precedent.records.patient import Facts, Identity
from tests.support import vessels
from tests.support.commands import records, run


@pytest.fixture(scope="module")
def shoot():
    return vessels.shoot(1, percent=65)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shoot):
    """A picture, and one patient's study of both arteries."""
    folder = tmp_path_factory.mktemp("angiograms")
    Image.fromarray(shoot.frame(shoot.FULL)).save(folder / "right.png")
    for seed, angles in ((2, (-20, 30)), (3, (40, 0))):
        scan = replace(vessels.shoot(seed).run(6), angles=angles)
        write_run(scan, folder / f"{seed}.dcm", identity=Identity(patient_id="1"), facts=Facts())
    with Archive(folder / "archive", database_url="") as archive:
        assert [each.status for each in archive.ingest(folder)] == ["added"] * 3
    return folder


def test_describe_gives_lesions_and_a_mask(folder, shoot, tmp_path):
    (found,) = records("describe", folder / "right.png", "--out", tmp_path)
    (lesion,) = found["lesions"]
    assert [lesion["x"], lesion["y"]] == pytest.approx(shoot.stenoses[0].at, abs=10)
    assert lesion["stenosis_pct"] == found["measurements"]["max_stenosis_pct"] == pytest.approx(65, abs=8)
    assert vessels.dice(np.asarray(Image.open(found["files"]["mask"])) == 255, shoot.segments >= 0) > 0.85
    assert f"{lesion['site']} at" in run("--archive", folder / "archive", "show", "right").stdout


def test_any_run_of_a_study_can_be_the_precedent(folder):
    for where, injected in (([], "right"), (["--where", "primary_angle_deg<0"], "left")):
        (answer,) = records("--archive", folder / "archive", "query", "right", *where)
        assert [each["traits"]["injected"] for each in answer["results"]] == [f"{injected} coronary"]


def test_the_archives_own_pictures_are_not_ingested(folder):
    run("--archive", folder / "archive", "show", "right")
    statuses = {each["status"] for each in records("--archive", folder / "archive", "ingest", folder)}
    assert statuses == {"unchanged", "skipped"}


def test_a_case_traces_as_its_file_does(folder, shoot, tmp_path):
    ends = ["{:.0f},{:.0f}".format(*each) for each in shoot.pixels(shoot.coronaries.branches[0].points)[[40, -60]]]
    stored = records("--archive", folder / "archive", "trace", "right", *ends)
    assert stored == records("trace", folder / "right.png", *ends)
    assert stored[0]["unit"] == "px"
    assert "lesion" in run("trace", folder / "right.png", *ends, "--out", tmp_path / "trace.png").stdout
    assert Image.open(tmp_path / "trace.png").size == (1024, 512)
    assert "as in 120,85" in run("trace", folder / "right.png", "12", "3,4", status=2).stderr
