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
        fine, coarse = _run(flat)
        main, tree = fine.reshape(2, 2, 2, SIDE // 2, SIDE // 2).transpose(0, 3, 1, 4, 2).reshape(2, SIDE, SIDE)
        return cls(main, tree, coarse[:-3], *coarse[-3:])

    @property
    def origin(self) -> Floats:
        """The (x, y) where the artery leaves the aorta, or is likeliest to."""
        peak = np.unravel_index(self.ostium.argmax(), self.ostium.shape)
        return (np.array(peak[::-1]) + 0.5) * COARSE - 0.5


def large_text(flat: Floats) -> Floats:
    """Log odds on the coarse grid, of lettering that is too large to be known for it until the frame is halved."""
    _, coarse = _run(np.asarray(cv2.resize(flat, (SIDE // 2,) * 2, interpolation=cv2.INTER_AREA)))
    return np.asarray(cv2.resize(coarse[-2], (SIDE // COARSE,) * 2))


def _run(flat: Floats) -> list[Floats]:
    with _ONE_AT_A_TIME:
        net = _net(len(flat))
        net.setInput(flat[None, None])
        return [np.array(each[0]) for each in net.forward(["fine", "coarse"])]


@cache
def _net(side: int) -> cv2.dnn.Net:
    """One for each size, as a net lays out its memory afresh when that changes."""
    return cv2.dnn.readNetFromONNX(np.fromfile(shipped.NETWORK, np.uint8))
