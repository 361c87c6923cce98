"""Random kills of each command that writes, on both databases. Any loss ends it with a traceback."""

import itertools
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests.support import postgres
from tests.support.killing import COMMANDS, Trials


def main(count):
    rng = np.random.default_rng(2027)
    with postgres.Cluster(postgres.programs()) as cluster:
        for name, new_url in (("SQLite", str), ("PostgreSQL", cluster.new_database)):
            with tempfile.TemporaryDirectory() as folder, Trials(Path(folder), new_url) as trials:
                kills, turns = Counter(), itertools.cycle(itertools.product(("statement", signal.SIGKILL), COMMANDS))
                while kills.total() < count / 2:
                    how, command = next(turns)
                    kills[command] += trials.trial(command, rng.random(), how)
                print(f"{name}: nothing lost, halved or doubled in {kills.total()} kills: {dict(kills)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
