"""An X-ray picture is grey, even where it was saved in colour."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from precedent.records.errors import SkippedError

_MOST_HUE = 0.04
"""Of the range. A tint is the same all over, and coloured lettering covers too little to count."""


def to_grey(frames: NDArray[Any]) -> NDArray[Any]:
    """From (frame, row, column, sample)."""
    if frames.shape[-1] == 1:
        return frames[..., 0]
    some = frames[0, ::4, ::4].reshape(-1, 3).astype(float)
    hues = np.diff(some)
    if np.percentile(np.abs(hues - np.median(hues, axis=0)).max(axis=1), 70) > _MOST_HUE * np.ptp(some):
        raise SkippedError("it is a picture in colour, not an X-ray")
    grey: NDArray[Any] = (frames.sum(axis=-1, dtype=np.int32) // 3).astype(frames.dtype)
    return grey
