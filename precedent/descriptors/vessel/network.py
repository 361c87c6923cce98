"""What a small U-Net sees in a flattened frame."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from precedent.descriptors.vessel import shipped
from precedent.descriptors.vessel.placement import SIDE
from precedent.records.arrays import Floats

COARSE = 4
_ONE_AT_A_TIME = threading.Lock()  # A net keeps its input and its working memory within itself.


@dataclass(frozen=True, eq=False)
class Maps:
    """Log odds. The first two are of each pixel; the rest are `COARSE` times coarser."""

    main: Floats
    """The branches that have a name."""
    tree: Floats
    segments: Floats
    """A map for each `Segment`. They are to be compared with each other, and only on a main branch."""
    lesion: Floats
    text: Floats
    ostium: Floats

    @classmethod
    def of(cls, flat: Floats) -> Self:
        with _ONE_AT_A_TIME:
            net = _net()
            net.setInput(flat[None, None])
            fine, coarse = (np.array(each[0]) for each in net.forward(["fine", "coarse"]))
        main, tree = fine.reshape(2, 2, 2, SIDE // 2, SIDE // 2).transpose(0, 3, 1, 4, 2).reshape(2, SIDE, SIDE)
        return cls(main, tree, coarse[:-3], *coarse[-3:])

    @property
    def origin(self) -> Floats:
        """The (x, y) where the artery leaves the aorta, or is likeliest to."""
        peak = np.unravel_index(self.ostium.argmax(), self.ostium.shape)
        return (np.array(peak[::-1]) + 0.5) * COARSE - 0.5


@cache
def _net() -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(shipped.NETWORK, np.uint8))
