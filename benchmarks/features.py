"""Each feature through Python, the command line and the web app, in a small archive and a large one.

A unit is what it costs to read that feature's input in the same run: the plain read of its scan or sheet, or, for
what starts from the catalog, one case's row and anatomy.
"""

import csv
import io
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import population, real_data
from benchmarks.timing import best_of, command, plain_read
from precedent import Archive, Operations
from precedent.store import cases
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support import department

SIZES = (1000, 100_000)
SERIES, RUN = real_data() / "spine-ct/scans/acrin-140kvp", real_data() / "vessel-cine/rca-96-frames.dcm"
SHEET = real_data() / "skull-infants/labels.csv"


def features(archive, editor, out):
    """By title: the unit, and then the task in Python, as a command's arguments, and on the web."""
    spine, vessel = (each.case for each in archive.ingest([SERIES, RUN])[::-1])
    head, (start, end) = (
        archive.show("head-001").case.id,
        archive.anatomy(vessel)[1]["points"][[5, 90]].round().tolist(),
    )

    def stored():
        with archive.catalog.reading() as tx:
            return cases.get(tx, [spine]), dict(cases.anatomy(tx, spine))

    def page(address):
        def get():
            assert editor.get(address).status_code == 200

        return get

    def upload():
        files = [(io.BytesIO(each.read_bytes()), each.name) for each in SERIES.iterdir()]
        page(editor.post("/upload", scan=files).json["url"])()

    def preview():
        page(editor.post("/import", sheet=(io.BytesIO(SHEET.read_bytes()), SHEET.name)).location)()

    def read_sheet():
        list(csv.reader(SHEET.read_text().splitlines()))

    def backup():
        Operations(archive).backup(out / "backup")

    far, ends = "diagnosis=coronal", [f"{x},{y}" for x, y in (start, end)]
    traced = f"/cases/{vessel}/trace?x1={start[0]}&y1={start[1]}&x2={end[0]}&y2={end[1]}"
    return {
        "Query by a case": (stored, lambda: archive.query(head), ["query", head], page(f"/cases/{head}/precedents")),
        "The same, for a far class": (
            stored,
            lambda: archive.query(head, where=far),
            ["query", head, "--where", far],
            page(f"/cases/{head}/precedents?is.{far}"),
        ),
        "Query by a spine CT": (lambda: plain_read(SERIES), lambda: archive.query(SERIES), ["query", SERIES], upload),
        "Show, with an estimate": (stored, lambda: archive.show(head), ["show", head], page(f"/cases/{head}")),
        "Render a volume": (
            stored,
            lambda: archive.render(spine, out / "a.png"),
            ["render", spine, out / "a.png", "--size", 560],
            page(f"/cases/{spine}/volume.png"),
        ),
        "Trace a vessel": (stored, lambda: archive.trace(vessel, start, end), ["trace", vessel, *ends], page(traced)),
        "Preview a sheet": (
            read_sheet,
            lambda: archive.import_sheet(SHEET, dry_run=True),
            ["import", SHEET, "--dry-run"],
            preview,
        ),
        "Status": (stored, archive.status, ["status"], page("/status")),
        "Back up": (lambda: shutil.copy(archive.path / "catalog.sqlite", out / "copy"), backup, None, None),
    }


def main(scratch):
    os.environ |= {"PRECEDENT_ARCHIVE": str(scratch / "archive"), "PRECEDENT_DATABASE_URL": ""}
    Operations.restore(**population.seed(scratch / "seed"))
    with Archive() as archive, closing(Office(archive)) as office:
        archive.train_predictor("diagnosis", using=[])
        department.hire(archive, "editor")
        editor = department.Visitor(create_app(office, Settings()), "editor")
        for size in SIZES:
            population.grow(archive, size, pictures=True)
            print(f"\n{f'{size:,} cases':28}{'Unit, ms':>9}{'Python':>20}{'Command':>20}{'Web':>20}")
            for title, (read, python, arguments, web) in features(archive, editor, scratch).items():
                unit, tasks = best_of(2, read), [python, arguments and (lambda own=arguments: command(*own)), web]
                times = [best_of(4 if arguments else 1, each) for each in tasks if each]
                print(
                    f"{title:28}{1000 * unit:9.1f}",
                    *(f"{1000 * each:7.0f} ms{each / unit:7.1f} x" for each in times),
                    flush=True,
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
