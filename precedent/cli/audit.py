import sys
from datetime import datetime

import click

from precedent.cli.options import archive_option, json_option, open_archive
from precedent.cli.terminal import emit, say, table

_LATEST = 100


@click.command("audit")
@click.argument("patient", required=False)
@click.option("--user", metavar="NAME", help="Only what this user did.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Only from this day, as 2024-03-31.")
@archive_option
@json_option
def command(patient: str | None, user: str | None, since: datetime | None, as_json: bool) -> None:
    """Say who saw a patient in the web app, and when.

    PATIENT is a record or accession number, or the id of the patient or of any case of theirs; `-` reads it from
    standard input, which keeps it out of the shell's history. With nothing given, the latest 100 events are listed.
    """
    from precedent.team.audit import Audit

    patient = sys.stdin.readline().strip() if patient == "-" else patient
    limit = None if patient or user or since else _LATEST
    events = Audit(open_archive()).trail(patient=patient, user=user, since=since and since.date(), limit=limit)
    if as_json:
        for event in events:
            emit(event.to_json())
    elif rows := [
        (
            f"{each.at.astimezone():%Y-%m-%d %H:%M:%S %Z}",
            each.user,
            each.address,
            each.action,
            str(each.cases),
            each.detail,
        )
        for each in events
    ]:
        table(("When", "Who", "From", "Did", "Cases", ""), rows, numbers=[4])
    else:
        say("Nothing is on record.", err=True)
