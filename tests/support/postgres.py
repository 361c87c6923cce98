"""A throwaway PostgreSQL cluster, reached through a socket in its own folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg


def programs():
    """The folder that holds initdb. Debian keeps it off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Cluster:
    def __init__(self, programs):
        self._programs = programs
        self._folder = Path(tempfile.mkdtemp(prefix="precedent-pg-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root.
        self._numbers = itertools.count()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-E", "UTF8", "--locale=C", "-U", "precedent", "--auth=trust", "--no-sync")
        self._start("start")
        return self

    def crash(self):
        """And recover."""
        self._start("restart", "-m", "immediate")

    def limit_files(self, size):
        """For connections that are opened from now on, until it is next started."""
        server = (self._folder / "data/postmaster.pid").read_text().split()[0]
        subprocess.run(["prlimit", f"--pid={server}", f"--fsize={size}"], check=True, user=self._user)

    def _start(self, *how):
        options = f"-c listen_addresses='' -c fsync=off -k {self._folder}"
        self._run("pg_ctl", *how, "--wait", "-l", self._folder / "log", "-o", options)

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def new_database(self):
        name = f"archive_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def dump(self, url):
        return subprocess.run([self._programs / "pg_dump", url], check=True, capture_output=True).stdout

    def _url(self, database):
        return f"postgresql://precedent@/{database}?host={self._folder}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL)
