import signal
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from precedent.cli.options import archive_option, json_option, operations, scheduler_option, workers_option
from precedent.cli.pacs.options import TIME, report, rule_options, take_rule
from precedent.cli.terminal import counted, emit, say

if TYPE_CHECKING:
    from precedent.indexer.pacs.pull import Pulled

_SHEET, _DAY = click.Path(exists=True, dir_okay=False, path_type=Path), click.DateTime(["%Y-%m-%d", "%Y%m%d"])


def _day(_: click.Context, __: click.Parameter, typed: datetime | None) -> date | None:
    return typed and typed.date()


def _next(_: click.Context, __: click.Parameter, typed: datetime | None) -> datetime | None:
    today = typed and datetime.combine(date.today(), typed.time())
    return today and today + timedelta(today <= datetime.now())


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@rule_options
@click.option(
    "--list", type=_SHEET, metavar="SHEET", help="Take the studies or patients in its accession or mrn column."
)
@click.option(
    "--since",
    type=_DAY,
    callback=_day,
    metavar="DATE",
    help="The first study date. Default: where the last pull got to, less the look-back.",
)
@click.option("--until", type=_DAY, callback=_day, metavar="DATE", help="The last study date. Default: today.")
@click.option("--dry-run", is_flag=True, help="List what would be fetched, and move no image.")
@click.option("--again", is_flag=True, help="Also fetch what was refused or skipped, and retry what was given up.")
@click.option(
    "--replace", is_flag=True, help="Let a case follow its study, if the PACS has given that another patient."
)
@click.option(
    "--throttle",
    "throttle_mb_s",
    type=click.FloatRange(0.01),
    metavar="MB",
    help="At most this many megabytes a second.",
)
@click.option(
    "--stop-at",
    type=TIME,
    callback=_next,
    metavar="HH:MM",
    help="Start no series after this. The next pull carries on.",
)
@click.option("--quiet", is_flag=True, help="Print only what needs attention.")
@workers_option
@scheduler_option
@archive_option
@json_option
def pull(names: tuple[str, ...], quiet: bool, as_json: bool, **options: Any) -> None:
    """Fetch and ingest what is new, from each PACS or those named, then train if that is due.

    A rule given here takes the place of the PACS's own, for this pull. The exit status is 1 if anything failed.
    """
    from precedent.indexer.pacs.pull import Pulled

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rule, needs_attention = take_rule(options), False
    for each in operations().pull(*names, rule=rule, **options):
        is_trouble = each.needs_attention if isinstance(each, Pulled) else each.status in ("refused", "failed")
        needs_attention |= is_trouble
        if quiet and not is_trouble:
            continue
        if not isinstance(each, Pulled):
            report(each, as_json=as_json)
        elif as_json:
            emit(each.to_json())
        else:
            _summarise(each)
    raise SystemExit(needs_attention)


@click.command("opt-out")
@click.argument("sheet", type=_SHEET)
@click.option("--undo", is_flag=True, help="Take these patients off the list.")
@archive_option
@json_option
def opt_out(sheet: Path, undo: bool, as_json: bool) -> None:
    """Never take in the patients in a sheet's mrn column, by any route. Their stored cases are excluded."""
    done = operations(create=True).opt_out(sheet, undo=undo)
    if as_json:
        emit(done.to_json())
        return
    change = "taken off" if undo else "added to"
    say(f"{counted(done.listed, 'patient')} listed; {done.changed:,} {change} the opt-out list.")
    if done.stored:
        say(f"{counted(len(done.stored), 'patient')} on it had cases, which are excluded. To delete them:")
        say(f"  precedent erase {' '.join(done.stored)}")


def _summarise(done: "Pulled") -> None:
    counts = ", ".join(f"{count:,} {status}" for status, count in done.counts.items()) or "nothing new"
    through = f"; complete through {done.complete_through}" if done.complete_through else ""
    say((f"{done.pacs}: {counts}", "bold"), f" ({counted(done.images, 'image')}){through}")
    for why, count in done.passed_over.items():
        say((f"{count:>6,} passed over: {why}", "dim"))
    if done.stopped:
        say(("It stopped at its time. The same command carries on from here.", "yellow"))
    if done.problem:
        say(("It ended early: ", "red"), done.problem)
