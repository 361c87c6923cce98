"""The little that is kept of a DICOM header: enough to sort, place and decode its slices."""

from dataclasses import dataclass

from precedent.indexer.readers.files import File
from precedent.records.errors import RefusedError, SkippedError
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Point

GENERATED_BY = "Precedent phantom"
"""The Manufacturer of a generated scan."""
SAME_PLACE_MM = 0.02
"""Above the rounding of a position, and far below the thinnest slice."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pixels:
    """Where a file's pixel data starts, and how it is encoded."""

    file: File
    offset: int
    syntax: str
    frames: int
    rows: int
    columns: int
    bits_allocated: int
    bits_stored: int
    signed: bool
    photometric: str
    samples: int
    planar: int
    padding: tuple[int, int] | None
    """The lowest and highest stored values that mean "outside the scan"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    """One slice: the whole of a classic file, or a part of an enhanced one."""

    uid: str
    pixels: Pixels
    index: int
    origin: Point
    orientation: tuple[float, ...]
    """The directions along a row and down a column."""
    spacing_mm: tuple[float, ...]
    """Between rows, and between columns."""
    depth_mm: float
    """The position along the slice's normal."""
    slope: float
    intercept: float
    acquisition: tuple[int, int, str]
    """Temporal position, acquisition number, and kernel with contrast agent."""
    time: str
    number: int
    kvp: float | None
    contrast_named: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Instance:
    """One file of a series, with its slices or the reason that it gives none."""

    file: File
    series_uid: str
    identity: Identity
    facts: Facts
    frames: tuple[Frame, ...] = ()
    fault: RefusedError | SkippedError | None = None
