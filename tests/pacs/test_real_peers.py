"""Against other people's DICOM software, through the command line."""

import json
import subprocess

import pytest

from precedent import Archive
from tests.support import hospital, peers
from tests.support.island import PRECEDENT, Island

RULE = ["--modality", "CT", "--modality", "XA"]


@pytest.fixture(scope="module")
def island(studies, tmp_path_factory):
    with Island() as made:
        peers.start_orthanc(made, tmp_path_factory.mktemp("orthanc"), studies)
        peers.start_dcmqrscp(made, tmp_path_factory.mktemp("dcmtk"), studies)
        yield made


@pytest.fixture(autouse=True)
def temporary(monkeypatch, tmp_path, twin, no_real_archive):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PRECEDENT_ARCHIVE", str(twin))
    return folder


@pytest.mark.parametrize(
    "address",
    [*peers.ROUTES.values(), ["DCMTK@127.0.0.1:4343", "--move-to", "127.0.0.1:11113"]],
    ids=[*peers.ROUTES, "dcmqrscp"],
)
def test_a_pull_gives_the_same_cases_as_a_folder_and_only_once(island, from_folder, twin, temporary, address):
    island.run(*PRECEDENT, "pacs", "add", "main", *address, *RULE)
    assert island.run(*PRECEDENT, "pacs", "echo").stdout == "ok main\n"
    first = island.run(*PRECEDENT, "pacs", "pull")
    assert "main: 3 added" in first.stdout
    with Archive() as archive:
        assert hospital.contents(archive) == hospital.contents(from_folder)
    (again,) = island.records("pacs", "pull")
    assert (again["images"], again["passed_over"]) == (0, {"series already fetched": 3})
    assert hospital.leaked(hospital.every_byte(twin, temporary) + (first.stdout + first.stderr).encode()) == []


def test_the_listener_takes_what_an_allowed_sender_pushes(island, studies, from_folder, twin, temporary):
    command = [*PRECEDENT, "pacs", "listen", "--allow", "SCANNER@127.0.0.1", "--wait", 1, "--json"]
    listener = island.start(*command, port=11112, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "Rejected" in peers.push(island, studies, "PRECEDENT", 11112, sender="STRANGER", status=1).stderr
    peers.push(island, studies, "PRECEDENT", 11112)
    lines = [listener.stdout.readline() for _ in range(3)]
    assert [json.loads(each)["status"] for each in lines] == ["added"] * 3
    listener.terminate()
    lines += listener.communicate(timeout=60)
    assert listener.returncode == 0
    with Archive() as archive:
        assert hospital.contents(archive) == hospital.contents(from_folder)
    assert hospital.leaked(hospital.every_byte(twin, temporary) + b"".join(lines)) == []


def test_what_was_acknowledged_outlives_a_crash(island, studies, from_folder):
    command = [*PRECEDENT, "pacs", "listen", "--allow", "SCANNER@127.0.0.1", "--json", "--wait"]
    doomed = island.start(*command, 600, port=11112)
    peers.push(island, studies, "PRECEDENT", 11112)
    doomed.kill()
    doomed.wait()
    listener = island.start(*command, 0.1, stdout=subprocess.PIPE)
    assert {json.loads(listener.stdout.readline())["case"] for _ in range(3)} == set(hospital.contents(from_folder))
    listener.terminate()
    listener.wait()
