"""The LH histogram, and its clusters by mean shift."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from precedent.descriptors import drawing
from precedent.descriptors.volume.boundaries import Boundaries
from precedent.records.arrays import Floats, Ints

BINS = 160
TICKS_HU = (-1000, -300, -100, 0, 100, 300, 1000)
_RANGE_HU, _LINEAR_HU = (-1200, 2400), 150
_BANDWIDTH, _SHIFTS = 4.5, 60  # In bins, and at most.
_LEAST_SHARE, _MOST_CLUSTERS = 0.02, 8
_HELD, _CORNERS = 0.97, 7


@dataclass(frozen=True, eq=False)
class Cluster:
    low_hu: float
    high_hu: float
    polygon: Floats
    """Its corners on the histogram."""


def place(hu: Floats | float) -> Floats:
    """From 0 to 1 along an axis. Bone spreads far more than soft tissue, so the scale shrinks away from water."""
    first, last = np.arcsinh(np.array(_RANGE_HU, np.float32) / _LINEAR_HU)
    return np.asarray(((np.arcsinh(hu / np.float32(_LINEAR_HU)) - first) / (last - first)).clip(0, 0.9999))


def bins(boundaries: Boundaries) -> Ints:
    """Of each voxel, in a grid with a row for each H and a column for each L."""
    low, high = ((BINS * place(each)).astype(np.int32) for each in (boundaries.low, boundaries.high))
    return np.asarray(high * BINS + low)


def counted(edges: Ints, votes: Floats | None = None) -> Floats:
    return np.bincount(edges, votes, minlength=BINS**2).reshape(BINS, BINS).astype(float)


def clusters(edges: Ints, low: Floats, high: Floats) -> list[Cluster]:
    """Of the edge voxels, given by bin, L and H. The densest material comes first."""
    if not len(edges):
        return []
    counts = counted(edges)
    # Faint boundaries are so many that strong ones, left at one vote each, would be no more than their tail.
    votes = np.square(place(high) - place(low)) * (high - low).clip(0, 500)
    modes, smooth = _modes(counted(edges, votes)), ndimage.gaussian_filter(counts, 1.5)
    sizes, found = np.bincount(modes[edges]), []
    for mode in np.argsort(-sizes, kind="stable")[:_MOST_CLUSTERS]:
        if sizes[mode] >= max(_LEAST_SHARE * len(edges), 1):
            own = modes[edges] == mode
            density = smooth.ravel()[edges[own]]
            core = np.unique(edges[own][density >= np.quantile(density, 1 - _HELD)])
            found.append(Cluster(float(np.median(low[own])), float(np.median(high[own])), _bounding(core)))
    return sorted(found, key=lambda each: -each.high_hu)


def picture(counts: Floats) -> bytes:
    darkness = np.log1p(counts[::-1]) / np.log1p(max(counts.max(), 1))
    return drawing.png(Image.fromarray((255 - 235 * darkness).astype(np.uint8)))


def _modes(counts: Floats) -> Ints:
    """Every bin's mode. With a Gaussian kernel, the mean around each bin is a ratio of two blurs."""
    grid = np.indices(counts.shape)
    weight, *moments = (ndimage.gaussian_filter(counts * each, _BANDWIDTH, mode="constant") for each in (1, *grid))
    shifts = np.where(weight > 0, np.array(moments) / np.maximum(weight, 1e-300) - grid, 0)
    occupied = np.nonzero(counts)
    points = np.array(occupied, float)
    for _ in range(_SHIFTS):
        points += [ndimage.map_coordinates(each, points, order=1) for each in shifts]
    ends, reached, modes = tuple(np.rint(points).astype(int)), np.zeros(counts.shape, bool), np.zeros(counts.shape, int)
    reached[ends] = True
    modes[occupied] = ndimage.label(ndimage.binary_dilation(reached, np.ones((3, 3), bool)))[0][ends]
    return modes.ravel()


def _bounding(core: Ints) -> Floats:
    rows, columns = np.divmod(core, BINS)
    corners = np.column_stack([columns, rows])[:, None] + [[-1, -1], [2, -1], [2, 2], [-1, 2]]
    hull = cv2.convexHull(corners.reshape(-1, 2).astype(np.float32))
    polygon = cv2.approxPolyN(hull, _CORNERS) if len(hull) > _CORNERS else hull
    return np.asarray((polygon.reshape(-1, 2).astype(float) / BINS).clip(0, 1))
