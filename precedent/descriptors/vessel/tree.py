"""The coronary tree as a graph of points on the working grid. This is what a case keeps of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from precedent.descriptors.vessel.segments import Segment
from precedent.records.arrays import Floats, Ints, Mask, unit
from precedent.records.findings import Anatomy

STEP = 1.5
"""Pixels between a vessel's points."""
_LEAST_MAIN, _STRETCH = 12, 80  # In points.


@dataclass(frozen=True, eq=False)
class Lines:
    points: Floats
    """(x, y), one vessel after another, each from its start to its tip. The first vessel starts at the ostium."""
    starts: Ints
    """Each vessel's first point."""
    junctions: Ints
    """The point of its parent that each vessel leaves from, or -1."""

    @staticmethod
    def of(lines: Sequence[Floats], parents: Sequence[int]) -> "Lines":
        starts = np.cumsum([0, *map(len, lines)])[:-1]
        junctions = [
            -1 if parent < 0 else starts[parent] + np.hypot(*(lines[parent] - line[0]).T).argmin()
            for line, parent in zip(lines, parents, strict=True)
        ]
        return Lines(np.concatenate([np.zeros((0, 2)), *lines]).astype(np.float32), starts, np.array(junctions, int))

    @cached_property
    def vessels(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise([*self.starts.tolist(), len(self.points)])]

    @cached_property
    def vessel_of(self) -> Ints:
        return np.repeat(np.arange(len(self.starts)), np.diff([*self.starts, len(self.points)]))

    @cached_property
    def tangents(self) -> Floats:
        return unit(np.concatenate([np.gradient(self.points[each], axis=0) for each in self.vessels]))

    def tortuosity(self, span: slice | Ints) -> float:
        """A stretch's length over the straight distance between its ends."""
        points = self.points[span]
        return float(np.hypot(*np.diff(points, axis=0).T).sum() / max(np.hypot(*(points[-1] - points[0])), STEP))

    def upstream(self, point: int) -> list[int]:
        """The points from one back to the root of its piece."""
        path: list[int] = []
        while point >= 0:
            vessel = self.vessel_of[point]
            path += range(point, self.starts[vessel] - 1, -1)
            point = int(self.junctions[vessel])
        return path


@dataclass(frozen=True, eq=False)
class Tree(Lines):
    diameters: Floats
    segments: Ints
    """A `Segment`, or -1 on a finer branch."""
    is_clear: Mask
    """No other vessel lies across the point, so its diameter was measured and not inferred."""

    @property
    def is_main(self) -> Mask:
        return self.segments >= 0

    @property
    def is_right(self) -> bool:
        return Segment(int(self.segments.max())).is_right

    @cached_property
    def main_stretches(self) -> list[slice]:
        """Of each vessel that has one, the part from its start to the last point with a name."""
        named = [(each, np.flatnonzero(self.is_main[each])) for each in self.vessels]
        return [slice(each.start, each.start + int(own[-1]) + 1) for each, own in named if len(own) > _LEAST_MAIN]

    @property
    def main_tortuosity(self) -> float:
        """The mean over stretches of about 3 cm: over a whole vessel, the heart's own curve would outweigh it."""
        parts = [
            part
            for each in self.main_stretches
            for part in np.array_split(np.arange(each.start, each.stop), 1 + (each.stop - each.start) // _STRETCH)
        ]
        return float(np.average([self.tortuosity(each) for each in parts], weights=[len(each) for each in parts]))

    @property
    def proximal_diameter(self) -> float:
        return float(np.median(self.diameters[self.vessels[0]][5:30]))

    def to_arrays(self) -> Anatomy:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_arrays(cls, anatomy: Anatomy) -> Self:
        return cls(*(anatomy[each.name] for each in fields(cls)))


@dataclass(frozen=True)
class Narrowing:
    """By the numbers of the tree's points. Diameters are in the grid's pixels."""

    start: int
    point: int
    stop: int
    minimal: float
    reference: float
    """What the diameter would be, by a straight line between the healthy stretches on either side."""

    @property
    def percent(self) -> float:
        return 100 * (1 - self.minimal / self.reference)

    @property
    def length(self) -> float:
        return (self.stop - self.start) * STEP
