"""Level 1: the pixels of steep gradient that are a vessel's border, judged by Haar features."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.steering import MOST, sample, turned
from precedent.records.arrays import Floats, Mask, unit

_LEAST_SLOPE = 0.05  # Of the flattened frame, in each pixel.
_LEAST_CHANCE = 0.08
_FIXED_POINT = 256  # Canny takes whole numbers.
_BOXES = {
    3: [(0, step) for step in (2, -2, 5, -5, -8)] + [(side, step) for side in (5, -5) for step in (2, -2)],
    5: [(0, step) for step in (4, -4, 9, -11, -16)] + [(side, step) for side in (10, -10) for step in (4, -3)],
    9: [(0, step) for step in (7, -6, 15, -22, -30)] + [(side, step) for side in (17, -17) for step in (7, -6)],
}
"""By a box's side, its places (along the border, outwards). Every size has its places in the same roles."""


@dataclass(frozen=True, eq=False)
class Edges:
    points: Floats
    normals: Floats
    """Towards the light, and so out of the vessel."""
    chances: Floats

    @classmethod
    def propose(cls, smooth: Floats, where: Mask) -> Self:
        dx, dy = (cv2.Sobel(smooth, cv2.CV_32F, *order, scale=_FIXED_POINT / 8) for order in ((1, 0), (0, 1)))
        least = _LEAST_SLOPE * _FIXED_POINT
        crests = cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), least, 2 * least, L2gradient=True)
        pixels = np.flatnonzero((crests > 0) & where)
        gradients = np.stack([dx.ravel()[pixels], dy.ravel()[pixels]], axis=1, dtype=np.float32)
        steepest = np.argsort(-np.hypot(*gradients.T))[:MOST] if len(pixels) > MOST else np.s_[:]
        points = np.stack(np.divmod(pixels[steepest], SIDE)[::-1], axis=1).astype(np.float32)
        return cls(points, unit(gradients[steepest]), np.ones(len(points), np.float32))

    def features(self, flat: Floats) -> Floats:
        """Differences of two or three boxes' means, the boxes being placed by the gradient."""
        features = []
        for side, pattern in _BOXES.items():
            boxes = sample(cv2.blur(flat, (side, side)), self.points, turned(self.normals), self.normals, pattern)
            outside, inside, beyond, deeper, deepest = boxes[:5]
            ahead, behind = boxes[5] - boxes[6], boxes[7] - boxes[8]
            features += [outside - inside, beyond - outside, deeper - inside, deepest - inside, inside]
            features += [ahead + behind, np.minimum(ahead, behind), np.minimum(outside, deeper) - inside]
        return np.array(features)

    def likely(self, chances: Floats) -> Self:
        kept = chances > _LEAST_CHANCE
        return type(self)(self.points[kept], self.normals[kept], chances[kept])

    def map(self) -> Floats:
        """The chance of a border at or beside each pixel."""
        chances = np.zeros((SIDE, SIDE), np.float32)
        x, y = self.points.astype(int).T
        chances[y, x] = self.chances
        return np.asarray(cv2.dilate(chances, np.ones((3, 3), np.uint8)))
