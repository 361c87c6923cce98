"""Tracing a vessel for a user."""

from pathlib import Path

from precedent.descriptors import kind_named
from precedent.indexer.analysis import Analysed, analyse_all
from precedent.indexer.readers import Rejected
from precedent.records.errors import RefusedError, UsageError
from precedent.records.findings import Anatomy
from precedent.records.lumen import Pixel, Trace
from precedent.store import pictures


def of_scan(path: Path, start: Pixel, end: Pixel, out: Path | None) -> Trace:
    found = list(analyse_all([path], None))
    scans = [each.findings for each in found if isinstance(each, Analysed)]
    if len(scans) > 1:
        raise UsageError(f"{path} holds {len(scans)} scans; name one")
    if not scans:
        raise RefusedError("; ".join(f"{each.source}: {each.reason}" for each in found if isinstance(each, Rejected)))
    return of_anatomy(scans[0].kind, scans[0].anatomy, start, end, out)


def of_anatomy(kind: str, anatomy: Anatomy, start: Pixel, end: Pixel, out: Path | None) -> Trace:
    if (tracer := kind_named(kind).tracer) is None:
        raise UsageError(f"a {kind} case has no vessels to trace")
    trace = tracer.trace(anatomy, start, end)
    if out:
        pictures.write(tracer.draw(anatomy, trace), pictures.named_png(out))
    return trace
