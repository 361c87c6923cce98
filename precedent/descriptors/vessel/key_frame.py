"""The frame of a run in which contrast fills the most of the tree."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from precedent.descriptors.vessel.frame import Frame, field_of_view, flatten
from precedent.descriptors.vessel.network import Maps

_SIDE, _WIDEST = 256, 13
_FINALISTS = 6
_HALF_WAY = 0.4  # A finalist has at least this much of the run's rise in dark lines.


def best_filled(frames: NDArray[Any]) -> int:
    """A cheap count of dark lines picks some frames from across the injection, and the network chooses among them."""
    if len(frames) == 1:
        return 0
    lines = _dark_lines(frames)
    filled = np.flatnonzero(lines >= lines.min() + _HALF_WAY * np.ptp(lines))
    finalists = [int(part[lines[part].argmax()]) for part in np.array_split(filled, min(_FINALISTS, len(filled)))]
    return max(finalists, key=lambda index: _tree_area(Frame.of(frames[index])))


def _dark_lines(frames: NDArray[Any]) -> NDArray[np.float64]:
    """How many places are well darker than their surroundings. Ribs and wires add the same to every frame."""
    small = np.array(
        [cv2.resize(each.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for each in frames]
    )
    field = cv2.erode(field_of_view(small[len(small) // 2]).astype(np.uint8), np.ones((_WIDEST,) * 2, np.uint8)) > 0
    square = np.ones((_WIDEST,) * 2, np.uint8)
    depths = np.array([cv2.morphologyEx(cv2.blur(each, (2, 2)), cv2.MORPH_BLACKHAT, square)[field] for each in small])
    # The first frames may be brighter, darker or blank while the exposure settles.
    noise = np.median(depths[:, ::7], axis=1, keepdims=True) + 0.004 * np.ptp(small, axis=(1, 2))[:, None] + 1e-6
    return np.asarray((depths / noise - 2.5).clip(0, 1).sum(axis=1), float)


def _tree_area(frame: Frame) -> float:
    return float(expit(Maps.of(flatten(frame.grey, frame.field)).tree[::2, ::2]).sum())
