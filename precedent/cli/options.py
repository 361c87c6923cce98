"""The options that several commands share."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from precedent.cli.terminal import say
from precedent.records.errors import NoArchiveError

if TYPE_CHECKING:
    from precedent.archive import Archive
    from precedent.operations import Operations
    from precedent.records.findings import Anatomy

_ARCHIVE = "precedent.archive"


def _remember_archive(ctx: click.Context, _: click.Parameter, folder: str | None) -> None:
    if folder == "":
        raise click.BadParameter("it is empty")
    if folder:
        ctx.meta[_ARCHIVE] = folder


def open_archive(*, create: bool = False) -> "Archive":
    """The archive that was named, before or after the command. It is closed when the command ends."""
    from precedent.archive import Archive

    return click.get_current_context().with_resource(Archive(named_archive(), create=create))


def anatomy_named(example: str) -> "tuple[str, Anatomy]":
    """Of a case; or of a scan, which needs no archive."""
    from precedent.indexer.analysis import anatomy_of

    with suppress(*[NoArchiveError] * os.path.lexists(example)):
        return open_archive().anatomy(example)
    return anatomy_of(Path(example))


def named_archive() -> str | None:
    folder: str | None = click.get_current_context().meta.get(_ARCHIVE)
    return folder


def operations(*, create: bool = False) -> "Operations":
    from precedent.operations import Operations

    return Operations(open_archive(create=create))


def say_if_training_is_due(archive: "Archive") -> None:
    for kind, reason in archive.training_due().items():
        say(f"Training is due for {kind} cases, as {reason}: run `precedent train`.", err=True)


FOLDER = click.Path(file_okay=False, path_type=Path)

archive_option = click.option(
    "--archive",
    type=click.Path(file_okay=False),
    metavar="DIR",
    expose_value=False,
    callback=_remember_archive,
    help="The archive's folder. Default: PRECEDENT_ARCHIVE, else your data directory.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
kind_option = click.option("--kind", metavar="KIND", help="Take every scan as this kind, whatever it looks like.")
workers_option = click.option(
    "--workers", type=click.IntRange(1, 256), metavar="N", help="Processes to use. Default: one per processor."
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Analyse on this dask cluster instead.")
where_option = click.option(
    "--where", multiple=True, metavar="EXPR", help="Only cases that pass, as in 'age_months<12'. Repeat for more."
)
paths_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(exists=True, readable=False, path_type=Path)
)
