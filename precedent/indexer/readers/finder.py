"""Find the cases under the paths that the user gave."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

from precedent.indexer.readers.dicom.instance import Instance
from precedent.indexer.readers.dicom.series import Collector
from precedent.indexer.readers.files import File, Opener
from precedent.indexer.readers.formats import COMPANIONS, Found, examine
from precedent.indexer.readers.items import Item, Rejected
from precedent.indexer.readers.walk import is_zip, unzip, walk
from precedent.records.errors import RefusedError, UsageError

T = TypeVar("T")
Met = tuple[File | Rejected, bool]
"""What the walk met, and whether the user named it."""
Batch = list[Met]
Map = Callable[[Callable[[Batch], list[Found]], list[Batch]], Iterable[list[Found]]]

FILES_PER_BATCH = 64
"""Some 30 ms of headers: enough to outweigh the trip to a worker."""
BATCHES_PER_MAP = 128
"""A pool's map takes in its whole input at once, so this bounds what is held."""


class Sieve(Protocol):
    """Holds back the files that need not be read."""

    def sift(self, met: Iterator[Met]) -> Iterator[Met]: ...

    def entangled(self, series_in: Mapping[File, Collection[str]]) -> Iterator[Met]:
        """Those that it must give up, once it is told the series in each folder that was read."""


def find(paths: Sequence[Path], *, map: Map = map, sieve: Sieve | None = None) -> Iterator[Item | Rejected]:
    """Yield each case in a fixed order: single files as they are met, then the DICOM series.

    `map` runs the work on each batch of files, and must keep their order.
    """
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{path} does not exist")
    return _find(paths, map, sieve)


def count_files(paths: Sequence[Path]) -> int:
    """Roughly how many files `find` will make cases of, for a progress bar. It opens none but zips."""
    visited: set[tuple[int, int]] = set()
    count = 0
    for entry in (entry for path in paths for entry in walk(path, visited) if isinstance(entry, File)):
        with Opener() as opener, suppress(RefusedError):
            count += len(unzip(entry, opener)) if is_zip(entry) else not entry.name.lower().endswith(COMPANIONS)
    return count


def _find(paths: Sequence[Path], map: Map, sieve: Sieve | None) -> Iterator[Item | Rejected]:
    visited: set[tuple[int, int]] = set()
    met = ((entry, entry == File(str(path))) for path in paths for entry in walk(path, visited))
    with Collector() as collector:
        for entries in (sieve.sift(met), sieve.entangled(collector.series_in)) if sieve else (met,):
            for batches in _chunks(_chunks(entries, FILES_PER_BATCH), BATCHES_PER_MAP):
                for results in map(examine_batch, batches):
                    collector.add(found for found in results if isinstance(found, Instance))
                    yield from (found for found in results if not isinstance(found, Instance))
        yield from collector.cases()


def examine_batch(batch: Batch) -> list[Found]:
    with Opener() as opener:
        return [found for entry, named in batch for found in _examine(entry, opener, named=named)]


def _examine(entry: File | Rejected, opener: Opener, *, named: bool) -> list[Found]:
    if isinstance(entry, Rejected):
        return [entry]
    if not is_zip(entry):
        found = examine(entry, opener, named=named)
        return [found] if found else []
    try:
        members = unzip(entry, opener)
    except RefusedError as error:
        return [Rejected.because(error, str(entry))]
    return [found for member in members for found in _examine(member, opener, named=False)]


def _chunks(values: Iterator[T], size: int) -> Iterator[list[T]]:
    while chunk := list(islice(values, size)):
        yield chunk
