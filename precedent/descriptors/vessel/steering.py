"""Sampling an image in a frame of reference that turns and stretches with each candidate."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from precedent.records.arrays import Floats

MOST = 32_000
"""OpenCV samples fewer than 32,767 columns at once."""


def sample(image: NDArray[Any], origins: Floats, along: Floats, across: Floats, pattern: ArrayLike) -> Floats:
    """(pattern, candidates), for a pattern of (steps along, steps across). Points and steps are (x, y)."""
    weights = np.c_[np.ones(len(np.asarray(pattern))), pattern].astype(np.float32)
    if not len(origins):
        return np.zeros((len(weights), 0), np.float32)
    x, y = weights @ np.array([origins.T, along.T, across.T], np.float32).transpose(1, 0, 2)
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def turned(vectors: Floats) -> Floats:
    """By a right angle."""
    return np.stack([-vectors[..., 1], vectors[..., 0]], axis=-1)


def dot(these: Floats, those: Floats) -> Floats:
    return np.asarray(these[..., 0] * those[..., 0] + these[..., 1] * those[..., 1])
