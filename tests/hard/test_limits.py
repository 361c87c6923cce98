import json
import re
import subprocess
import sys
from pathlib import Path


def test_whatever_is_past_a_limit_is_refused_for_that_in_little_memory(tmp_path):
    said = subprocess.check_output(
        [sys.executable, "-m", "tests.support.oversized", tmp_path], cwd=Path(__file__).parents[2]
    )
    reasons = {each["input"]: each["reason"] for each in map(json.loads, said.splitlines())}
    assert len(reasons) == 12
    assert {
        name: each for name, each in reasons.items() if not re.search(r"(limit of|over|than|may be) \d", each)
    } == {}
