"""Killing a command part of the way through, and seeing that nothing is lost, halved or doubled."""

import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import pydicom

from precedent import Archive, Operations
from precedent.records.pacs import Peer, Rule
from tests.support import clinic, hard_scans, heads, hospital
from tests.support.commands import run
from tests.support.unruly import Unruly

COMMANDS = ("ingest", "import", "train", "pull")


class Trials(ExitStack):
    """Each starts from the same archive. `new_url` gives an empty database, or "" for SQLite."""

    def __init__(self, folder, new_url):
        super().__init__()
        self._folder, self._new_url, self._numbers, self._undisturbed = folder, new_url, itertools.count(), {}
        pacs = self.enter_context(Unruly())
        hard_scans.INPUTS["run"][0](folder)
        pacs.hold(*(hospital.another([pydicom.dcmread(folder / "run")], at, hospital.TODAY) for at in range(4)))
        with Archive(folder / "start", database_url="") as start:
            names = clinic.fill(start, sagittal=5, metopic=5)
            Operations(start).add_pacs(Peer(name="main", address=pacs.dimse(), rule=Rule(modalities=("XA",))))
            Operations(start).backup(folder / "backup")
        (folder / "sheet.csv").write_text(
            "file,grade,stay\n" + "".join(f"{each},{each[0]},{len(each)}\n" for each in names)
        )
        self._arguments = {
            "ingest": ["ingest", heads.save_photographs(folder / "scans", each=1), "--workers", 1, "--json"],
            "import": ["import", folder / "sheet.csv"],
            "train": ["train"],
            "pull": ["pacs", "pull", "--workers", 1, "--json"],
        }

    def trial(self, command, share, how):
        """`how` is `statement`, or a signal that is sent at that share of the time. True if it cut the run short."""
        if command not in self._undisturbed:
            with self._archive() as archive:
                before, start = hospital.contents(archive), time.monotonic()
                steps = int(self._start(command, 0).communicate()[1].split()[-1])
                self._undisturbed[command] = before, hospital.contents(archive), steps, time.monotonic() - start
        before, after, steps, seconds = self._undisturbed[command]
        assert before != after
        with self._archive() as archive:
            process = self._start(command, 1 + int(share * (steps - 1)) if how == "statement" else 0)
            if how != "statement":
                time.sleep(seconds * (0.3 + 0.7 * share))  # Before that it is only loading.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, how)
            said, complaints = process.communicate(timeout=60)
            assert "Traceback" not in complaints, complaints
            left = hospital.contents(archive)
            if command in ("import", "train"):
                assert left in (before, after)
            else:
                assert {json.loads(line).get("case") for line in said.splitlines()} - {None} <= left.keys()
                assert before.items() <= left.items() <= after.items()
            run(*self._arguments[command])
            assert hospital.contents(archive) == after
            assert Operations(archive).check(repair=False) == []
            assert hospital.leaked(hospital.every_byte(archive.path)) == []
        return process.returncode != 0

    @contextmanager
    def _archive(self):
        place = {
            "PRECEDENT_ARCHIVE": str(self._folder / f"archive-{next(self._numbers)}"),
            "PRECEDENT_DATABASE_URL": self._new_url(),
        }
        with mock.patch.dict(os.environ, place):
            Operations.restore(self._folder / "backup", key=self._folder / "start/pseudonym.key")
            with Archive() as archive:
                yield archive

    def _start(self, command, fatal):
        program = [sys.executable, Path(__file__).with_name("mortal.py"), fatal, *self._arguments[command]]
        return subprocess.Popen(
            list(map(str, program)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
        )
