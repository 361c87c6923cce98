"""A network with nothing but loopback, for servers that cannot be told which address to bind."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

PRECEDENT = (sys.executable, "-m", "precedent")
_WAIT_S = 60


def program(name):
    """The system's own: pynetdicom installs namesakes of dcmtk's programs."""
    return shutil.which(name, path="/usr/local/bin:/usr/bin:/usr/sbin:/sbin") or pytest.skip(f"{name} is not installed")


def wait_for(condition):
    deadline = time.monotonic() + _WAIT_S
    while not (met := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return met


class Island(ExitStack):
    """Every port is free on it, and its mounts are its own. Whatever was started there ends with it."""

    def __enter__(self):
        user = ["--user"] * (os.geteuid() != 0)
        make = [program("unshare"), "--net", "--mount", *["--map-root-user"] * bool(user), "sh", "-c"]
        hold = f"{program('ip')} link set lo up && echo up && exec cat"
        self._holder = self.enter_context(
            subprocess.Popen([*make, hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        if not self._holder.stdout.readline():
            self.close()
            pytest.skip("this system allows no network namespace")
        self._enter = [
            program("nsenter"),
            f"--target={self._holder.pid}",
            "--net",
            "--mount",
            "--preserve-credentials",
            *user,
        ]
        return self

    def start(self, *command, port=None, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self.enter_context(subprocess.Popen([*self._enter, *map(str, command)], **quiet | options))
        self.callback(process.kill)
        if port:
            wait_for(lambda: process.poll() is not None or self._is_open(port))
            assert process.poll() is None, f"{command[0]} did not start"
        return process

    def run(self, *command, status=0):
        done = subprocess.run([*self._enter, *map(str, command)], capture_output=True, text=True, timeout=5 * _WAIT_S)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def records(self, *arguments, status=0):
        return list(map(json.loads, self.run(*PRECEDENT, *arguments, "--json", status=status).stdout.splitlines()))

    def _is_open(self, port):
        return f":{port:04X} 00000000:0000 0A" in Path(f"/proc/{self._holder.pid}/net/tcp").read_text()
