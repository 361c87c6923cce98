"""What is read from a tree of vessels. Places and `_px` sizes are in the pixels of the scan."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

Pixel = tuple[float, float]
"""Column and row, from 0 at the top left."""


@dataclass(frozen=True, kw_only=True)
class Lesion:
    """Where a vessel is narrowest. Its millimetres are None unless the scan is calibrated."""

    x: float
    y: float
    stenosis_pct: float
    site: str
    minimal_diameter_px: float
    reference_diameter_px: float
    length_px: float
    minimal_diameter_mm: float | None
    reference_diameter_mm: float | None
    length_mm: float | None
    overlapped: bool
    """Another vessel lies over it or leaves it, so its figures are less sure."""

    @property
    def sizes(self) -> str:
        """In words."""
        if self.length_mm is None:
            return (
                f"{self.minimal_diameter_px:.1f} of {self.reference_diameter_px:.1f} px, {self.length_px:.0f} px long"
            )
        return f"{self.minimal_diameter_mm:.1f} of {self.reference_diameter_mm:.1f} mm, {self.length_mm:.0f} mm long"


@dataclass(frozen=True, kw_only=True)
class Trace:
    """The way along the tree from one point to another, with the diameter at each step."""

    unit: str
    """Of distances and diameters: `mm` if the scan is calibrated, else `px`."""
    points: Sequence[Pixel]
    distances: Sequence[float]
    diameters: Sequence[float]
    tortuosity: float
    """Its length over the straight distance between its ends."""
    lesions: Sequence[Lesion]

    def to_json(self) -> dict[str, object]:
        return asdict(self)
