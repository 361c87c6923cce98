"""Marginal space learning for vessels (Socher, Barbu and Comaniciu 2008), carried through junctions to a tree.

Each level proposes only from what the last one kept: edges -> cross-segments -> quadrilaterals -> routes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from precedent.descriptors.vessel import shipped
from precedent.descriptors.vessel.frame import at
from precedent.descriptors.vessel.hierarchy import routes
from precedent.descriptors.vessel.hierarchy.cross_segments import CrossSegments
from precedent.descriptors.vessel.hierarchy.edges import Edges
from precedent.descriptors.vessel.hierarchy.quadrilaterals import Quadrilaterals
from precedent.learning.boosting_tree import ProbabilisticBoostingTree
from precedent.records.arrays import Floats, Ints, Mask

Judge = Callable[[str, Edges | CrossSegments | Quadrilaterals, Floats], Floats]
"""From a level's name, its candidates and their (features, candidates), to each one's chance of being vessel."""

_SMOOTHING = 1.2
_NEVER_SURE = 1e-3


def trained(level: str, _: object, features: Floats) -> Floats:
    return ProbabilisticBoostingTree.from_arrays(shipped.arrays(level)).predict_proba(features.T)[:, 1]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    segments: CrossSegments
    quadrilaterals: Quadrilaterals
    log_odds: Floats
    """Of each quadrilateral."""

    @classmethod
    def of(cls, flat: Floats, where: Mask, judge: Judge = trained) -> Self:
        smooth = np.asarray(cv2.GaussianBlur(flat, (0, 0), _SMOOTHING), np.float32)
        edges = Edges.propose(smooth, where)
        edges = edges.likely(judge("edges", edges, edges.features(flat)))
        segments = CrossSegments.propose(edges)
        segments = segments.likely(judge("cross_segments", segments, segments.features(smooth)))
        quadrilaterals = Quadrilaterals.propose(segments)
        chances = judge("quadrilaterals", quadrilaterals, quadrilaterals.features(smooth, edges.map()))
        return cls(segments, quadrilaterals, np.log((chances + _NEVER_SURE) / (1 + _NEVER_SURE - chances)))

    def grow(self, trunk: Mask, further: Floats) -> Mask:
        """The branches that lead on from a known part of the tree, given further log odds for each quadrilateral."""
        return self._drawn(np.flatnonzero(at(trunk, self.segments.centres)), self.log_odds + further)

    def tree(self) -> Mask:
        """With nothing else to go by."""
        steps = self.quadrilaterals
        roots = routes.strongest(steps.pairs, self.log_odds, steps.thin.widths, len(self.segments.widths))
        return self._drawn(roots, self.log_odds)

    def _drawn(self, roots: Ints, log_odds: Floats) -> Mask:
        steps = self.quadrilaterals
        return steps.draw(routes.grow(steps.pairs, steps.lengths, log_odds, roots, len(self.segments.widths)))
