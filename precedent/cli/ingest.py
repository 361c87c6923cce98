from collections import Counter
from pathlib import Path
from typing import Any

import click

from precedent.cli.options import (
    archive_option,
    json_option,
    kind_option,
    open_archive,
    paths_argument,
    say_if_training_is_due,
    scheduler_option,
    workers_option,
)
from precedent.cli.terminal import counted, emit, progress, say

_COLOURS = {"added": "green", "updated": "green", "unchanged": "dim", "skipped": "yellow", "refused": "red"}
_REASONS_SHOWN = 5


@click.command("ingest")
@paths_argument
@kind_option
@workers_option
@scheduler_option
@click.option(
    "--replace", is_flag=True, help="Let these copies replace stored cases, with their landmarks, name or PatientID."
)
@archive_option
@json_option
def command(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Add the scans in files, folders and zips to the archive.

    It is safe to repeat and to interrupt: each case is stored whole or not at all, and only once.
    """
    from precedent.indexer.readers import count_files

    archive = open_archive(create=True)
    reasons: dict[str, Counter[str | None]] = {status: Counter() for status in _COLOURS}
    named, flagged = 0, list[str]()
    try:
        with progress("Ingesting", lambda: count_files(paths)) as advance:
            for each in archive.ingest_each(paths, **options):
                advance(each.files)
                reasons[each.status][each.reason] += 1
                named += bool(each.name)
                flagged += [str(each.name or each.case)] if each.flags else []
                if as_json:
                    emit(each.to_json())
                elif each.status in ("skipped", "refused"):
                    say((each.status, _COLOURS[each.status]), f" {each.source}: {each.reason}")
    finally:
        if any(reasons.values()):
            _summarise(reasons, err=as_json)
    if flagged:
        some = ", ".join(flagged[:_REASONS_SHOWN]) + ", ..." * (len(flagged) > _REASONS_SHOWN)
        say(f"`precedent show` has notes on the quality of {counted(len(flagged), 'scan')}: {some}", err=True)
    if named:
        say(
            f"File names are stored for {counted(named, 'scan')} with no DICOM header; they should name no patient.",
            err=True,
        )
    if not any(reasons.values()):
        say(
            "No scan was found. Precedent reads DICOM CT and XA, NIfTI, NRRD, MHA, PLY, STL, OBJ, PNG and JPEG.",
            err=True,
        )
    say_if_training_is_due(archive)
    raise SystemExit(bool(reasons["refused"]))


def _summarise(reasons: dict[str, Counter[str | None]], *, err: bool) -> None:
    say((", ".join(f"{counts.total():,} {status}" for status, counts in reasons.items()), "bold"), err=err)
    for status, counts in reasons.items():
        for reason, count in counts.most_common(_REASONS_SHOWN):
            if reason and (count > 1 or status not in ("skipped", "refused")):  # One alone was told as it came.
                say(f"{count:>6,} ", (status, _COLOURS[status]), f": {reason}", err=err)
