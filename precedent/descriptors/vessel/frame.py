"""One frame on the square grid where all the work is done, whatever its size, depth and borders were."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from precedent.descriptors.vessel.placement import SIDE, Placement
from precedent.records.arrays import Floats, Mask

_LEAST_SIDE = 384
"""A field of view from this size up is left at its scale, so that a collimator does not zoom the tree."""
_COARSE = 4
_BLANK = 0.012
"""Of the grey range: this near black or white, a margin holds no picture."""


@dataclass(frozen=True, eq=False)
class Frame:
    grey: Floats
    """From 0 to 1, with contrast dark."""
    field: Mask
    """Where there is a picture: not the collimator's shadow, nor a capture's margin."""
    placement: Placement

    @classmethod
    def of(cls, pixels: NDArray[Any]) -> Self:
        grey = pixels.astype(np.float32)
        field = field_of_view(grey)
        placement = _place(field)
        field = _on_grid(field.astype(np.float32), placement) > 0.99
        return cls(stretch(_on_grid(grey, placement), field), field, placement)


def on_input(mask: Mask, placement: Placement) -> Mask:
    x, y = placement.to_input(np.zeros(2))
    matrix = np.array([[1 / placement.scale, 0, x], [0, 1 / placement.scale, y]])
    return np.asarray(cv2.warpAffine(mask.astype(np.uint8) * 255, matrix, placement.shape[::-1]) > 127)


def at(image: NDArray[Any], points: Floats) -> NDArray[Any]:
    """The values of a map of either size, or of a stack of them, at the pixels that (x, y) points fall in."""
    side = image.shape[-1]
    x, y = ((points + 0.5) * side / SIDE).astype(int).clip(0, side - 1).T
    return image[..., y, x]


def field_of_view(grey: Floats) -> Mask:
    """The hull of the largest patch that is neither black nor white. Lettering in a margin is too thin to count."""
    step = max(1, round(_COARSE * max(grey.shape) / SIDE))
    small = grey[step // 2 :: step, step // 2 :: step]
    low, high = small.min(), small.max()
    pictured = (small > low + _BLANK * (high - low)) & (small < high - _BLANK * (high - low))
    # A workstation's surround may be any grey, but it is all of one.
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    pictured &= (small != np.median(rim)) | (np.mean(rim == np.median(rim)) < 0.5)
    pictured = cv2.morphologyEx(pictured.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(pictured, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.ones(grey.shape, bool)
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))[:, 0]
    # A side that reaches the picture's edge has no margin, so it loses no pixels.
    corners = np.where(hull == 0, 0, hull * step + step // 2)
    corners = np.where(hull == np.array(small.shape[::-1]) - 1, np.array(grey.shape[::-1]) - 1, corners)
    return np.asarray(cv2.fillConvexPoly(np.zeros(grey.shape, np.uint8), corners.astype(np.int32), 1) > 0)


def stretch(grey: Floats, field: Mask) -> Floats:
    sample = grey[::_COARSE, ::_COARSE][field[::_COARSE, ::_COARSE]]
    low, high = np.percentile(sample, (0.02, 99.8)) if sample.size else (0, 1)
    margin = 0.1 * (high - low) + 1e-6  # The darkest pixels are lumen, and must not be clipped.
    stretched: Floats = (grey - np.float32(low - margin)) * np.float32(1 / (high - low + margin))
    return np.asarray(stretched.clip(0, 1) * field)


def flatten(grey: Floats, field: Mask) -> Floats:
    """Detail over its surroundings, in units of the local contrast: alike over lung, spine and diaphragm."""
    weight = field.astype(np.float32)
    coarse_weight = _shrunk(weight)

    def local_mean(values: Floats, sigma: float) -> Floats:
        total, count = (cv2.GaussianBlur(each, (0, 0), sigma / _COARSE) for each in (_shrunk(values), coarse_weight))
        return np.asarray(cv2.resize(total / (count + 1e-4), grey.shape[::-1]))

    detail = (grey - local_mean(grey * weight, 16)) * weight
    size = np.abs(detail)
    usual = np.float32(size.sum() / (weight.sum() + 1) + 1e-4)
    flat: Floats = detail / (local_mean(size, 32) + usual)
    return flat.clip(-6, 3)


def _shrunk(image: Floats) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA))


def _place(field: Mask) -> Placement:
    shape = (field.shape[0], field.shape[1])
    x, y, width, height = cv2.boundingRect(field.astype(np.uint8))
    side = max(width, height)
    scale = 2.0 ** np.floor(np.log2(SIDE / side))
    if (max(shape) * scale == SIDE and side * scale >= SIDE / 2) or shape == (SIDE, SIDE):
        return Placement(shape, (0, 0), SIDE / max(shape))
    span = round(SIDE / scale) if side * scale >= _LEAST_SIDE else side
    return Placement(shape, (x - (span - width) // 2, y - (span - height) // 2), SIDE / span)


def _on_grid(image: Floats, placement: Placement) -> Floats:
    span, (x, y) = round(SIDE / placement.scale), placement.corner
    shift = np.array([[1.0, 0, -x], [0, 1, -y]])
    square = cv2.warpAffine(image, shift, (span, span), flags=cv2.INTER_NEAREST)
    how = cv2.INTER_AREA if span > SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (SIDE, SIDE), interpolation=how))
