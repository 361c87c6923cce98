"""The shadow of a round tube, in pixels."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from precedent.records.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Shadow:
    where: tuple[Ints, Ints]
    """The rows and columns that it falls on."""
    nearest: Ints
    """For each, the closest point of the centreline."""
    depth: Floats
    """The ray's path through the tube, averaged over the pixel so that a tube under a pixel wide keeps its area."""
    inside: Mask

    @classmethod
    def of(cls, points: Floats, diameters: Floats, side: int) -> Self:
        """Points are (x, y), under a pixel apart."""
        near = np.zeros((side, side), np.uint8)
        cv2.polylines(near, [points.round().astype(np.int32)], False, 1, int(diameters.max()) + 4)
        rows, columns = np.nonzero(near)
        away, nearest = map(np.asarray, KDTree(points).query(np.c_[columns, rows]))
        radius = diameters[nearest] / 2

        def area_up_to(offset: Floats) -> Floats:
            sine = np.clip(offset / radius, -1, 1)
            return np.asarray(radius**2 * (np.arcsin(sine) + sine * np.sqrt(1 - sine**2)))

        depth = area_up_to(away + 0.5) - area_up_to(away - 0.5)
        return cls((rows, columns), nearest, depth, away <= np.maximum(radius, 0.7))
