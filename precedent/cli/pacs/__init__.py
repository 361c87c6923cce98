import click

from precedent.cli.options import archive_option
from precedent.cli.pacs import listen, peers, pull, schedule


@click.group(
    "pacs",
    commands=[
        peers.add,
        peers.list_all,
        peers.remove,
        peers.echo,
        pull.pull,
        pull.opt_out,
        schedule.schedule,
        listen.listen,
    ],
)
@archive_option
def command() -> None:
    """Take scans from a PACS, every night or as they are pushed. Nothing in the PACS is ever changed."""
