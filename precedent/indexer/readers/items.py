"""What a search of files finds: scans that can be read, and those that cannot."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from precedent.indexer.readers.landmarks import Landmarks
from precedent.records.errors import MachineError, RefusedError, SkippedError
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Scan


@dataclass(frozen=True, kw_only=True)
class Item:
    """One case, known by its headers alone. It holds no pixels, so it is cheap to send to a worker."""

    source: str
    """The file, or the series' folder, as the user spelled the path."""
    key: str
    """The same after the scan is moved or renamed, or its series grows."""
    version: str
    """Changes with the slices and with the landmarks."""
    load: Callable[[], Scan] = field(repr=False, compare=False)
    landmarks: Landmarks = ()
    name: str | None = None
    """The file's name, for a scan that came without a DICOM header."""
    size: int = 1
    """The number of slices used from a series; 1 for any other file."""
    series_uid: str | None = None
    identity: Identity | None = None
    facts: Facts = field(default_factory=Facts)

    def read(self) -> Scan:
        """Read the pixels or triangles, or raise `RefusedError`."""
        return replace(self.load(), landmarks=dict(self.landmarks))


@dataclass(frozen=True, kw_only=True)
class Rejected:
    """An input whose fate is settled without its pixels. Only `source` may hold a path."""

    source: str
    status: Literal["skipped", "refused"]
    reason: str
    name: str | None = None
    series_uid: str | None = None
    study_uid: str | None = None
    identity: Identity | None = None
    may_pass: bool = False
    """Another try may go better."""

    @classmethod
    def because(cls, error: RefusedError | SkippedError, source: str, **known: Any) -> Self:
        skipped, may_pass = isinstance(error, SkippedError), isinstance(error, MachineError)
        status: Literal["skipped", "refused"] = "skipped" if skipped else "refused"
        return cls(source=source, status=status, reason=str(error), may_pass=may_pass, **known)


def digest(*parts: object) -> str:
    """A version for plain values, the same in every process."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()
