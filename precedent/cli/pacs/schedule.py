import getpass
import os
import sys
from datetime import datetime

import click

from precedent.cli.options import archive_option, operations
from precedent.cli.pacs.options import TIME
from precedent.cli.terminal import say


@click.command()
@click.option("--at", type=TIME, default="01:00", show_default=True, metavar="HH:MM", help="When to start.")
@click.option(
    "--stop-at", type=TIME, default="06:00", show_default=True, metavar="HH:MM", help="When to leave the PACS alone."
)
@click.option("--cron", is_flag=True, help="A line for crontab, in place of systemd's two files.")
@archive_option
def schedule(at: datetime, stop_at: datetime, cron: bool) -> None:
    """Print a timer for the nightly pull. It installs nothing."""
    from precedent.indexer.pacs import schedule as words

    operator = operations()
    operator.peers()
    command = [
        sys.executable,
        "-m",
        "precedent",
        "--archive",
        str(operator.archive.path),
        "pacs",
        "pull",
        "--stop-at",
        f"{stop_at:%H:%M}",
    ]
    # The database's address may hold a password, and anyone can read a unit.
    environment = "/etc/precedent.env" if os.environ.get("PRECEDENT_DATABASE_URL") else None
    click.echo(
        words.cron(command, at.time(), environment)
        if cron
        else words.systemd(command, at.time(), environment, getpass.getuser())
    )
    if environment:
        say(f"Put PRECEDENT_DATABASE_URL='...' in {environment}, readable by this user alone.", err=True)
    say(
        "Add it with `crontab -e`." if cron else "Save both, then: systemctl enable --now precedent-pull.timer",
        err=True,
    )
