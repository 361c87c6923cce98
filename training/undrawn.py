"""Labels for the branches that ARCADE does not draw.

At first, whatever looks like a tube is left out of the loss, so the network learns to find every tube. What it and
the hierarchy find then becomes labels: a tube that joins the drawn tree is a branch, unless it joins at the ostium,
as a catheter does.
"""

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from precedent.descriptors.vessel.frame import Frame, flatten
from precedent.descriptors.vessel.hierarchy import Hierarchy
from precedent.records.arrays import Floats, Mask
from training.examples import Example, Layer

_RIDGE = 0.18  # Of the flattened frame's scaled curvature.
_LEAST_RIDGE_PIXELS, _NEAR_PIXELS = 70, 30
_COLLIMATOR_PIXELS = 151  # No vessel runs this far along a row or column.
_OSTIUM_PIXELS = 13
_THIN_BONUS = ((5, 10), (1.2, 0))  # Log odds by width: the hierarchy has seen few thin vessels drawn.
_UNSURE = 60  # The weight of a tube that joins nothing: a wire or rib, or a branch whose start is faint.


def excuse_tubes(example: Example) -> None:
    frame = Frame.of(example.grey)
    flat = flatten(frame.grey, frame.field)
    ridges = np.max([_ridge(flat, sigma) for sigma in (1.5, 2.2, 3.5, 6)], axis=0) > _RIDGE
    for shape in ((1, _COLLIMATOR_PIXELS), (_COLLIMATOR_PIXELS, 1)):
        ridges &= ~_grown(cv2.morphologyEx(ridges.astype(np.uint8), cv2.MORPH_OPEN, np.ones(shape, np.uint8)), 8)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(ridges.astype(np.uint8))
    drawn = example.mask(Layer.TREE)
    is_near = np.bincount(pieces[_grown(drawn, _NEAR_PIXELS)], minlength=len(stats)) > 0
    tubes = ridges & (is_near & (stats[:, cv2.CC_STAT_AREA] > _LEAST_RIDGE_PIXELS))[pieces]
    unknown = _grown(tubes & ~_grown(drawn, 2), 3) & ~drawn
    example.layers[..., Layer.TREE_WEIGHT] = 255 * (drawn if example.segments is None else ~unknown)


def adopt_branches(example: Example, tubes: Mask, main: Mask, ostium: Floats) -> None:
    """The arguments are what the network found. The last two serve where nobody drew them."""
    drawn = example.mask(Layer.TREE) | (main if example.segments is None else False)
    frame = Frame.of(example.grey)
    found = Hierarchy.of(flatten(frame.grey, frame.field), frame.field)
    tubes = tubes | found.grow(drawn | tubes, np.interp(found.quadrilaterals.thin.widths, *_THIN_BONUS))
    ostium = ostium if example.ostium is None else example.ostium
    y, x = np.indices(drawn.shape)
    is_ostial = np.hypot(x - ostium[0], y - ostium[1]) < _OSTIUM_PIXELS
    costs = np.where(_grown(tubes | drawn, 3), 1.0, np.inf)
    from_ostium, from_tree = (_distances(costs, drawn & side) for side in (is_ostial, ~is_ostial))
    beside = _grown(drawn, 2) & ~drawn & ~_grown(tubes & ~_grown(drawn, 3), 3)
    branches = tubes & ~beside & (from_tree < from_ostium)
    adrift = tubes & np.isinf(from_tree) & np.isinf(from_ostium)
    is_catheter = _grown(tubes & (from_ostium < from_tree), 4)
    was_excused = ~example.mask(Layer.TREE_WEIGHT) & (example.segments is not None)
    is_unsure = (adrift | was_excused) & ~is_catheter & ~_grown(drawn | branches, 3)
    example.layers[..., Layer.TREE] = 255 * (drawn | branches)
    example.layers[..., Layer.TREE_WEIGHT] = np.where(is_unsure, _UNSURE, 255)
    if example.segments is None:
        example.layers[..., Layer.MAIN] = 255 * drawn


def _distances(costs: Floats, starts: Mask) -> Floats:
    if not starts.any():
        return np.full(costs.shape, np.inf)
    return MCP_Geometric(costs).find_costs(np.argwhere(starts))[0]


def _ridge(flat: Floats, sigma: float) -> Floats:
    """The Hessian's greater eigenvalue, less the size of the other."""
    smooth = cv2.GaussianBlur(flat, (0, 0), sigma)
    xx, xy, yy = (cv2.Sobel(smooth, -1, 2 - order, order) * sigma**2 / 4 for order in range(3))
    mean, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return mean + half_gap - 0.5 * np.abs(mean - half_gap)


def _grown(mask: Mask, pixels: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1, 2 * pixels + 1))
    return cv2.dilate(mask.astype(np.uint8), disc) > 0
