"""Where the tree is: the network's mask, with the finer branches that the hierarchy grows from it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from precedent.descriptors.vessel.frame import Frame, at, flatten
from precedent.descriptors.vessel.hierarchy import Hierarchy
from precedent.descriptors.vessel.hierarchy.cross_segments import CrossSegments
from precedent.descriptors.vessel.network import Maps
from precedent.descriptors.vessel.placement import SIDE
from precedent.records.arrays import Floats, Mask

_SEARCHED_LOG_ODDS, _SEARCHED_PIXELS = -4.5, 13  # The hierarchy looks only near where the network has some doubt.
_NETWORK_SAY = 1.5  # The weight of the network's log odds in a quadrilateral's.
_FINE = 8  # Pixels. The network is the better judge of anything wider.
_TWIG, _TWIG_BONUS = 4.5, 4  # Pixels and log odds. Neither model has seen many vessels so thin drawn.
_WIDEST, _METAL, _METAL_PER_PIXEL = 25, 0.6, 0.1
_CATHETER_PIXELS = 35  # A tube that starts this near the ostium is taken for the catheter.
_OSTIUM_PIXELS = 20
_LEAST_PIECE, _LEAST_MAIN_PIECE = 40, 250  # In pixels of area.
_FAINT_GAP, _WIDEST_GAP = 22, 45
"""In pixels: across a faint stretch of any branch, and across a main one that is all but blocked."""


@dataclass(frozen=True, eq=False)
class Segmented:
    tree: Mask
    main: Mask
    maps: Maps
    segments: CrossSegments

    @classmethod
    def of(cls, frame: Frame) -> Self:
        flat = flatten(frame.grey, frame.field)
        maps = Maps.of(flat)
        sure = by_network(maps) & frame.field
        near = cv2.dilate((maps.tree > _SEARCHED_LOG_ODDS).astype(np.uint8), np.ones((_SEARCHED_PIXELS,) * 2, np.uint8))
        found = Hierarchy.of(flat, frame.field & (near > 0))
        main = sure & (maps.main > 0)
        trunk, steps = _joined(sure, main), found.quadrilaterals
        is_fine = (steps.thin.widths <= _FINE) & (np.hypot(*(steps.thin.centres - maps.origin).T) > _CATHETER_PIXELS)
        is_fine &= ~_is_metal(frame, main, steps.thin)
        further = _NETWORK_SAY * steps.along(maps.tree).mean(axis=0) + _TWIG_BONUS * (steps.thin.widths <= _TWIG)
        grown = found.grow(trunk, np.where(is_fine, further, -np.inf))
        tree = _without_catheter(_joined(sure | _leaving(grown, trunk), main), main, maps.origin)
        return cls(tree, main & tree, maps, found.segments)


def by_network(maps: Maps) -> Mask:
    return np.asarray(np.maximum(maps.tree, maps.main) > 0)


def _is_metal(frame: Frame, main: Mask, thin: CrossSegments) -> Mask:
    """A thin vessel holds little contrast, so a thin line that is as dark as the main branches is a wire."""
    darkness = cv2.morphologyEx(frame.grey, cv2.MORPH_BLACKHAT, np.ones((_WIDEST,) * 2, np.uint8))
    usual = np.median(darkness[main]) if main.any() else np.inf
    return np.asarray(at(darkness, thin.centres) > usual * (_METAL + _METAL_PER_PIXEL * thin.widths))


def _leaving(grown: Mask, trunk: Mask) -> Mask:
    """Not what runs along the trunk's wall, which would only thicken it."""
    count, pieces = cv2.connectedComponents((grown & ~trunk).astype(np.uint8))
    is_apart = grown & (cv2.dilate(trunk.astype(np.uint8), np.ones((2 * _FINE + 1,) * 2, np.uint8)) == 0)
    return np.asarray((np.bincount(pieces[is_apart], minlength=count) > 0).take(pieces.astype(int)))


def _without_catheter(tree: Mask, main: Mask, origin: Floats) -> Mask:
    """Whatever reaches the main branches only by way of the ostium lies in the aorta."""
    mouth = cv2.circle(np.zeros(tree.shape, np.uint8), origin.round().astype(int).tolist(), _OSTIUM_PIXELS, 1, -1) > 0
    count, pieces = cv2.connectedComponents((tree & ~mouth).astype(np.uint8))
    is_artery = np.bincount(pieces[main & tree & ~mouth], minlength=count) >= _LEAST_PIECE
    return np.asarray(is_artery[pieces.astype(int)] | (tree & main & mouth))


def _joined(mask: Mask, main: Mask) -> Mask:
    """The pieces that hold main branches, with those near enough to be bridged to them. The rest is clutter."""
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    named = np.bincount(pieces[main & mask], minlength=count)
    rim = np.flatnonzero(mask > cv2.erode(mask.astype(np.uint8), np.ones((2, 2), np.uint8)))
    places, owners = np.stack(np.divmod(rim, SIDE)[::-1], axis=1), pieces.ravel()[rim]
    large = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= _LEAST_PIECE) + 1
    waiting = {piece: places[owners == piece] for piece in large.tolist()}
    gaps = dict.fromkeys(waiting, (np.inf, (0, 0), (0, 0)))
    kept, bridges = np.zeros(count, bool), np.zeros(mask.shape, np.uint8)
    while waiting:
        piece = min(waiting, key=lambda each: gaps[each][0])
        if gaps[piece][0] > _FAINT_GAP and named[piece := max(waiting, key=named.__getitem__)] < _LEAST_MAIN_PIECE:
            break
        if gaps[piece][0] <= _WIDEST_GAP:
            cv2.line(bridges, *gaps[piece][1:], 1, 2)
        kept[piece], outline = True, waiting.pop(piece)
        finder = KDTree(outline)
        for other, points in waiting.items():
            away, nearest = map(np.asarray, finder.query(points, distance_upper_bound=_WIDEST_GAP))
            if away[best := away.argmin()] < gaps[other][0]:
                gaps[other] = (away[best], tuple(points[best]), tuple(outline[nearest[best]]))
    return np.asarray(kept[pieces.astype(int)] | (bridges > 0))
