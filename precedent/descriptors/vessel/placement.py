"""The square grid where all the work is done."""

from dataclasses import dataclass

import numpy as np

from precedent.records.arrays import Floats

SIDE = 512


@dataclass(frozen=True)
class Placement:
    """Where the grid lies on the input's pixels."""

    shape: tuple[int, int]
    """The input's rows and columns."""
    corner: tuple[int, int]
    """The (x, y) of the input that the grid starts at."""
    scale: float
    """Grid pixels to one of the input's."""

    def to_input(self, points: Floats) -> Floats:
        return np.asarray((points + 0.5) / self.scale - 0.5 + self.corner)

    def to_grid(self, points: Floats) -> Floats:
        return np.asarray((points - self.corner + 0.5) * self.scale - 0.5)
