import signal
from typing import Any

import click

from precedent.cli.options import archive_option, open_archive
from precedent.cli.terminal import say
from precedent.web.settings import Settings


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=Settings.port,
    show_default=True,
    metavar="N",
    help="0 takes any that is free.",
)
@click.option(
    "--host", default=Settings.host, show_default=True, metavar="ADDRESS", help="Any but loopback needs --behind-proxy."
)
@click.option("--behind-proxy", metavar="URL", help="The https address at which a TLS proxy offers it to users.")
@click.option(
    "--pacs-link",
    metavar="URL",
    envvar="PRECEDENT_PACS_LINK",
    help="Opens a study in your viewer, with {study_uid} in it.",
)
@click.option(
    "--idle-minutes",
    type=click.IntRange(1, 720),
    default=Settings.idle_minutes,
    show_default=True,
    metavar="N",
    help="Sign users out after this long.",
)
@click.option(
    "--upload-mb",
    type=click.IntRange(1),
    default=Settings.upload_mb,
    show_default=True,
    metavar="N",
    help="The largest upload.",
)
@archive_option
def command(**options: Any) -> None:
    """Start the web app. The first time, it prints a link that makes the first account."""
    from precedent.web.server import listening

    settings = Settings(**options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listening(open_archive(create=True), settings) as server:
        say("Precedent is at ", (server.address, "bold"), ". Ctrl-C stops it.")
        if server.first_link:
            say("To make the first account, open this link. It works once:")
            say("  ", (server.first_link, "bold"))
        server.run()
