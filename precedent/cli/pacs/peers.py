from typing import Any

import click

from precedent.cli.options import archive_option, json_option, operations
from precedent.cli.pacs.options import FILE, rule_options, take_rule, take_tls, tls_options
from precedent.cli.terminal import emit, say, table
from precedent.records.errors import PacsError
from precedent.records.pacs import Peer


@click.command()
@click.argument("name")
@click.argument("address")
@rule_options
@click.option(
    "--our-title",
    default=Peer.our_title,
    show_default=True,
    metavar="AET",
    help="The AE title that the PACS knows us by.",
)
@click.option("--move-to", metavar="HOST:PORT", help="Use C-MOVE, and receive here on this machine. Default: C-GET.")
@click.option("--tls", "is_tls", is_flag=True, help="Use TLS for DIMSE. Any of the next three implies it.")
@tls_options
@click.option("--token-file", type=FILE, metavar="FILE", help="Holds DICOMweb's bearer token. It is read at each use.")
@click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0.1, 3600),
    default=Peer.timeout_s,
    show_default=True,
    metavar="SECONDS",
    help="How long it may be silent.",
)
@click.option(
    "--look-back",
    "look_back_days",
    type=click.IntRange(0, 3650),
    default=Peer.look_back_days,
    show_default=True,
    metavar="DAYS",
    help="How late a study may reach it.",
)
@archive_option
def add(is_tls: bool, **options: Any) -> None:
    """Name a PACS, and the rule for what to take from it.

    ADDRESS is AET@HOST:PORT, or the https:// base of DICOMweb. A repeated option means either value. For two rules,
    add the PACS twice under two names. To change one, add it again.
    """
    rule, tls = take_rule(options), take_tls(options, is_wanted=is_tls)
    peer = Peer(rule=rule, tls=tls, **options)
    operations(create=True).add_pacs(peer)
    say(f"Added {peer.name}, by {peer.protocol}. Its rule: {peer.rule}.")
    say(f"Studies from over {peer.look_back_days} days ago come under this rule only in a pull with --since.", err=True)
    say(f"Next: `precedent pacs echo {peer.name}`, then `precedent pacs pull {peer.name} --dry-run`.", err=True)


@click.command("list")
@archive_option
@json_option
def list_all(as_json: bool) -> None:
    """List each PACS with its rule."""
    from precedent.query.wording import pulled

    found = operations().peers()
    if as_json:
        for peer, progress in found:
            emit(peer.to_json() | vars(progress))
    else:
        rows = [(peer.name, peer.address, peer.protocol, str(peer.rule), pulled(progress)) for peer, progress in found]
        table(("Name", "Address", "By", "Rule", ""), rows)


@click.command()
@click.argument("name")
@archive_option
def remove(name: str) -> None:
    """Forget a PACS. Its cases stay."""
    operations().remove_pacs(name)


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@archive_option
def echo(names: tuple[str, ...]) -> None:
    """Check that a PACS answers, and offers what a pull needs."""
    operator, failed = operations(), False
    for peer, _ in operator.peers(names):
        try:
            operator.echo(peer)
            say(("ok", "green"), f" {peer.name}")
        except PacsError as error:
            failed = True
            say(("failed", "red"), f" {peer.name}: {error}")
    raise SystemExit(failed)
