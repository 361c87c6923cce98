import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import click

from precedent.cli.options import FOLDER, json_option
from precedent.cli.terminal import emit, progress, say


@click.command("demo")
@click.option("--dir", "folder", type=FOLDER, metavar="DIR", help="Where to keep it. Default: your cache directory.")
@click.option("--kind", metavar="KIND", help="Show only this kind. Default: each in turn.")
@json_option
def command(folder: Path | None, kind: str | None, as_json: bool) -> None:
    """Fill an archive of its own with generated cases, and query it.

    Your own archive and database are never touched.
    """
    from precedent.cli import answers, scores
    from precedent.demo import CLINICS, Demo

    for name in [kind] if kind else CLINICS:
        demo = Demo(name, folder)
        say(f"Generating {len(demo.visits)} {name} scans, and ingesting them as DICOM.", err=True)
        with progress("Demo", partial(len, 2 * demo.visits)) as advance:
            trained = demo.fill(advance)
        answer, plate = demo.answer()
        if as_json:
            emit(answer.to_json() | {"picture": plate, "archive": demo.archive})
            continue
        say()
        answers.show(answer, plate)
        say()
        if trained.calibration:
            scores.calibration(trained.calibration, trained.calibration_plot)
            say()
    program = "precedent" if shutil.which("precedent") else str(Path(sys.executable).with_name("precedent"))
    say("To open it in your browser, run this and follow the link that it prints:", err=True)
    say(("  " + shlex.join([program, "--archive", str(demo.archive), "serve"]), "bold"), err=True)
