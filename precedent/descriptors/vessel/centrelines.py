"""From a mask to a tree of vessels, each a line from where it leaves its parent to its tip."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree
from skimage.morphology import skeletonize

from precedent.descriptors.vessel.frame import at
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.tree import STEP, Lines
from precedent.records.arrays import Floats, Ints, Mask

_SPUR = 9  # A branch that reaches no farther than this beyond its parent's wall is a bump.
_FORESIGHT = 0.99  # For each pixel. At a junction, a vessel goes on by the way that is thickest for about 100.
_MAIN_BULK = 25  # A main branch outweighs a twig even where it is all but blocked.
_SMOOTHING = 2.5
_LEAST_TRUNK = 0.15  # Of the bulkiest piece, where a blockage has parted the tree.
_TIP_BONUS = 15  # The ostium is an end of the skeleton, if one is no more than this much farther than its side.


def centrelines(tree: Mask, main: Mask, origin: Floats) -> tuple[Lines, Floats]:
    """The lines, and the mask's radius at each of their points."""
    radii = cv2.distanceTransform(np.pad(tree, 1).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    radii = np.sqrt(np.rint(radii**2))  # OpenCV's last digit depends on where in memory the array lies.
    skeleton = _Skeleton.of(tree)
    own = at(radii, skeleton.points)
    bulk = own**2 + at(main, skeleton.points) * (2 * own**2 + _MAIN_BULK)
    lines: list[Floats] = []
    parents: list[int] = []
    for order, before in skeleton.rooted(bulk, origin):
        children = _children(order, before, bulk)
        waiting = [([int(order[0])], -1)]
        while waiting:
            path, parent = waiting.pop(0)
            while path[-1] in children:
                path.append(children[path[-1]][0])
            if len(path) > _SPUR + own[path[0]]:
                waiting += [([node, side], len(lines)) for node in path[1:] for side in children.get(node, [])[1:]]
                waiting += [([path[0], side], len(lines)) for side in children[path[0]][1:] if parent < 0]
                lines.append(_smooth(skeleton.points[path]))
                parents.append(parent)
    joined = Lines.of(lines, parents)
    return joined, at(cv2.dilate(radii, np.ones((2, 2), np.uint8)), joined.points) - 0.4


@dataclass(frozen=True, eq=False)
class _Skeleton:
    points: Floats
    links: Ints

    @classmethod
    def of(cls, mask: Mask) -> Self:
        y, x = np.divmod(np.flatnonzero(skeletonize(mask)), SIDE)  # type: ignore[no-untyped-call]
        numbers = np.full((SIDE + 2, SIDE + 2), -1, np.int32)
        numbers[y + 1, x + 1] = np.arange(len(x))

        def beside(down: int, across: int) -> Ints:
            return np.asarray(numbers[y + 1 + down, x + 1 + across])

        # A corner is not cut where there is a way round it.
        slants = [np.where((beside(1, 0) < 0) & (beside(0, way) < 0), beside(1, way), -1) for way in (1, -1)]
        others = np.array([beside(0, 1), beside(1, 0), *slants])
        return cls(np.c_[x, y].astype(np.float32), np.c_[np.nonzero(others >= 0)[1], others[others >= 0]])

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.links.ravel(), minlength=len(self.points))

    def rooted(self, bulk: Floats, origin: Floats) -> list[tuple[Ints, Ints]]:
        """Each piece's nodes from its root outwards, and each node's predecessor. The largest near the ostium is first.

        Vessels that cross make a loop, which is opened at the far end of its thinnest stretch.
        """
        is_plain, away = self.degrees <= 2, np.hypot(*(self.points - origin).T)
        plain = self.links[is_plain[self.links].all(axis=1)]
        _, stretches = connected_components(self._graph(plain, np.ones(len(plain))), False)
        strength = (np.bincount(stretches, bulk) / np.bincount(stretches))[stretches]
        weakness = np.where(is_plain, 1 / strength, 0)[self.links].max(axis=1)
        forest = minimum_spanning_tree(self._graph(self.links, weakness + 1e-7 * (1 + away[self.links].sum(axis=1))))
        _, pieces = connected_components(forest, False)
        away = away - _TIP_BONUS * (self.degrees == 1)
        sizes = np.bincount(pieces, bulk)
        roots = np.array([np.where(pieces == piece, away, np.inf).argmin() for piece in range(len(sizes))])
        order = np.lexsort((-sizes, np.where(sizes > _LEAST_TRUNK * sizes.max(), away[roots], np.inf)))
        return [breadth_first_order(forest, int(root), False) for root in roots[order]]

    def _graph(self, links: Ints, weights: Floats) -> "coo_array[np.floating]":
        return coo_array((weights, (links[:, 0], links[:, 1])), (len(self.points),) * 2)


def _children(order: Ints, before: Ints, bulk: Floats) -> dict[int, list[int]]:
    """Each node's, with the one that carries its vessel on first."""
    own, worth = bulk.tolist(), [0.0] * len(bulk)
    children: dict[int, list[int]] = {}
    for node, parent in zip(order[:0:-1].tolist(), before[order[:0:-1]].tolist(), strict=True):
        worth[node] = own[node] + _FORESIGHT * (worth[children[node][0]] if node in children else 0)
        children.setdefault(parent, []).append(node)
        children[parent].sort(key=worth.__getitem__, reverse=True)
    return children


def _smooth(pixels: Floats) -> Floats:
    line = gaussian_filter1d(pixels, _SMOOTHING, axis=0, mode="nearest")
    run = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    return np.stack([np.interp(np.arange(0, run[-1], STEP), run, axis) for axis in line.T], axis=1)
