"""Scans as hospitals send them, through the command line and through an upload."""

import io
import re
from pathlib import Path

import data_store
import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from precedent import Archive
from precedent.indexer.analysis import analyse
from precedent.indexer.readers import Item, find
from tests.support import hard_scans, hospital, recoding
from tests.support.commands import records
from tests.support.hard_scans import INPUTS

COMPARED = (
    *("cephalic_index", "head_length_mm", "head_width_mm", "vault_height_mm", "circumference_mm"),
    *("max_stenosis_pct", "reference_diameter_mm"),
)
ADVICE = re.compile(r"[;:,] (or |so )?(export|give|copy|convert|unpack|check|use|scan)\b")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = {}
    for name in {right.like for _, right in INPUTS.values()} - {None}:
        INPUTS[name][0](folder := tmp_path_factory.mktemp(name))
        (each,) = Archive.describe(folder, out=tmp_path_factory.mktemp("pictures"))
        found[name] = each.measurements, next(iter(each.files.values())).read_bytes()
    return found


def by_command(folder, status):
    found = records("describe", folder, "--out", folder.parent / "out", status=status)
    measured = [
        each | {"picture": Path(next(iter(each["files"].values()))).read_bytes()} for each in found if each["files"]
    ]
    return measured, [f"{each['status']} {each['source']}: {each['reason']}" for each in found if each["reason"]]


def by_upload(folder, site):
    app, token = site
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    files = [
        (io.BytesIO(each.read_bytes()), str(each.relative_to(folder))) for each in folder.rglob("*") if each.is_file()
    ]
    said = client.post("/api/v1/query/scan", data={"scan": files}).json
    if "error" in said:
        return [], [f"refused or skipped {said['error']}"]
    measured = [each | {"picture": client.get(each["renderings"][0]).data} for each in said["answers"]]
    return measured, [f"{each['status']} {each['source']}: {each['reason']}" for each in said["rejected"]]


def assert_not_mirrored(picture, expected):
    own, other = (
        np.asarray(Image.open(io.BytesIO(each)).convert("L"), float)[40:-40, 40:-40] for each in (picture, expected)
    )
    assert np.abs(own - other).mean() < np.abs(own[:, ::-1] - other).mean() / 2


@pytest.mark.parametrize("name", INPUTS)
def test_a_hard_input_gives_the_right_result(name, clean, site, tmp_path):
    (write, right), folder = INPUTS[name], tmp_path / "in"
    folder.mkdir()
    write(folder)
    is_refusal = right.rejects.startswith("refused")
    for measured, rejected in (by_command(folder, int(is_refusal)), by_upload(folder, site)):
        assert [bool(re.search(right.rejects, each)) for each in rejected] == [True] * bool(right.rejects), rejected
        assert all(ADVICE.search(each) for each in rejected if is_refusal), rejected
        assert hospital.leaked(str(rejected).encode()) == []
        assert len(measured) == (right.cases if right.like else 0)
        for each in measured:
            values, picture = clean[right.like]
            names = [own for own in COMPARED if own in values and not (right.flag == "no millimetres" and "_mm" in own)]
            expected = {own: pytest.approx(values[own], rel=right.within) for own in names}
            assert {own: each["measurements"][own] for own in COMPARED if own in each["measurements"]} == expected
            assert right.flag in " ".join(each["flags"])
            assert_not_mirrored(each["picture"], picture)


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.permutations(range(3)), st.sets(st.integers(0, 2)), st.sampled_from(["classic", "enhanced", "nifti"]))
def test_measurements_do_not_depend_on_how_a_scan_is_stored(clean, tmp_path_factory, order, flips, form):
    volume, folder = hard_scans.reordered(hard_scans.head(), order, flips), tmp_path_factory.mktemp("stored")
    if form == "nifti":
        hard_scans.nifti(folder / "scan.nii", volume)
    elif (files := hard_scans.series(folder, volume)) and form == "enhanced":
        recoding.enhance(files)
    (found,), (values, picture) = Archive.describe(folder, out=folder / "out"), clean["plain"]
    for name in COMPARED[:5]:
        assert found.measurements[name] == pytest.approx(values[name], rel=0.005)
    assert_not_mirrored(found.files["top"].read_bytes(), picture)


def test_every_file_that_pydicom_ships_gets_a_true_reason():
    folders = [Path(package.__file__).parent / "data" for package in (pydicom, data_store)]
    files = [each for folder in folders for each in folder.rglob("*") if each.is_file()]
    assert len(files) > 250
    for file in files:
        (found,) = [analyse(each, None) if isinstance(each, Item) else each for each in find([file])]
        assert "please report" not in found.reason
        if said := re.match(r"its modality is ([A-Z]+)", found.reason):
            assert pydicom.dcmread(file, force=True, stop_before_pixels=True).Modality == said[1]
        elif "no pixels" in found.reason:
            assert "PixelData" not in pydicom.dcmread(file)
        elif "names no series" in found.reason:
            assert not pydicom.dcmread(file, force=True).get("SeriesInstanceUID")
        else:
            assert "damaged" not in found.reason, file.name
