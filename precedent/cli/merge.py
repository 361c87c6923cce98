import click

from precedent.cli.options import archive_option, json_option, operations
from precedent.cli.terminal import counted, emit, say


@click.command("merge")
@click.argument("kept")
@click.argument("other")
@click.option("--issuer", metavar="NAME", help="OTHER is a PatientID with no case yet, from this issuer; '' for none.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@archive_option
@json_option
def command(kept: str, other: str, issuer: str | None, yes: bool, as_json: bool) -> None:
    """Make two patients one, as when a hospital has given someone two record numbers.

    Each is named as for `erase`. OTHER's scans, now and later, become KEPT's.
    """
    from precedent.cli import views

    operator = operations()
    if not yes:
        views.confirm(
            operator.cases_of(kept, *[other] * (issuer is None)), "Make them one patient? It cannot be undone"
        )
    patient, moved = operator.merge(kept, other, issuer=issuer)
    if as_json:
        emit({"patient": patient, "moved": moved})
    else:
        say(f"Moved {counted(moved, 'case')} to {patient}.")
