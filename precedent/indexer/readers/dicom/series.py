"""Gather files into series, wherever they lie, and make a case of each phase."""

import os
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Self

from precedent.indexer.readers import landmarks, limits
from precedent.indexer.readers.dicom import grid, phases
from precedent.indexer.readers.dicom.instance import Frame, Instance
from precedent.indexer.readers.files import File, Opener
from precedent.indexer.readers.guard import parsing
from precedent.indexer.readers.items import Item, Rejected, digest
from precedent.indexer.readers.walk import is_hidden, is_zip
from precedent.records.errors import RefusedError, SkippedError
from precedent.records.scan import Volume

SPOOL_BYTES = 8 * limits.MIB
"""Some 16,000 slices."""


class Collector:
    """No series is whole until the walk ends, so past a size their records wait in a nameless temporary file."""

    def __init__(self) -> None:
        self._spool = SpooledTemporaryFile(SPOOL_BYTES)  # noqa: SIM115
        self._offsets: dict[object, list[int]] = defaultdict(list)
        self.series_in: dict[File, set[str]] = defaultdict(set)
        self._usable_in: dict[File, set[str]] = defaultdict(set)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add(self, instances: Iterable[Instance]) -> None:
        groups = defaultdict(list)
        for one in instances:
            # Careless anonymisers reuse a series UID, and two patients must never share a stack.
            groups[one.series_uid, one.facts.study_uid, one.identity.issuer, one.identity.patient_id].append(one)
            self.series_in[folder := one.file.folder].add(one.series_uid)
            if one.frames:
                self._usable_in[folder].add(one.series_uid)
        for series, group in groups.items():
            self._offsets[series].append(self._spool.seek(0, os.SEEK_END))
            pickle.dump(group, self._spool)

    def cases(self) -> Iterator[Item | Rejected]:
        with Opener() as opener:
            for offsets in self._offsets.values():
                instances = [instance for offset in offsets for instance in self._load(offset)]
                yield from _faults(instances)
                if usable := [instance for instance in instances if instance.frames]:
                    alone = len(self._usable_in[usable[0].file.folder]) == 1
                    yield from _cases(usable, len(instances) - len(usable), opener, alone=alone)

    def _load(self, offset: int) -> list[Instance]:
        self._spool.seek(offset)
        instances: list[Instance] = pickle.load(self._spool)
        return instances


def _faults(instances: list[Instance]) -> Iterator[Rejected]:
    """One line for each reason. A localizer inside a usable series is only a flag on the case."""
    is_usable = any(instance.frames for instance in instances)
    by_reason = defaultdict(list)
    for instance in instances:
        if instance.fault and not (is_usable and isinstance(instance.fault, SkippedError)):
            by_reason[type(instance.fault), str(instance.fault)].append(instance)
    for (fault, reason), group in by_reason.items():
        yield _rejected(fault(reason), group)


def _cases(instances: list[Instance], unusable: int, opener: Opener, *, alone: bool) -> Iterator[Item | Rejected]:
    frames = [frame for instance in instances for frame in instance.frames]
    parallel = phases.largest_parallel(frames)
    distinct, twins = phases.without_copies(parallel)
    passes = phases.split(distinct)
    longest = max(map(len, passes))
    if longest < 2:
        yield _rejected(SkippedError("it has one slice position, not a stack; give the whole series"), instances)
        return
    passes = [phase for phase in passes if len(phase) > grid.MAX_STRAYS or len(phase) == longest]
    strays = unusable + len(frames) - len(parallel) + len(distinct) - sum(map(len, passes))
    first = instances[0]
    for number, phase in enumerate(passes, 1):
        try:
            points = _landmarks(instances, opener, alone=alone)
            stack = grid.without_strays(phase)
            layout = grid.lay(stack)
        except RefusedError as error:
            yield _rejected(error, instances)
            continue
        counts = Counter({"stray or damaged": strays + len(phase) - len(stack)})
        counts["duplicate"] = len(parallel) - len(distinct)
        flags = [f"{count} {sort} image{'s' * (count > 1)} left out" for sort, count in (+counts).items()]
        if len(passes) > 1:
            flags.append(f"phase {number} of {len(passes)} in its series")
        yield Item(
            source=str(_source(instances)),
            # The first phase keeps the bare UID, so that its key outlasts the arrival of a second.
            key=first.series_uid if number == 1 else f"{first.series_uid}/{number}",
            version=digest([_signature(frame) for frame in stack], points),
            size=len(stack),
            series_uid=first.series_uid,
            identity=first.identity,
            facts=first.facts,
            landmarks=points,
            load=partial(_read, stack, layout, twins, tuple(flags)),
        )


def _read(*arguments: Any) -> Volume:
    from precedent.indexer.readers.dicom.pixels import read_stack

    return read_stack(*arguments)


def _signature(frame: Frame) -> tuple[object, ...]:
    """What makes a slice the same slice, whatever its path or compression."""
    return frame.uid, frame.origin, frame.orientation, frame.spacing_mm, frame.slope, frame.intercept


def _source(instances: list[Instance]) -> File:
    return instances[0].file if len(instances) == 1 else instances[0].file.folder


def _rejected(error: RefusedError | SkippedError, instances: list[Instance]) -> Rejected:
    first = instances[0]
    return Rejected.because(
        error,
        str(_source(instances)),
        series_uid=first.series_uid,
        study_uid=first.facts.study_uid,
        identity=first.identity,
    )


def _landmarks(instances: list[Instance], opener: Opener, *, alone: bool) -> landmarks.Landmarks:
    """From `FOLDER.mrk.json` beside the folder, or else the one such file inside, if the series is alone there."""
    file = instances[0].file
    # A folder spelled "." or ".." has a name only once it is absolute.
    folder = file.folder if file.within else File(os.path.abspath(file.folder.path))  # noqa: PTH100
    points = landmarks.beside(folder, Path(folder.name).stem if is_zip(folder) else folder.name, opener)
    if points or not alone:
        return points
    with parsing("folder"):
        names = [name for name in opener.siblings(file) if not is_hidden(name)]
    stems = [name.removesuffix(landmarks.SUFFIX) for name in names if name.endswith(landmarks.SUFFIX)]
    if len(stems) != 1:
        return ()
    # A mesh or volume of the same name owns the file, and may lie in another space.
    owners = {name for name in names if name.startswith(f"{stems[0]}.")} - {stems[0] + landmarks.SUFFIX, file.name}
    return () if owners else landmarks.beside(file, stems[0], opener)
