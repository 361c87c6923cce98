"""Tracing a vessel for a user."""

from pathlib import Path

from precedent.descriptors import kind_named
from precedent.records.errors import UsageError
from precedent.records.findings import Anatomy
from precedent.records.lumen import Pixel, Trace
from precedent.store import pictures


def trace(kind: str, anatomy: Anatomy, start: Pixel, end: Pixel, out: Path | None) -> Trace:
    if (tracer := kind_named(kind).tracer) is None:
        raise UsageError(f"a {kind} case has no vessels to trace")
    found = tracer.trace(anatomy, start, end)
    if out:
        pictures.write(tracer.draw(anatomy, found), pictures.named_png(out))
    return found
