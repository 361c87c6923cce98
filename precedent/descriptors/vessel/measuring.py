"""From a segmented frame to its measured tree."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from precedent.descriptors.vessel import widths
from precedent.descriptors.vessel.centrelines import centrelines
from precedent.descriptors.vessel.frame import Frame, at
from precedent.descriptors.vessel.segmentation import Segmented
from precedent.descriptors.vessel.segments import Segment
from precedent.descriptors.vessel.tree import Tree
from precedent.records.arrays import Floats

_STEADY = 15  # Points. A name holds for at least about this many.
_IS_RIGHT = np.array([each.is_right for each in Segment])


def measure(frame: Frame, segmented: Segmented) -> Tree | None:
    """None if the mask is all blobs."""
    lines, radii = centrelines(segmented.tree, segmented.main, segmented.maps.origin)
    if not lines.vessels:
        return None
    diameters, is_clear = widths.measure(frame.grey, lines, radii, segmented.segments)

    def steady(values: Floats) -> Floats:
        return np.hstack([uniform_filter1d(values[..., each], _STEADY, mode="nearest") for each in lines.vessels])

    is_main = steady(at(segmented.main, lines.points).astype(float)) > 0.5
    for vessel in lines.vessels:  # What lies between two stretches of a main branch is main, however narrow.
        is_main[vessel] = np.maximum.accumulate(is_main[vessel]) & np.maximum.accumulate(is_main[vessel][::-1])[::-1]
    names = steady(softmax(at(segmented.maps.segments, lines.points), axis=0))
    # One injection fills one artery.
    is_right = np.average(names[_IS_RIGHT].sum(axis=0), weights=is_main * diameters + 1e-6) > 0.5
    segments = np.where(is_main, (names * (is_right == _IS_RIGHT)[:, None]).argmax(axis=0), -1)
    return Tree(lines.points, lines.starts, lines.junctions, diameters, segments.astype(np.int8), is_clear)
