from pathlib import Path

import click

from precedent.cli.backup import passphrase
from precedent.cli.options import archive_option, json_option, named_archive
from precedent.cli.terminal import counted, emit, say

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("restore")
@click.argument("file", type=_FILE)
@click.option("--key", type=_FILE, metavar="FILE", help="The original pseudonym.key, if the archive's folder lacks it.")
@click.option("--replace", is_flag=True, help="Put the backup's cases in place of those in the archive.")
@archive_option
@json_option
def command(file: Path, key: Path | None, replace: bool, as_json: bool) -> None:
    """Fill an archive from a backup, in either database.

    Over an existing archive, patients erased since are erased again, and its accounts and audit trail are kept.
    """
    from precedent.archive import place
    from precedent.indexer.upkeep.backup import has_key
    from precedent.indexer.upkeep.erasure import set_aside
    from precedent.operations import Operations

    secret = (
        passphrase("Its passphrase, or none to use the key in the folder", twice=False)
        if not key and has_key(file)
        else None
    )
    done = Operations.restore(file, named_archive(), passphrase=secret, key=key, replace=replace)
    if as_json:
        emit(done.to_json())
    else:
        again = f"; {done.erased_again:,} more, of patients erased since, were left out" * bool(done.erased_again)
        say(f"Restored {counted(done.cases, 'case')}{again}.")
    if done.accounts:
        say(f"Its accounts are as they were then, without API tokens: {', '.join(done.accounts)}.", err=True)
    for file in set_aside(place(named_archive(), None)[0])[:1]:
        say(f"The former catalog is kept as {file} until you delete it, or next erase a patient.", err=True)
