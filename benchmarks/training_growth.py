"""How training's time and memory grow. The cases are the real infants, each copy slightly deformed."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np

from benchmarks import real_data
from precedent import Archive
from precedent.descriptors.skull.vault import DIRECTIONS
from precedent.records.findings import Findings
from precedent.store import cases, clinical, enrolment

INFANTS = real_data() / "skull-infants"
TRAIN = (
    "import sys; from pathlib import Path; from precedent import Archive;"
    "Archive(sys.argv[1], database_url='').train();"
    "print(Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
)


def grow(archive, originals, start, stop):
    rng = np.random.default_rng(start)
    with archive.catalog.writing() as tx:
        for number in range(start, stop):
            case = originals[number % len(originals)]
            anatomy = dict(cases.anatomy(tx, case.id))
            anatomy["radii"] *= 1 + ((DIRECTIONS @ rng.normal(0, 0.01, (3, 3))) * DIRECTIONS).sum(axis=-1)
            copy = f"c-{rng.integers(2**60):x}"
            entry = enrolment.Entry(
                case=copy, patient=copy, name=None, version="", parts=1, facts=case.facts, handles=[]
            )
            findings = Findings(
                kind="skull",
                measurements=case.measurements,
                traits={},
                flags=(),
                quality=0,
                renderings={"top": b""},
                anatomy=anatomy,
            )
            enrolment.put(tx, entry, findings, 1)
            clinical.put_charts(tx, [replace(clinical.charts(tx, [copy])[copy], clinical=case.labels)])


def main(folder):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "precedent", "ingest", INFANTS / "meshes", "--archive", folder],
        check=True,
        capture_output=True,
        env=os.environ | {"PRECEDENT_DATABASE_URL": ""},
    )
    ingest = time.perf_counter() - start
    print(f"Ingesting 247: {ingest:.1f} s")
    with Archive(folder, database_url="") as archive:
        archive.import_sheet(INFANTS / "labels.csv")
        originals = list(archive.cases())
        for before, size in itertools.pairwise([247, 247, 1000, 10_000]):
            grow(archive, originals, before, size)
            start = time.perf_counter()
            megabytes = int(subprocess.check_output([sys.executable, "-c", TRAIN, folder])) / 1024
            seconds = time.perf_counter() - start
            print(f"Training {size:,}: {seconds:.1f} s, {seconds / ingest:.2f} of that ingest, {megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
