"""A few principal components of each vector. Two sketches are never further apart than their vectors are."""

from dataclasses import dataclass
from typing import Self

import faiss
import numpy as np

from precedent.records.arrays import Floats, Ints

COMPONENTS = 15  # With its squared length, a sketch fills one line of a processor's cache.
_SAMPLE, _BLOCK = 20_000, 50_000


@dataclass(frozen=True, eq=False)
class Sketches:
    basis: Floats
    """A row for each component of a vector, and then the sketch of their mean."""
    rows: Floats

    @classmethod
    def of(cls, vectors: Floats, weights: Floats) -> Self:
        """`weights` has one for each component."""
        sample = vectors[:: 1 + len(vectors) // _SAMPLE] * np.sqrt(weights)
        mean = sample.sum(axis=0) / max(len(sample), 1)
        axes = np.linalg.eigh((sample - mean).T @ (sample - mean))[1][:, ::-1][:, :COMPONENTS]
        axes = np.pad(axes, ((0, 0), (0, COMPONENTS - axes.shape[1])))
        basis = np.vstack([axes * np.sqrt(weights)[:, None], mean @ axes]).astype(np.float32)
        rows = np.empty((len(vectors), COMPONENTS + 1), np.float32)
        for start in range(0, len(vectors), _BLOCK):
            block = vectors[start : start + _BLOCK] @ basis[:-1] - basis[-1]
            rows[start : start + _BLOCK] = np.column_stack([block, np.square(block).sum(axis=1)])
        return cls(basis, rows)

    @classmethod
    def read(cls, values: Floats, width: int) -> Self:
        basis, rows = np.split(values, [(width + 1) * COMPONENTS])
        return cls(basis.reshape(-1, COMPONENTS), rows.reshape(-1, COMPONENTS + 1))

    @staticmethod
    def size(count: int, width: int) -> int:
        """In values."""
        return (width + 1) * COMPONENTS + count * (COMPONENTS + 1)

    def nearest(self, views: Floats, count: int) -> tuple[Floats, Ints]:
        """For each view, the squared distances to the nearest sketches, and their places."""
        own = views @ self.basis[:-1] - self.basis[-1]
        probes = np.column_stack([2 * own, -np.ones(len(own))])
        products, places = faiss.knn(probes.astype(np.float32), self.rows, count, faiss.METRIC_INNER_PRODUCT)
        return np.square(own).sum(axis=1, keepdims=True) - products, places
