"""Running the command line."""

import json

from click.testing import CliRunner

from precedent.cli import main


def run(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert status in (done.exit_code, None), done.output
    return done


def records(*arguments, status=0):
    return [json.loads(line) for line in run(*arguments, "--json", status=status).stdout.splitlines()]
