from pathlib import Path

import click

from precedent.cli.options import FOLDER, archive_option, json_option, kind_option, paths_argument
from precedent.cli.terminal import emit, say


@click.command("describe")
@paths_argument
@kind_option
@click.option(
    "--out", type=FOLDER, metavar="DIR", help="Write each scan's pictures and mask into a folder of its own here."
)
@archive_option
@json_option
def command(paths: tuple[Path, ...], kind: str | None, out: Path | None, as_json: bool) -> None:
    """Measure scans without keeping them. It needs no archive."""
    from precedent.cli import views
    from precedent.indexer.describe import describe

    refused = False
    for each in describe(paths, kind, out):
        refused |= each.status == "refused"
        if as_json:
            emit(each.to_json())
        elif each.kind is None:
            say((each.status, "yellow"), f" {each.source}: {each.reason}")
        else:
            say((each.source, "bold"), "  ", (views.traits(each.kind, each.traits), "dim"))
            views.measurements(each.kind, each.measurements, each.norms)
            views.lesions(each.lesions)
            views.flags(each.flags)
            views.pictures(each.files)
    raise SystemExit(refused)
