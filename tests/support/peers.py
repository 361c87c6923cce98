"""Real PACS programs, each filled from a folder."""

import json
from pathlib import Path

import pytest

from tests.support.island import program

_PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
ROUTES = {
    "get": ["ORTHANC@127.0.0.1:4242"],
    "move": ["ORTHANC@127.0.0.1:4242", "--move-to", "127.0.0.1:11113"],
    "web": ["http://127.0.0.1:8042/dicom-web"],
}


def start_orthanc(island, home, studies, **more):
    if not _PLUGIN.exists():
        pytest.skip("Orthanc's DICOMweb plugin is not installed")
    settings = {
        "StorageDirectory": str(home),
        "IndexDirectory": str(home),
        "SyncStorageArea": False,
        "Plugins": [str(_PLUGIN)],
        "DicomModalities": {"precedent": ["PRECEDENT", "127.0.0.1", 11113]},
    }
    (file := home / "orthanc.json").write_text(json.dumps(settings | more))
    island.start(program("Orthanc"), file, port=8042)
    push(island, studies, "ORTHANC", 4242)


def start_dcmqrscp(island, home, studies):
    (file := home / "dcmqrscp.cfg").write_text(
        "NetworkTCPPort = 4343\nMaxPDUSize = 131072\nMaxAssociations = 16\n"
        "HostTable BEGIN\nprecedent = (PRECEDENT, 127.0.0.1, 11113)\nHostTable END\n"
        "VendorTable BEGIN\nVendorTable END\n"
        f"AETable BEGIN\nDCMTK {home} RW (100, 1024mb) ANY\nAETable END\n"
    )
    island.start("env", "TCP_NODELAY=1", program("dcmqrscp"), "--config", file, port=4343)
    push(island, studies, "DCMTK", 4343)


def push(island, folder, title, port, sender="SCANNER", status=0):
    send = ["env", "TCP_NODELAY=1", program("storescu"), "-aet", sender, "-aec", title, "--propose-jpeg8"]
    return island.run(*send, "--scan-directories", "--recurse", "127.0.0.1", port, folder, status=status)
