"""Skipping unchanged folders must never change what an ingest ends with."""

import shutil
import zipfile
from dataclasses import replace

import pytest

from precedent import Archive
from precedent.indexer import analysis
from precedent.indexer.ingest import Ingest
from precedent.indexer.readers import find
from precedent.indexer.revisits import Revisits
from precedent.indexer.workers import Workers
from tests.support import fatal, heads, recoding

MESH, VOLUME = heads.vault_mesh(heads.head("sagittal", 1).scalp), heads.ct("sagittal", 1).volume


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as pool:
        yield pool


@pytest.fixture
def ingest(workers):
    with Archive() as archive:

        def run(path):
            return sorted(
                each.status
                for each in Ingest(archive.catalog, archive.pseudonyms, None, replace=False).run([path], workers)
            )

        run.archive = archive
        yield run


def test_zips_and_refusals_are_remembered_too(ingest, tmp_path, monkeypatch):
    shutil.make_archive(tmp_path / "in/ct", "zip", heads.save_series(VOLUME, tmp_path / "ct"))
    (tmp_path / "in/bad.ply").write_bytes(b"ply")
    assert ingest(tmp_path / "in") == ["added", "refused"]
    monkeypatch.delattr(Workers, "submit")
    assert ingest(tmp_path / "in") == ["refused", "unchanged"]


def test_a_scan_that_arrives_meanwhile_is_read_next_time(ingest, tmp_path, monkeypatch):
    def arriving(self, folder, look=Revisits._look_at):
        heads.save_mesh(heads.vault_mesh(heads.head("normal").scalp), tmp_path / "in/late.ply")
        look(self, folder)

    heads.save_mesh(MESH, tmp_path / "in/first.ply")
    with monkeypatch.context() as racing:
        racing.setattr(Revisits, "_look_at", arriving)
        assert ingest(tmp_path / "in") == ["added"]
    assert ingest(tmp_path / "in") == ["added", "unchanged"]


def test_of_two_copies_that_differ_the_same_one_always_stands(ingest, tmp_path):
    heads.save_mesh(MESH, tmp_path / "in/a/head.ply")
    heads.save_mesh(
        replace(MESH, landmarks={name: (x, y, 4) for name, (x, y, _) in MESH.landmarks.items()}),
        tmp_path / "in/b/head.ply",
    )
    heights = {
        ingest(tmp_path / "in") and next(ingest.archive.cases()).measurements["vault_height_mm"] for _ in range(3)
    }
    assert len(heights) == 1


def test_a_series_is_whole_when_its_rest_comes_in_a_zip(ingest, tmp_path):
    files = sorted(heads.save_series(VOLUME, tmp_path / "in/part").iterdir())
    with zipfile.ZipFile(tmp_path / "rest.zip", "w") as rest:
        for file in files[1::2]:
            rest.write(file, f"DICOM/{file.name}")
            file.unlink()
    ingest(tmp_path / "in")
    shutil.move(tmp_path / "rest.zip", tmp_path / "in")
    assert ingest(tmp_path / "in") == ["updated"]
    assert next(ingest.archive.cases()).flags == ()


def test_each_half_of_a_refused_series_is_refused(ingest, tmp_path):
    recoding.edit(
        files := sorted(heads.save_series(VOLUME, tmp_path / "in/a").iterdir())[:4], ImagePositionPatient=None
    )
    for file in sorted((tmp_path / "in/a").iterdir())[4:]:
        file.unlink()
    (tmp_path / "in/b").mkdir()
    files[0].rename(tmp_path / "in/b/slice")
    assert ingest(tmp_path / "in") == ingest(tmp_path / "in/b") == ["refused"]


def test_a_file_that_kills_its_reader_costs_only_itself(workers, tmp_path):
    for name in ("a.ply", "bad.ply", "c.ply"):
        heads.save_mesh(MESH, tmp_path / name)
    found = find([tmp_path], map=lambda _, batches: analysis.examining(workers)(fatal.examine, batches))
    assert [getattr(each, "status", "found") for each in found] == ["found", "refused", "found"]
