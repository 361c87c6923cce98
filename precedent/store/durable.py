"""Files that are whole, on the disk and readable by their owner alone before they have their name."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PARTIAL = ".partial-"


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=_prefix(path), delete=False) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
        except BaseException:
            Path(file.name).unlink()
            raise
    Path(file.name).replace(path)
    settle(path.parent)


def write(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def sweep(path: Path) -> None:
    """Delete what earlier writers of it left when they were killed."""
    for left in path.parent.glob(f"{_prefix(path)}*"):
        left.unlink(missing_ok=True)


def _prefix(path: Path) -> str:
    return f"{PARTIAL}{zlib.crc32(os.fsencode(path.name)):08x}-"


def settle(folder: Path) -> None:
    """Put a folder's names on the disk, on systems that leave that to be asked for."""
    with suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
