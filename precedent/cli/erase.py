import click

from precedent.cli.options import archive_option, json_option, operations
from precedent.cli.terminal import counted, emit, say


@click.command("erase")
@click.argument("patients", nargs=-1, required=True, metavar="PATIENT...")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@archive_option
@json_option
def command(patients: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Delete patients for good, and keep their scans from coming back.

    PATIENT is a record or accession number, or the id of the patient or of any case of theirs. A ranking that was
    trained on them is trained again.
    """
    from precedent.cli import views

    operator = operations()
    if not yes:
        views.confirm(operator.cases_of(*patients), "Erase these for good?")
    done = operator.erase(*patients)
    if as_json:
        emit(done.to_json())
        return
    retrained = "".join(f"; the {kind} ranking was trained again" for kind in done.retrained)
    say(f"Erased {counted(len(done.cases), 'case')} of {counted(done.patients, 'patient')}{retrained}.")
    say("Earlier backups still hold them, though a restore here erases them again.", err=True)
