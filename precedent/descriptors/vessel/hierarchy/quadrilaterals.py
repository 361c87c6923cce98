"""Level 3: the stretch of vessel between two cross-segments, judged by steerable features.

At a junction the thinner segment points into the side of the thicker, so only the thinner need be square to the way.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from precedent.descriptors.vessel.hierarchy.cross_segments import CrossSegments
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.steering import MOST, dot, sample, turned
from precedent.records.arrays import Floats, Ints, Mask

_SHORTEST, _LONGEST = 2.5, 15
_NEIGHBOURS = 4
_SQUARE = 0.75  # The cosine between the way and a segment's own direction.
_ALONG = (0, 0.25, 0.5, 0.75, 1)
_SUBPIXEL_BITS = 3


@dataclass(frozen=True, eq=False)
class Quadrilaterals:
    pairs: Ints
    """The thinner cross-segment, then the thicker."""
    thin: CrossSegments
    thick: CrossSegments

    @classmethod
    def propose(cls, segments: CrossSegments) -> Self:
        """Each segment with the nearest few ahead of it, and the nearest few behind."""
        near = KDTree(segments.centres).query_pairs(_LONGEST, output_type="ndarray")
        pairs = np.where((np.diff(segments.widths[near]) < 0), near[:, ::-1], near)
        way = segments.centres[pairs[:, 1]] - segments.centres[pairs[:, 0]]
        lengths, ahead = np.hypot(*way.T), dot(way, turned(segments.normals[pairs[:, 0]]))
        fitting = np.flatnonzero((lengths > _SHORTEST) & (np.abs(ahead) > _SQUARE * lengths))
        side = 2 * pairs[fitting, 0] + (ahead[fitting] > 0)
        order = np.lexsort((lengths[fitting], side))
        rank = np.arange(len(order)) - np.searchsorted(side[order], side[order])
        pairs = pairs[fitting[order[rank < _NEIGHBOURS]]][:MOST]
        return cls(pairs, segments.only(pairs[:, 0]), segments.only(pairs[:, 1]))

    @property
    def ways(self) -> Floats:
        return np.asarray(self.thick.centres - self.thin.centres)

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*self.ways.T))

    def along(self, image: Floats) -> Floats:
        """An image's values down each one's middle."""
        return sample(image, self.thin.centres, self.ways, self.ways, [(t, 0) for t in _ALONG])

    def features(self, smooth: Floats, borders: Floats) -> Floats:
        thin, thick, ways, lengths = self.thin, self.thick, self.ways, self.lengths
        across, width = turned(ways) / lengths[:, None], np.minimum((thin.widths + thick.widths) / 2, thin.widths + 2)
        pattern = [(t, n) for n in (1, -1) for t in _ALONG]
        walls = sample(borders, thin.centres, ways, across * width[:, None] / 2, pattern).reshape(2, 5, -1)
        banks = sample(smooth, thin.centres, ways, across * (width[:, None] * 2 / 3 + 1.5), pattern).reshape(2, 5, -1)
        lumen = self.along(smooth)
        depth = banks.min(axis=0) - lumen
        return np.array(
            [
                *(lengths, thin.widths, thick.widths / thin.widths, thin.chances, thick.chances),
                *(np.abs(dot(across, thin.normals)), np.abs(dot(across, thick.normals))),
                *(depth.mean(axis=0), depth.min(axis=0), depth[:2].mean(axis=0), lumen.mean(axis=0)),
                *(lumen.max(axis=0) - lumen[0], lumen[-1] - lumen[0], (banks.mean(axis=0) - lumen).mean(axis=0)),
                *(walls.mean(axis=(0, 1)), walls.mean(axis=1).min(axis=0), walls.max(axis=0).min(axis=0)),
            ]
        )

    def draw(self, chosen: Ints) -> Mask:
        thin, thick = self.thin.only(chosen), self.thick.only(chosen)
        agreement = dot(thin.normals, thick.normals)[:, None]
        # Filling takes in the pixels on the outline, so each side is drawn a little short.
        start, stop = (each.normals * (each.widths[:, None] / 2 - 0.25) for each in (thin, thick))
        is_junction = (np.abs(agreement) < _SQUARE) | (thick.widths > 1.7 * thin.widths)[:, None]
        stop = np.where(is_junction, start, stop * np.sign(agreement))
        corners = np.stack([thin.centres + start, thin.centres - start, thick.centres - stop, thick.centres + stop], 1)
        mask = np.zeros((SIDE, SIDE), np.uint8)
        for each in (corners * 2**_SUBPIXEL_BITS).round().astype(np.int32):
            cv2.fillConvexPoly(mask, each, 1, shift=_SUBPIXEL_BITS)
        return mask > 0
