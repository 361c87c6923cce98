"""What machines do. The index, the workers and the key have tests of their own."""

import json
import signal
import subprocess

import pytest

from precedent import Archive
from tests.support.commands import records
from tests.support.island import PRECEDENT, Island, program
from tests.support.killing import Trials


@pytest.fixture
def on_database(database_url, monkeypatch):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", database_url or "")
    return database_url


def ingesting(folder):
    command = [*PRECEDENT, "ingest", folder, "--workers", "1", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def added(said):
    return [each["case"] for each in map(json.loads, said.splitlines()) if each["status"] == "added"]


def assert_it_can_be_finished(folder, reported):
    again = records("ingest", folder, "--workers", 1)
    assert set(reported) <= {each["case"] for each in again if each["status"] == "unchanged"}
    assert (len(records("cases")), records("check")) == (15, [])


def test_a_few_kills(tmp_path, database_url, request):
    new_url = request.getfixturevalue("cluster").new_database if database_url else str
    on_postgresql = [("import", 0.6, "statement"), ("pull", 0.7, "statement")]
    on_sqlite = [("ingest", 0.7, "statement"), ("train", 0.75, "statement"), ("train", 0.4, signal.SIGINT)]
    with Trials(tmp_path, new_url) as trials:
        assert [trials.trial(*each) for each in (on_postgresql if database_url else on_sqlite)][:2] == [True, True]


def test_two_ingests_at_once_add_each_scan_once(on_database, photographs):
    said = [each.communicate()[0] for each in [ingesting(photographs) for _ in range(2)]]
    assert sorted(added("".join(said))) == sorted(each["case"] for each in records("cases"))
    assert [len(each.splitlines()) for each in said] == [15, 15]


def test_postgresql_restarts_in_the_middle(cluster, photographs, monkeypatch):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", cluster.new_database())
    process = ingesting(photographs)
    first = process.stdout.readline()
    cluster.crash()
    said, complaints = process.communicate()
    assert (process.returncode, complaints.count("Error: cannot use the catalog")) in ((1, 1), (0, 0))
    assert "Traceback" not in complaints
    assert_it_can_be_finished(photographs, added(first + said))


def test_postgresql_cannot_write(cluster, photographs, monkeypatch):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", cluster.new_database())
    Archive().close()
    cluster.limit_files(200_000)
    said, complaints = ingesting(photographs).communicate()
    cluster.crash()
    assert ("Error: cannot use the catalog" in complaints, "Traceback" in complaints) == (True, False)
    assert_it_can_be_finished(photographs, added(said))


def test_the_disk_fills(photographs, tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    monkeypatch.setenv("PRECEDENT_ARCHIVE", str(disk / "archive"))
    with Island() as island:
        island.run(program("mount"), "-t", "tmpfs", "-o", "size=1500k", "small", disk)
        full = island.run(*PRECEDENT, "ingest", photographs, "--workers", 1, "--json", status=1)
        assert ("disk is full" in full.stderr, "Traceback" in full.stderr) == (True, False)
        assert "Error: " in island.run(*PRECEDENT, "backup", disk / "backup", status=1).stderr
        island.run(program("mount"), "-o", "remount,size=50m", disk)
        again = island.records("ingest", photographs, "--workers", 1)
        assert set() < set(added(full.stdout)) == {each["case"] for each in again if each["status"] == "unchanged"}
        assert island.records("check") == []
