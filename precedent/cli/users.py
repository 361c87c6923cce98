from typing import TYPE_CHECKING

import click

from precedent.cli.options import archive_option, json_option, open_archive
from precedent.cli.terminal import emit, say, table
from precedent.records.user import ROLES

if TYPE_CHECKING:
    from precedent.team.accounts import Accounts

_NAME, _ROLE = click.argument("name"), click.Choice(ROLES)


def _accounts() -> "Accounts":
    from precedent.team.accounts import Accounts

    return Accounts(open_archive().catalog)


def _done(accounts: "Accounts", action: str, detail: str, secret: str | None = None) -> None:
    accounts.record_locally(action, detail)
    if secret:
        say("Give them this link, by which to choose a password. It works once, within three days:", err=True)
        say(accounts.link(secret))


@click.group("users", invoke_without_command=True)
@archive_option
@json_option
def command(as_json: bool) -> None:
    """Manage the web app's accounts. Alone, it lists them.

    A viewer browses and searches. An editor also changes cases and imports sheets. An admin also manages accounts
    and reads the audit trail.
    """
    if not click.get_current_context().invoked_subcommand:
        click.get_current_context().invoke(list_all, as_json=as_json)


@command.command("list")
@archive_option
@json_option
def list_all(as_json: bool) -> None:
    """List the accounts."""
    accounts = _accounts()
    users = [(each, [token.title for token in accounts.tokens(each.name)]) for each in accounts.everyone()]
    if as_json:
        for user, tokens in users:
            emit({"name": user.name, "role": user.role, "has_password": bool(user.password_hash), "tokens": tokens})
    elif users:
        rows = [
            (user.name, user.role, "set" if user.password_hash else "not yet", ", ".join(tokens))
            for user, tokens in users
        ]
        table(("Name", "Role", "Password", "Tokens"), rows)
    else:
        say("There are no accounts yet. `precedent serve` prints a link that makes the first.", err=True)


@command.command()
@_NAME
@click.option("--role", type=_ROLE, default="viewer", show_default=True, help="What they may do.")
@archive_option
def add(name: str, role: str) -> None:
    """Make an account, and print a link for its owner."""
    accounts = _accounts()
    _done(accounts, "account add", f"{name} as {role}", accounts.add(name, role))


@command.command()
@_NAME
@click.argument("role", type=_ROLE, metavar="ROLE")
@archive_option
def role(name: str, role: str) -> None:
    """Make someone a viewer, an editor or an admin."""
    (accounts := _accounts()).set_role(name, role)
    _done(accounts, "account role", f"{name} as {role}")


@command.command()
@_NAME
@archive_option
def reset(name: str) -> None:
    """End someone's password, sessions and tokens, and print a new link."""
    accounts = _accounts()
    _done(accounts, "account reset", name, accounts.reset(name))


@command.command()
@_NAME
@archive_option
def remove(name: str) -> None:
    """Delete an account and its shortlist. The audit trail keeps its name."""
    (accounts := _accounts()).remove(name)
    _done(accounts, "account remove", name)


@command.command()
@_NAME
@click.argument("title", default="default")
@click.option("--revoke", is_flag=True, help="End the token with this title.")
@archive_option
def token(name: str, title: str, revoke: bool) -> None:
    """Print a new API token, good for a year. It replaces any of that title."""
    accounts = _accounts()
    if revoke:
        accounts.revoke_token(name, title)
    else:
        say(accounts.issue_token(name, title))
    _done(accounts, "revoke token" if revoke else "issue token", f"{title} of {name}")
