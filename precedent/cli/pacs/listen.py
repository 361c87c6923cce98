import signal
from contextlib import suppress
from typing import Any

import click

from precedent.cli.options import archive_option, json_option, operations, workers_option
from precedent.cli.pacs.options import report, take_tls, tls_options
from precedent.cli.terminal import say
from precedent.records.pacs import Peer


@click.command()
@click.option(
    "--allow", "allowed", multiple=True, required=True, metavar="AET@HOST", help="A sender to accept. Repeat for more."
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="This machine's address to listen on."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=11112,
    show_default=True,
    metavar="N",
    help="0 takes any that is free.",
)
@click.option(
    "--our-title",
    "title",
    default=Peer.our_title,
    show_default=True,
    metavar="AET",
    help="The AE title that senders must call.",
)
@click.option(
    "--wait",
    "quiet_s",
    type=click.FloatRange(0.1),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="A series is whole after this long with no new image.",
)
@tls_options
@workers_option
@archive_option
@json_option
def listen(host: str, port: int, as_json: bool, **options: Any) -> None:
    """Ingest the studies that allowed senders push, until interrupted."""

    def ready(bound: int) -> None:
        say(f"Listening as {options['title']}@{host}:{bound}. Ctrl-C stops it.", err=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tls = take_tls(options)
    with suppress(KeyboardInterrupt):
        for each in operations(create=True).listen((host, port), tls=tls, ready=ready, **options):
            report(each, as_json=as_json)
