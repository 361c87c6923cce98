"""Whether a pull from a real Orthanc overlaps its fetching with its analysis, and what a case costs to keep."""

import json
import shutil
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import pydicom

from benchmarks import real_data
from precedent import Archive
from tests.support import hospital, peers
from tests.support.island import PRECEDENT, Island

COPIES = 6
SCANS = {"skull": "skull-ct/visible-human-female", "spine": "spine-ct/scans/acrin*", "vessel": "vessel-cine/rca*"}
FETCH_ALONE = """
import sys, tempfile, datetime, shutil
from pathlib import Path
from precedent import Archive, Operations
from precedent.indexer.pacs import connecting, fetching, order
archive = Archive(sys.argv[1])
((peer, progress),) = Operations(archive).peers()
with tempfile.TemporaryDirectory() as folder:
    link, asked = connecting.connect(peer), order.Order(throttle_mb_s=float(sys.argv[2]) or None)
    work = fetching.Fetching(archive.catalog, archive.pseudonyms, peer, link, asked, Path(folder))
    for news in work.news(asked.days(peer, progress), None):
        if isinstance(news, fetching.Fetched):
            shutil.rmtree(news.folder)
    link.close()
"""


def write(folder):
    for kind, scan in SCANS.items():
        found = next(real_data().glob(scan))
        images = [pydicom.dcmread(file) for file in (sorted(found.iterdir()) if found.is_dir() else [found])]
        for copy in range(COPIES):
            (own := folder / f"{copy}-{kind}").mkdir(parents=True)
            for at, image in enumerate(hospital.another(images, own.name, hospital.TODAY - timedelta(copy))):
                image.save_as(own / f"{at}.dcm")


def main(island, scratch):
    def seconds(*command):
        start = time.perf_counter()
        done = island.run(*command)
        return time.perf_counter() - start, done.stdout

    write(studies := scratch / "studies")
    peers.start_orthanc(island, scratch, studies)
    megabytes = sum(file.stat().st_size for file in studies.rglob("*.dcm")) / 1e6
    analysis, _ = seconds(*PRECEDENT, "ingest", studies, "--workers", 1, "--archive", scratch / "local")
    print(f"{len(SCANS) * COPIES} studies, {megabytes:.0f} MB. From a folder, with one worker: {analysis:.1f} s")
    # The last is a network about as slow as the analysis, where a pull without overlap would take twice as long.
    for route, rate in [*((each, 0) for each in peers.ROUTES), ("get", megabytes / analysis)]:
        archive = scratch / "pulled"
        command = [*PRECEDENT, "--archive", archive, "pacs"]
        island.run(*command, "add", "main", *peers.ROUTES[route], "--modality", "CT", "--modality", "XA")
        fetch, _ = seconds(sys.executable, "-c", FETCH_ALONE, archive, rate)
        both, said = seconds(*command, "pull", "--workers", 1, "--json", *["--throttle", rate] * bool(rate))
        assert json.loads(said.splitlines()[-1])["counts"]["added"] == len(SCANS) * COPIES
        title = route + f" at {rate:.0f} MB/s" * bool(rate)
        print(f"{title:18} fetch {fetch:5.1f} s, pull {both:5.1f} s: {both / max(fetch, analysis):.2f} of the slower")
        shutil.rmtree(archive)
    for kind in SCANS:
        with Archive(scratch / kind, database_url="") as archive:
            empty, start = stored(archive), time.perf_counter()
            archive.ingest(sorted(studies.glob(f"*-{kind}")), workers=1)
            each = (time.perf_counter() - start) / COPIES
            print(f"A {kind} case: {each:.2f} s of one worker, {(stored(archive) - empty) / COPIES / 1e3:.0f} kB")


def stored(archive):
    archive.catalog.scrub()
    return (archive.path / "catalog.sqlite").stat().st_size


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Island() as made:
        main(made, Path(folder))
