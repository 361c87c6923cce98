import json
import signal
import subprocess
import sys

import pytest
import trustme

from precedent import Archive
from precedent.records.errors import UsageError
from tests.support import hospital
from tests.support.island import PRECEDENT, Island

DASK = (sys.executable, "-m", "dask")
ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
ADDRESS = "tls://127.0.0.1:8786"


@pytest.fixture
def certified(tmp_path, monkeypatch):
    """The settings that the operator's guide gives."""
    authority, role = trustme.CA(), tmp_path / "cluster.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(role)
    tls = {"ca-file": str(tmp_path / "ca.pem")} | {
        each: {"cert": str(role)} for each in ("scheduler", "worker", "client")
    }
    (tmp_path / "dask.yaml").write_text(json.dumps({"distributed": {"comm": {"require-encryption": True, "tls": tls}}}))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "dask.yaml"))
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))


def test_a_cluster_that_loses_a_worker_gives_the_catalog_of_a_local_run(
    certified, cluster, studies, photographs, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", cluster.new_database())
    with Island() as island:
        island.start(*DASK, "scheduler", "--protocol", "tls", *ON_LOOPBACK, port=8786)
        doomed, _ = (island.start(*DASK, "worker", ADDRESS, "--nthreads", 1, "--no-nanny", *ON_LOOPBACK) for _ in "12")
        island.run(sys.executable, "-c", f"import distributed; distributed.Client('{ADDRESS}').wait_for_workers(2, 60)")
        command = [*PRECEDENT, "ingest", photographs, studies, "--scheduler", ADDRESS, "--json"]
        ingest = island.start(*command, stdout=subprocess.PIPE)
        lines = [ingest.stdout.readline() for _ in range(3)]
        doomed.send_signal(signal.SIGKILL)
        lines += ingest.stdout.readlines()
        assert (ingest.wait(), [json.loads(each)["status"] for each in lines]) == (0, ["added"] * 18)
    with Archive() as shared, Archive(tmp_path / "local", database_url="") as local:
        local.pseudonyms = shared.pseudonyms
        local.ingest([photographs, studies])
        assert hospital.contents(shared) == hospital.contents(local)


@pytest.mark.parametrize("address", ["tcp://cluster.invalid:8786", "cluster.invalid:8786", "ws://127.0.0.1:8786"])
def test_beyond_loopback_a_cluster_needs_tls(photographs, address):
    with Archive() as archive, pytest.raises(UsageError, match="tls://"):
        archive.ingest(photographs, scheduler=address)
