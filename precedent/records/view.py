"""How a volume is to be drawn."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from precedent.records.errors import UsageError

Polygon = Sequence[Sequence[float]]
Zone = Literal["all", "spine", "vessels", "organs"]

MOST_TISSUES, MOST_CORNERS = 12, 32
SIZES = (100, 1600)


@dataclass(frozen=True, kw_only=True)
class Tissue:
    """A boundary between two materials."""

    name: str = ""
    low_hu: int = 0
    high_hu: int = 0
    colour: str
    opacity: float
    shown: bool = True
    polygon: Polygon
    """Its corners on the LH histogram, as (L, H) from 0 to 1."""
    zone: Zone = "all"
    """The part of a scan with contrast in which it is looked for."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "polygon", tuple((float(low), float(high)) for low, high in self.polygon))
        if self.zone not in get_args(Zone):
            raise UsageError(f"a tissue's zone is one of {', '.join(get_args(Zone))}")
        is_within = all(0 <= each <= 1 for corner in (*self.polygon, [self.opacity]) for each in corner)
        if not (is_within and 3 <= len(self.polygon) <= MOST_CORNERS and re.fullmatch("#[0-9a-fA-F]{6}", self.colour)):
            raise UsageError(
                f"a tissue has a colour like #cf4a3c, and an opacity and 3 to {MOST_CORNERS} corners from 0 to 1"
            )


@dataclass(frozen=True, kw_only=True)
class View:
    turn: float = 35
    """In degrees, from the front towards the patient's left."""
    tilt: float = 15
    """In degrees upwards."""
    size: int = 560
    tissues: Sequence[Tissue] | None = None
    """None is those that are found automatically."""

    def __post_init__(self) -> None:
        if not (math.isfinite(self.turn + self.tilt) and SIZES[0] <= self.size <= SIZES[1]):
            raise UsageError(f"angles are numbers of degrees, and the size is from {SIZES[0]} to {SIZES[1]:,} pixels")
        if len(self.tissues or ()) > MOST_TISSUES:
            raise UsageError(f"there may be {MOST_TISSUES} tissues")
