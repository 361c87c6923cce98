"""The `precedent` command. Each subcommand is one module, and imports the rest of Precedent only when it runs."""

import io
import sys
from importlib import import_module

import click

from precedent.cli.options import archive_option
from precedent.cli.terminal import say
from precedent.records.errors import NoArchiveError, PrecedentError, UsageError

COMMANDS = (
    "demo",
    "ingest",
    "import",
    "query",
    "describe",
    "trace",
    "render",
    "cases",
    "show",
    "correct",
    "status",
    "train",
    "evaluate",
    "subclasses",
    "drop-column",
    "serve",
    "users",
    "audit",
    "pacs",
    "erase",
    "merge",
    "backup",
    "restore",
    "check",
)
_LISTINGS = ("cases", "status", "subclasses")
_MODULES = {"import": "import_sheet", "drop-column": "drop_column"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"precedent.cli.{_MODULES.get(name, name)}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # A name that the terminal cannot spell must not end the run.
        try:
            return super().invoke(ctx)
        except PrecedentError as error:
            if isinstance(error, NoArchiveError) and ctx.invoked_subcommand in _LISTINGS:
                say(f"Nothing to list: {error}.", err=True)
                return None
            say(("Error: ", "red"), str(error), err=True)
            raise SystemExit(2 if isinstance(error, UsageError) else 1) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="precedent-imaging")
@archive_option
def main() -> None:
    """Find the past cases most like a scan, with what was done and how it turned out.

    A research and teaching aid, not a medical device. Try `precedent demo`.
    """
