"""Where in the volume a tissue lies."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from precedent.descriptors.volume.boundaries import LEAST_CONTRAST_HU, Boundaries
from precedent.descriptors.volume.histogram import BINS
from precedent.descriptors.volume.tissues import DENSE_HU
from precedent.records.arrays import Floats, Ints, Mask
from precedent.records.view import Polygon, Zone

_NEAR_BINS, _GROWTH = 9, 2
_LEAST_PIECE = 150  # Voxels. Anything smaller is noise.
_REACH, _SUPPORT = 1.2, 0.25  # In voxels; and the share of them that must be the tissue's.
_WRAPPING_HU = 20
_AS_BRIGHT = 0.85  # As the aorta.


def zones(boundaries: Boundaries, in_front: Mask | None, contrast_hu: float) -> dict[Zone, Mask]:
    """Contrast and bone have the same L and H, so only where they lie can tell them apart."""
    if in_front is None:
        return {"all": np.ones(boundaries.hu.shape, bool)}
    is_bright = ndimage.binary_dilation(in_front & (boundaries.hu > _AS_BRIGHT * contrast_hu), iterations=3)
    return {"spine": ~in_front, "vessels": in_front & is_bright, "organs": in_front & ~is_bright}


def grown(boundaries: Boundaries, bins: Ints, polygon: Polygon, rivals: Sequence[Polygon], zone: Mask | bool) -> Mask:
    """The polygon's voxels are seeds. They grow into neighbours whose L and H are nearer to it than to any rival."""
    own = _distances(polygon)
    is_nearest = np.all([own <= _distances(each) for each in rivals], axis=0)
    away = np.where(is_nearest, own, np.inf).astype(np.float32).take(bins)
    likely = zone & (away < _NEAR_BINS) & (boundaries.high - boundaries.low > LEAST_CONTRAST_HU)
    pieces, _ = ndimage.label(region := ndimage.binary_dilation(likely & (away == 0), iterations=_GROWTH, mask=likely))
    return np.asarray(region & (np.bincount(pieces.ravel()) >= _LEAST_PIECE)[pieces])


def field(boundaries: Boundaries, region: Mask) -> NDArray[np.uint8]:
    """From 0 outside a tissue to 255 within it. Its surface is halfway from the L to the H of the boundary nearby."""
    # Soft tissue, too thin to make a boundary of its own, lies between what is dense and any fat or air.
    outside = np.where(boundaries.high > DENSE_HU, boundaries.low.clip(_WRAPPING_HU), boundaries.low)
    share, low, high = (
        ndimage.gaussian_filter(each * region, _REACH, output=np.float32, truncate=2.5)
        for each in (np.float32(1), outside, boundaries.high)
    )
    within = ((boundaries.hu * share - low) / (high - low + 1e-3)).clip(0, 1)
    return np.asarray(255 * within * (share / _SUPPORT).clip(0, 1), np.uint8)


def _distances(polygon: Polygon) -> Floats:
    corners = np.rint(np.array(polygon) * BINS - 0.5).astype(np.int32)
    return np.asarray(ndimage.distance_transform_edt(cv2.fillPoly(np.ones((BINS, BINS), np.uint8), [corners], 0)))
