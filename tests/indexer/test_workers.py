import os
import subprocess
import sys
import time

import pytest

from precedent.indexer import workers
from precedent.records.errors import RefusedError


def test_a_crash_or_a_hang_costs_only_its_own_task(monkeypatch):
    with workers.Workers(2) as pool:
        crash, fine = pool.submit(os.abort), pool.submit(abs, -3)
        with pytest.raises(RefusedError, match="crashed"):
            pool.result(crash)
        monkeypatch.setattr(workers, "SECONDS_PER_TASK", 0.2)
        with pytest.raises(RefusedError, match="not done after"):
            pool.result(pool.submit(time.sleep, 60))
        monkeypatch.undo()
        assert (pool.result(fine), list(pool.map(abs, range(0, -20, -1)))) == (3, list(range(20)))


def test_only_a_few_tasks_are_started_ahead():
    drawn = []
    with workers.Workers(2) as pool:
        next(pool.ahead(drawn.append(number) for number in range(1000)))
    assert len(drawn) < 10


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from precedent.indexer.workers import Workers\nwith Workers(1) as pool: print(*pool.map(abs, [-7]))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("7\n", "")
