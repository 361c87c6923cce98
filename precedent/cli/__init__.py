"""The `precedent` command. Each subcommand is one module, and imports the rest of Precedent only when it runs."""

import gc
import io
import sys
from importlib import import_module

import click

from precedent.cli.options import archive_option
from precedent.cli.terminal import say
from precedent.records.errors import NoArchiveError, PrecedentError, UsageError

COMMANDS = {
    "Find precedents": {
        "demo": "Try it all on generated cases.",
        "query": "List the past cases most like an example.",
        "serve": "Start the web app.",
        "cases": "List the cases.",
        "show": "Show one case in full.",
    },
    "Look at a scan": {
        "describe": "Measure scans without keeping them.",
        "render": "Draw a CT as a shaded volume.",
        "trace": "Follow one vessel, and list its diameters.",
    },
    "Fill and teach the archive": {
        "ingest": "Add scans from files, folders and zips.",
        "pacs": "Add scans from a PACS.",
        "import": "Add labels and outcomes from a sheet.",
        "drop-column": "Remove an imported column.",
        "correct": "Correct a spine's levels.",
        "train": "Learn the ranking, or a prediction.",
        "evaluate": "Score the ranking on held-out patients.",
        "subclasses": "List the groups of shape that training found.",
    },
    "Keep it": {
        "status": "Show what it holds, and what it refused.",
        "users": "Manage the web app's accounts.",
        "audit": "Say who saw what.",
        "erase": "Delete patients for good.",
        "merge": "Make two patients one.",
        "backup": "Write it to one file.",
        "restore": "Fill it from a backup.",
        "check": "Verify and repair it.",
    },
}
"""As `--help` lists them, which then has no need to import any."""
NAMES = [name for section in COMMANDS.values() for name in section]
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_LISTINGS = ("cases", "status", "subclasses")
_MODULES = {"import": "import_sheet", "drop-column": "drop_column"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return NAMES

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"precedent.cli.{_MODULES.get(name, name)}").command if name in NAMES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(max(map(len, NAMES))), words) for name, words in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # A name that the terminal cannot spell must not end the run.
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("Interrupted.", err=True)
            raise SystemExit(130) from None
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


def run() -> None:
    """As a process of its own, where collecting garbage would be a fifth of a short command's time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main(prog_name="precedent")
    finally:
        gc.freeze()
