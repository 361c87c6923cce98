import click

from precedent.cli.options import archive_option, json_option, operations
from precedent.cli.terminal import emit, say


@click.command("check")
@click.option("--dry-run", is_flag=True, help="Say what is wrong, and repair nothing.")
@archive_option
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Read the whole archive, repair what can be, and build the index again. The exit status is 1 if faults remain."""
    findings = operations().check(repair=not dry_run)
    for each in findings:
        if as_json:
            emit(each.to_json())
        else:
            say((each.status, "green" if each.status == "repaired" else "red"), f" {each.problem}")
    if not findings:
        say("The archive is sound.", err=as_json)
    raise SystemExit(any(each.status != "repaired" for each in findings))
