import os
import shutil
import signal
from pathlib import Path

import pytest

from precedent import Archive
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import KEY_FILE
from tests.support import department, heads, hospital, postgres


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A full run, as in CI, may leave nothing out."""
    report = yield
    if report.skipped and os.environ.get("PRECEDENT_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no skip is allowed: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def no_real_archive(monkeypatch, tmp_path):
    monkeypatch.delenv("PRECEDENT_DATABASE_URL", raising=False)
    monkeypatch.setenv("PRECEDENT_ARCHIVE", str(tmp_path / "default-archive"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache-home"))


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("PRECEDENT_REAL_DATA")):
        pytest.skip("PRECEDENT_REAL_DATA does not name the folder of real scans")
    return Path(folder)


@pytest.fixture(scope="session")
def cluster():
    if not (programs := postgres.programs()):
        pytest.skip("PostgreSQL's initdb is not installed")
    with postgres.Cluster(programs) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """Runs a test on each database: none for embedded SQLite, then an empty one on a real server."""
    return None if request.param == "sqlite" else request.getfixturevalue("cluster").new_database()


@pytest.fixture
def catalog(tmp_path, database_url):
    opened = Catalog(tmp_path, database_url)
    yield opened
    opened.close()


@pytest.fixture
def archive(tmp_path, database_url):
    with Archive(tmp_path / "archive", database_url=database_url) as opened:
        yield opened


@pytest.fixture(scope="session")
def photographs(tmp_path_factory):
    """Three heads of each diagnosis. Tests must leave the folder as it is."""
    return heads.save_photographs(tmp_path_factory.mktemp("photographs"))


@pytest.fixture(scope="session")
def studies(tmp_path_factory):
    """Tests must leave the folder as it is."""
    return hospital.write_studies(tmp_path_factory.mktemp("studies"))


@pytest.fixture(scope="session")
def from_folder(studies, tmp_path_factory):
    """An archive of the studies, which tests must leave as it is."""
    with Archive(tmp_path_factory.mktemp("from-folder"), database_url="") as opened:
        assert [each.status for each in opened.ingest(studies)] == ["added"] * 3
        yield opened


@pytest.fixture
def twin(from_folder, tmp_path):
    """The folder for a new archive with the same key, and so the same ids."""
    (folder := tmp_path / "twin").mkdir()
    Catalog(folder).close()
    shutil.copy(from_folder.path / KEY_FILE, folder)
    return folder


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A department's archive, to be copied, and its cases' ids."""
    with Archive(tmp_path_factory.mktemp("department"), database_url="") as archive:
        ids = department.fill(archive)
        archive.train(kind="skull")
        department.hire(archive)
    return archive.path, ids
