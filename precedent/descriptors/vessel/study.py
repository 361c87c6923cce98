"""All that a vessel case keeps, and its translation into the scan's pixels and millimetres."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from precedent.descriptors.vessel.placement import SIDE, Placement
from precedent.descriptors.vessel.segments import Segment
from precedent.descriptors.vessel.tree import Narrowing, Tree
from precedent.records.findings import Anatomy
from precedent.records.lumen import Lesion

SIDE_BRANCH = "side branch"


@dataclass(frozen=True, eq=False)
class Study:
    tree: Tree
    narrowings: Sequence[Narrowing]
    """Those judged to be lesions, the tightest first."""
    placement: Placement
    mm_per_pixel: float | None
    """On the working grid."""

    def to_arrays(self) -> Anatomy:
        return {
            **self.tree.to_arrays(),
            "narrowings": np.array([astuple(each) for each in self.narrowings], float).reshape(-1, 5),
            "placement": np.array([*self.placement.shape, *self.placement.corner, self.placement.scale]),
            "mm_per_pixel": np.array(self.mm_per_pixel or 0.0),
        }

    @classmethod
    def from_arrays(cls, anatomy: Anatomy) -> Self:
        rows, columns, x, y, scale = anatomy["placement"].tolist()
        return cls(
            Tree.from_arrays(anatomy),
            [Narrowing(int(a), int(b), int(c), *sizes) for a, b, c, *sizes in anatomy["narrowings"].tolist()],
            Placement((int(rows), int(columns)), (int(x), int(y)), scale),
            float(anatomy["mm_per_pixel"]) or None,
        )

    @property
    def unit(self) -> str:
        return "mm" if self.mm_per_pixel else "px"

    @property
    def per_pixel(self) -> float:
        """How many of its `unit` there are in a pixel of the grid."""
        return self.mm_per_pixel or 1 / self.placement.scale

    def lesion(self, narrowing: Narrowing) -> Lesion:
        x, y = self.placement.to_input(self.tree.points[narrowing.point]).tolist()
        sizes = (narrowing.minimal, narrowing.reference, narrowing.length)
        px = [round(each / self.placement.scale, 1) for each in sizes]
        mm = [self.mm_per_pixel and round(each * self.mm_per_pixel, 2) for each in sizes]
        return Lesion(
            x=round(x, 1),
            y=round(y, 1),
            stenosis_pct=round(narrowing.percent, 1),
            site=self.site(narrowing.point),
            minimal_diameter_px=px[0],
            reference_diameter_px=px[1],
            length_px=px[2],
            minimal_diameter_mm=mm[0],
            reference_diameter_mm=mm[1],
            length_mm=mm[2],
            overlapped=not self.tree.is_clear[narrowing.point],
        )

    def guide(self) -> dict[str, object]:
        """For tracing on a rendering: where it lies on the scan, and the two ends of each named vessel.

        That of the tightest lesion comes first.
        """
        tree, corner = self.tree, self.placement.to_input(np.full(2, -0.5))
        stretches = sorted(
            tree.main_stretches,
            key=lambda each: not any(each.start <= own.point < each.stop for own in self.narrowings[:1]),
        )
        ends: dict[str, list[int]] = {}
        for each in stretches:
            ends.setdefault(self.site(each.stop - 1), tree.upstream(each.stop - 1))
        return {
            "box": [*corner.tolist(), *[SIDE / self.placement.scale] * 2],
            "vessels": [
                {"name": name, "ends": self.placement.to_input(tree.points[[path[-1], path[0]]]).round(1).tolist()}
                for name, path in ends.items()
            ],
        }

    def site(self, point: int) -> str:
        segment = int(self.tree.segments[point])
        return Segment(segment).words if segment >= 0 else SIDE_BRANCH
