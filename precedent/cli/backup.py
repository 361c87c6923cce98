import os
import sys
from pathlib import Path

import click

from precedent.cli.options import archive_option, json_option, operations
from precedent.cli.terminal import counted, emit, say


def passphrase(question: str, *, twice: bool) -> str | None:
    """From the environment, or else from whoever is at the terminal. Never an option, which others could see."""
    given = os.environ.get("PRECEDENT_BACKUP_PASSPHRASE")
    if given is None and sys.stdin.isatty():
        given = click.prompt(question, "", hide_input=True, confirmation_prompt=twice, show_default=False, err=True)
    return given or None


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@archive_option
@json_option
def command(file: Path, as_json: bool) -> None:
    """Write the whole archive, as of one moment, to one checksummed file. It can be in use meanwhile.

    The pseudonym key goes into it only under a passphrase, which is asked for or read from
    PRECEDENT_BACKUP_PASSPHRASE.
    """
    operator = operations()
    done = operator.backup(
        file, passphrase=passphrase("A passphrase for the key, or none to leave the key out", twice=True)
    )
    if as_json:
        emit(done.to_json())
    else:
        say(f"Backed up {counted(done.cases, 'case')} to {done.file} ({done.bytes / 1e6:,.1f} MB).")
    if not done.has_key:
        key = operator.archive.path / "pseudonym.key"
        say(f"It does not hold the key. To restore it you will need {key}: keep a copy apart.", err=True)
