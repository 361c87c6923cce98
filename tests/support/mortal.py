"""The command line, but it dies by SIGKILL at the statement or commit that its first argument counts."""

import itertools
import os
import signal
import sys

import sqlalchemy as sa

from precedent.cli import main

if __name__ == "__main__":
    fatal, count = int(sys.argv.pop(1)), itertools.count(1)

    def step(*_):
        if next(count) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    for event in ("after_cursor_execute", "commit"):
        sa.event.listen(sa.Engine, event, step)
    try:
        main()
    finally:
        print(next(count), file=sys.stderr)
