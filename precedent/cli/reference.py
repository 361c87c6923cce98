"""Prints docs/commands.md: `python -m precedent.cli.reference`."""

import click

from precedent.cli import NAMES, main

_INTRODUCTION = """# Commands

Results go to stdout, and progress and notes to stderr. [JSON and Python](programming.md) describes `--json`.

| Exit status | Meaning |
|---|---|
| 0 | Done. A skip, such as of a localizer or an MR series, is no failure |
| 1 | Something was refused or failed; the rest was still done |
| 2 | Wrong usage |
| 130 | Interrupted |
"""


def reference() -> str:
    root = click.Context(main, info_name="precedent", terminal_width=110, **main.context_settings)
    sections = [_INTRODUCTION]
    for name in NAMES:
        command = main.get_command(root, name)
        assert command is not None
        context = click.Context(command, root, name)
        below = [click.Context(each, context, own) for own, each in getattr(command, "commands", {}).items()]
        texts = "\n\n".join(each.get_help() for each in (context, *below))
        sections.append(f"## {name}\n\n```\n{texts}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(reference(), end="")
