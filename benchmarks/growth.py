"""How ingest scales with workers, and how training, import and backup grow with the archive."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import population, real_data
from benchmarks.timing import best_of, command
from precedent import Archive, Operations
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
    """With anatomy, which is slightly deformed."""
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


def seconds(task):
    return best_of(1, task)


def ingests(folder):
    """The repeat is of a command, and so pays for starting Python."""
    scans = [
        INFANTS / "meshes",
        real_data() / "vessel-trees/images",
        real_data() / "spine-ct/scans",
        real_data() / "skull-ct/visible-human-female",
    ]
    one, two, again = (
        seconds(lambda count=count: command("ingest", *scans, "--workers", count, "--archive", folder / str(count)))
        for count in (1, 2, 2)
    )
    print(f"Ingest with one worker {one:.1f} s, with two {two:.1f} s ({one / two:.2f} x)")
    print(f"The same again: {again:.2f} s, {again / two:.1%} of the first")


def training(folder, backup):
    Operations.restore(**backup, path=folder, database_url="")
    with Archive(folder, database_url="") as archive:
        originals = list(archive.cases())
        for before, size in itertools.pairwise([len(originals), 1000, 10_000, 100_000]):
            grow(archive, originals, before, size)
            start = time.perf_counter()
            megabytes = int(subprocess.check_output([sys.executable, "-c", TRAIN, folder])) / 1024
            print(f"Training {size:,}: {time.perf_counter() - start:.1f} s, {megabytes:.0f} MB")


def keeping(folder, backup):
    Operations.restore(**backup, path=folder, database_url="")
    with Archive(folder, database_url="") as archive:
        for size in (10_000, 100_000):
            population.grow(archive, size, pictures=True)
            rows = (
                f"{each.id},{size + at % 7},{'mild' if at % 3 else 'severe'}\n"
                for at, each in enumerate(archive.cases())
            )
            (sheet := folder / "sheet.csv").write_text("case,operating_time_min,grade\n" + "".join(rows))
            tasks = {
                "import": partial(archive.import_sheet, sheet),
                "backup": partial(Operations(archive).backup, folder / "backup"),
            }
            print(f"{size:,} cases:", ", ".join(f"{name} {seconds(task):.1f} s" for name, task in tasks.items()))


if __name__ == "__main__":
    os.environ["PRECEDENT_DATABASE_URL"] = ""
    with tempfile.TemporaryDirectory() as scratch:
        ingests(Path(scratch))
        seed = population.seed(Path(scratch, "seed"))
        for part in (training, keeping):
            part(Path(scratch, part.__name__), seed)
