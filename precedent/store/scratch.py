"""Folders in the archive for scans that are only passing through. What a crash leaves is swept away."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

FOLDER = "scratch"


@contextmanager
def folder(archive: Path) -> Iterator[Path]:
    own = archive / FOLDER / secrets.token_hex(8)
    own.parent.mkdir(mode=0o700, exist_ok=True)
    with _holding(own):
        own.mkdir()
        yield own


def sweep(archive: Path) -> None:
    """Delete those whose process has died, which let go of their locks."""
    for left in (archive / FOLDER).glob("*/"):
        with suppress(Timeout), _holding(left):
            pass


@contextmanager
def _holding(own: Path) -> Iterator[None]:
    lock = own.with_suffix(".lock")
    with FileLock(lock, timeout=0):
        try:
            yield
        finally:
            shutil.rmtree(own, ignore_errors=True)
            with suppress(OSError):  # Where an open file cannot be deleted, letting go of the lock deletes it.
                lock.unlink()
