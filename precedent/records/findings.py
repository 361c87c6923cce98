"""What a kind makes of one scan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from precedent.records.arrays import Floats
from precedent.records.errors import UsageError

Anatomy = Mapping[str, NDArray[Any]]
"""Named arrays, enough to compute every descriptor again without the source images."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Labels on the scan's own grid. They are drawn only when asked for, and never stored."""

    affine: Floats | None
    """None for a frame, which has no place in the patient."""
    labels: Callable[[], NDArray[np.uint8]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    kind: str
    measurements: Mapping[str, float]
    """Each name ends in its unit, unless the value is a ratio."""
    traits: Mapping[str, str]
    """Findings that are words, such as whether a surface is bone or skin."""
    flags: tuple[str, ...]
    quality: float
    """Orders the reconstructions of one study: the highest stands for it in results."""
    renderings: Mapping[str, bytes]
    """PNG images by role."""
    anatomy: Anatomy
    segmentation: Segmentation | None = None


@dataclass(frozen=True, kw_only=True)
class Correction:
    """What a user says of a case's parts, by their present names."""

    rename: Mapping[str, str] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    fractured: Sequence[str] = ()
    not_fractured: Sequence[str] = ()
    reset: bool = False
    """Forget the earlier corrections."""

    def __post_init__(self) -> None:
        if not self.words:
            raise UsageError("say what to correct: a level's name, its use or its fracture; or reset")

    @property
    def words(self) -> str:
        verdicts = {"excluded": self.exclude, "used": self.include, "fractured": self.fractured}
        verdicts["not fractured"] = self.not_fractured
        return ", ".join(
            [
                *["earlier corrections undone"] * self.reset,
                *(f"{old} is {new}" for old, new in self.rename.items()),
                *(f"{name} {verdict}" for verdict, names in verdicts.items() for name in names),
            ]
        )


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    column: str
    pairs: int
    line: Mapping[str, float] | None
    """None if the pairs do not support one; `note` then says why."""
    note: str
    agreement: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    plot: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Norm:
    """A published reference value for one measurement, at the patient's age."""

    mean: float
    sd: float | None
    source: str
