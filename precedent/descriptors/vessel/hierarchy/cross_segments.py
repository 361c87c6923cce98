"""Level 2: from one border straight across the dark to the opposite one."""

from dataclasses import dataclass, fields, replace
from typing import Self

import cv2
import numpy as np

from precedent.descriptors.vessel.hierarchy.edges import Edges
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.steering import dot, sample, turned
from precedent.records.arrays import Floats, unit

WIDEST = 34
_OPPOSED = -0.6  # The cosine between two borders' normals.
_LEAST_CHANCE = 0.1
_CELL = 3  # One is kept in each square of this side.
_ALONG = (0, 3, -3, 8, -8)


@dataclass(frozen=True, eq=False)
class CrossSegments:
    centres: Floats
    normals: Floats
    widths: Floats
    ends: Floats
    """The lesser and the greater of its borders' chances, and the cosine between them."""
    chances: Floats

    @classmethod
    def propose(cls, edges: Edges) -> Self:
        numbers = np.zeros((SIDE + 2 * WIDEST,) * 2, np.float32)
        x, y = edges.points.astype(int).T + WIDEST
        numbers[y, x] = np.arange(1, len(x) + 1)
        # A slanting border is thickened, or a ray would slip between its pixels.
        numbers = np.where(numbers > 0, numbers, cv2.dilate(numbers, np.ones((1, 2), np.uint8)))
        steps = np.arange(2, WIDEST, dtype=np.float32)
        x, y = ((edges.points.T + WIDEST + 0.5)[..., None] - edges.normals.T[..., None] * steps).astype(int)
        met = numbers[y, x].astype(int) - 1
        starts, step = np.nonzero(met >= 0)
        stops = met[starts, step]
        is_opposed = dot(edges.normals[starts], edges.normals[stops]) < _OPPOSED
        starts, first = np.unique(starts[is_opposed], return_index=True)
        stops = stops[is_opposed][first]
        normals = unit(edges.normals[starts] - edges.normals[stops])
        borders = np.sort([edges.chances[starts], edges.chances[stops]], axis=0)
        return cls(
            centres=(edges.points[starts] + edges.points[stops]) / 2,
            normals=normals,
            widths=dot(edges.points[starts] - edges.points[stops], normals).clip(2),
            ends=np.c_[borders.T, dot(edges.normals[starts], edges.normals[stops])],
            chances=borders[0],
        )

    def features(self, smooth: Floats) -> Floats:
        """Three-box Haar features, light-dark-light, on the segment and at some distances along the vessel."""
        tangents, wall = turned(self.normals), self.normals * (self.widths[:, None] / 2)
        beside = wall + self.normals * (1.5 + self.widths[:, None] / 6)
        lumen = sample(smooth, self.centres, tangents, wall, [(t, n) for n in (0, 0.5, -0.5) for t in _ALONG])
        banks = sample(smooth, self.centres, tangents, beside, [(t, n) for n in (1, -1) for t in _ALONG])
        (middle, *halves), (left, right) = lumen.reshape(3, 5, -1), banks.reshape(2, 5, -1)
        depth, least = (left + right) / 2 - middle, np.minimum(left, right) - middle
        return np.array(
            [
                *(self.widths, *self.ends.T, depth[0], least[0], middle.mean(axis=0), depth.mean(axis=0)),
                *(least[1:3].min(axis=0), least[3:].min(axis=0), least[3:].max(axis=0), least.mean(axis=0)),
                *(np.abs(left - right).mean(axis=0), np.mean(np.add(*halves) / 2 - middle, axis=0), middle.std(axis=0)),
                depth.mean(axis=0) / self.widths,
            ]
        )

    def likely(self, chances: Floats) -> Self:
        best = np.argsort(-chances)[: np.count_nonzero(chances > _LEAST_CHANCE)]
        _, first = np.unique((self.centres[best] // _CELL) @ (1, SIDE), return_index=True)
        return replace(self, chances=chances).only(best[first])

    def only(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, each.name)[chosen] for each in fields(self)))
