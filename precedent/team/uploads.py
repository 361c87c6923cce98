"""Reading uploaded scans. That happens in other processes, where a file that crashes or hangs costs no one else."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from precedent.archive import Archive
from precedent.indexer import analysis, examples
from precedent.indexer.readers import Item, Rejected, find
from precedent.indexer.workers import Workers
from precedent.query.answer import Example
from precedent.records.errors import BusyError, RefusedError
from precedent.store import scratch

MOST_SCANS = 24
_AT_ONCE, _WORKERS = 4, 2


class Uploads:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._turns, self._starting = archive, threading.Semaphore(_AT_ONCE), threading.Lock()
        self._workers: Workers | None = None
        self._resources = ExitStack()
        scratch.sweep(archive.path)

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """For one upload's files, which are deleted on leaving."""
        if not self._turns.acquire(blocking=False):
            raise BusyError("several other uploads are being read; try again in a moment")
        try:
            with scratch.folder(self._archive.path) as own:
                yield own
        finally:
            self._turns.release()

    def read(self, folder: Path) -> list[Example | Rejected]:
        """Each is named by its place within the upload."""
        workers, archive = self._pool(), self._archive
        found = list(islice(find([folder], map=analysis.examining(workers)), 10 * MOST_SCANS))
        if sum(isinstance(each, Item) for each in found) > MOST_SCANS or len(found) == 10 * MOST_SCANS:
            raise RefusedError(f"it holds over {MOST_SCANS} scans; upload one study at a time")
        started = [(each, workers.submit(analysis.analyse, each, None)) for each in found if isinstance(each, Item)]
        done = [analysis.collect(workers, *each) for each in started] + [
            each for each in found if isinstance(each, Rejected)
        ]
        if not done:
            raise RefusedError("no scan was found in it: give DICOM, NIfTI, a mesh, a PNG or a JPEG, loose or in a zip")
        read = [
            each if isinstance(each, Rejected) else examples.scanned(archive.catalog, archive.pseudonyms, each)
            for each in done
        ]
        return [
            replace(each, source=Path(each.source).name if Path(each.source) != folder else "the files")
            for each in read
        ]

    def _pool(self) -> Workers:
        with self._starting:
            self._workers = self._workers or self._resources.enter_context(Workers(_WORKERS))
            return self._workers
