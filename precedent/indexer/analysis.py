"""Reading and analysing scans, which needs no archive."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from precedent import descriptors
from precedent.indexer.readers import Item, Rejected, find
from precedent.indexer.readers.finder import Batch, Map
from precedent.indexer.readers.formats import Found
from precedent.indexer.workers import Workers
from precedent.records.errors import MachineError, RefusedError, SkippedError, UsageError
from precedent.records.findings import Anatomy, Findings
from precedent.store.arrays import Packed, pack

_WORTH_WORKERS = 4  # Fewer scans are done before other processes have started.


@dataclass(frozen=True)
class Analysed:
    item: Item
    findings: Findings


def analyse(item: Item, kind: str | None, *, masks: bool = False) -> Analysed | Rejected:
    """Never raises: whatever goes wrong is this scan's trouble alone."""
    try:
        findings = descriptors.analyse(item.read(), kind)
        return Analysed(item, findings if masks else replace(findings, segmentation=None))
    except (RefusedError, SkippedError) as error:
        return rejected(item, error)
    except Exception as error:
        # Only the error's type is told, since its text might quote a header.
        return rejected(item, RefusedError(f"its analysis failed ({type(error).__name__}); please report this"))


def analyse_to_keep(item: Item, kind: str | None) -> Analysed | Rejected:
    """With its anatomy packed, which would otherwise fall to the one process that writes."""
    done = analyse(item, kind)
    if isinstance(done, Rejected):
        return done
    return Analysed(item, replace(done.findings, anatomy=Packed(pack(done.findings.anatomy))))


def examining(workers: Workers) -> Map:
    """For `find`. If a batch of files loses its worker, each is tried alone, so that only the culprit is refused."""

    def run(task: Callable[[Batch], list[Found]], batches: list[Batch]) -> Iterator[list[Found]]:
        for batch, future in workers.ahead((each, workers.submit(task, each)) for each in batches):
            try:
                yield workers.result(future)
            except MachineError as error:
                if len(batch) > 1:
                    yield from run(task, [[each] for each in batch])
                else:
                    yield [Rejected.because(error, str(batch[0][0]))]

    return run


def collect(workers: Workers, item: Item, future: "Future[Analysed | Rejected]") -> Analysed | Rejected:
    try:
        return workers.result(future)
    except RefusedError as error:
        return rejected(item, error)


def rejected(item: Item, error: RefusedError | SkippedError) -> Rejected:
    return Rejected.because(
        error,
        item.source,
        name=item.name,
        series_uid=item.series_uid,
        study_uid=item.facts.study_uid,
        identity=item.identity,
    )


def analyse_all(paths: Sequence[Path], kind: str | None, *, masks: bool = False) -> Iterator[Analysed | Rejected]:
    """Every scan under some paths, in order."""
    if kind:
        descriptors.kind_named(kind)
    found = find(paths)
    first = list(islice(found, _WORTH_WORKERS))
    if not first:
        raise RefusedError(f"no scan was found in {', '.join(map(str, paths))}")
    one = partial(analyse, kind=kind, masks=masks)
    if len(first) < _WORTH_WORKERS:
        yield from (one(each) if isinstance(each, Item) else each for each in first)
        return
    with Workers() as workers:
        started = (
            (each, workers.submit(one, each)) if isinstance(each, Item) else each for each in chain(first, found)
        )
        yield from (
            each if isinstance(each, Rejected) else collect(workers, *each)
            for each in workers.ahead(started, is_task=lambda each: not isinstance(each, Rejected))
        )


def anatomy_of(path: Path) -> tuple[str, Anatomy]:
    """With its kind, of the one scan at a path."""
    found = list(analyse_all([path], None))
    scans = [each.findings for each in found if isinstance(each, Analysed)]
    if len(scans) > 1:
        raise UsageError(f"{path} holds {len(scans)} scans; name one")
    if not scans:
        raise RefusedError("; ".join(f"{each.source}: {each.reason}" for each in found if isinstance(each, Rejected)))
    return scans[0].kind, scans[0].anatomy
