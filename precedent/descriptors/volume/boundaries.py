"""For each voxel, the two materials that it lies between: L down its gradient, and H up it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from precedent.records.arrays import Floats, Ints, Mask

LEAST_CONTRAST_HU = 70
_NOISE_HU, _SMOOTHING = (
    (12, 40),
    (0.6, 1.1),
)  # The usual difference between neighbours, and the voxels that it calls for.
_FLAT_HU = 12  # A step that gains less has reached its material.
_DOUBLINGS = 3  # So a path is at most eight voxels.


@dataclass(frozen=True, eq=False)
class Boundaries:
    hu: Floats
    gradient: Floats
    """Its three components come first."""
    low: Floats
    high: Floats
    is_edge: Mask
    """The steepest voxel of its path, which votes for it."""

    @classmethod
    def of(cls, raw: Floats, is_real: Mask) -> Self:
        is_soft = (is_real & (np.abs(raw) < 200))[1:]
        noise = float(np.mean(np.abs(np.diff(raw, axis=0)[is_soft]).clip(0, 100))) if is_soft.any() else 0
        hu = ndimage.gaussian_filter(raw, np.interp(noise, _NOISE_HU, _SMOOTHING))
        gradient = np.array(np.gradient(hu))
        steepness = np.sqrt(np.square(gradient).sum(axis=0)).ravel()
        # To the one of its 26 neighbours that lies most nearly up the gradient.
        steps = np.rint(gradient / (np.abs(gradient).max(axis=0) + 1e-6)).astype(np.int32)
        stride, own = np.tensordot(np.array(hu.strides) // hu.itemsize, steps, 1).ravel(), np.arange(hu.size)
        down, up = ((own + side * stride).clip(0, hu.size - 1) for side in (-1, 1))
        # Where the slope eases and then steepens again, one boundary has ended and the next begun.
        is_shelf = (steepness < steepness[down]) & (steepness < steepness[up])

        def end(step: Ints, sign: int) -> Floats:
            step = np.where((sign * (hu.ravel()[step] - hu.ravel()) > _FLAT_HU) & ~is_shelf, step, own)
            for _ in range(_DOUBLINGS):
                step = step[step]
            return hu.ravel()[step].reshape(hu.shape)

        low, high = end(down, -1), end(up, 1)
        is_steepest = ((steepness >= steepness[down]) & (steepness >= steepness[up])).reshape(hu.shape)
        return cls(
            hu, gradient, low, high, is_steepest & ndimage.binary_erosion(is_real) & (high - low > LEAST_CONTRAST_HU)
        )
