"""The FAISS index: a cache of one model's vectors, as an immutable base file plus the catalog's newer rows.

It only proposes. Its rows may be of cases since changed or erased, so each is checked against the catalog.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from precedent.records.arrays import Floats, Ints
from precedent.records.model import Model
from precedent.store import base_file, vectors
from precedent.store.base_file import Rows
from precedent.store.catalog import Transaction

_MOST_NEWER_ROWS = 1000  # Each process reads these from the catalog; more are worth a new base file.
_BLOCK = 1024
_ROUNDING = 1e-5  # What float32 may be off by, as a share of a squared length.


class CorruptIndexError(Exception):
    """A vector disagrees with its own length, or with the catalog."""


@dataclass(frozen=True, eq=False)
class Nearest:
    """Nearest first, and with no nearer row left out."""

    rows: Ints
    squares: Floats
    is_all: bool


class Index:
    """Exact search among the vectors that one transaction sees, under any facet weights.

    Against the probe (2wq, -w), a row's inner product is w.|q|² - w.|q - x|², so the highest product is the least
    weighted distance, whatever the weights. Under the `usual` ones only the sketches are scanned, which is far quicker.
    """

    def __init__(self, archive: Path, tx: Transaction, model: Model, usual: Sequence[Floats]) -> None:
        self.model, self._archive, self._usual = model, archive, usual
        self.load(tx)

    def load(self, tx: Transaction, *, rebuild: bool = False) -> None:
        base = None if rebuild else base_file.load(self._archive, tx, self.model, len(self._usual))
        if base is None or vectors.count_after(tx, self.model, base.last) > _MOST_NEWER_ROWS:
            base = base_file.build(self._archive, tx, self.model, self._usual)
        self._parts = base, Rows.read(tx, self.model, after=base.last)

    def refresh(self, tx: Transaction) -> None:
        if not self._parts[0].is_untouched:
            self.load(tx)

    def __len__(self) -> int:
        return sum(len(each.ids) for each in self._parts)

    def nearest(self, views: Floats, weights: Floats, count: int) -> Nearest:
        """To any view. It looks at `count` rows for each, and gives those of which it can then be sure."""
        chosen, horizon = [], np.inf
        slack = _ROUNDING * (1 + (self.model.squares(views) @ weights).max())
        for part in self._parts:
            if len(part.ids) <= count:
                chosen.append(np.arange(len(part.ids)))
                continue
            bounds, places = self._scan(part, views, weights, count)
            chosen.append(np.unique(places[places >= 0]))  # A row that is not a number is never given.
            horizon = min(horizon, bounds[:, -1].min() - slack)
        return self._ranked(views, weights, chosen, horizon)

    def among(self, views: Floats, weights: Floats, rows: Ints) -> Nearest:
        return self._ranked(views, weights, [part.places(rows) for part in self._parts], np.inf)

    def _scan(self, part: Rows, views: Floats, weights: Floats, count: int) -> tuple[Floats, Ints]:
        """For each view, some rows' places, with squared distances that are no more than their true ones."""
        for usual, sketches in zip(self._usual, part.sketches, strict=False):
            if (usual == weights).all():
                return sketches.nearest(views, count)
        probes = np.hstack(
            [2 * self.model.spread(weights) * views, np.tile(-weights, (len(views), 1))], dtype=np.float32
        )
        products, places = part.flat.search(probes, count)
        return (self.model.squares(views) @ weights)[:, None] - products, places

    def _ranked(self, views: Floats, weights: Floats, chosen: Sequence[Ints], horizon: float) -> Nearest:
        spread, parts = self.model.spread(weights), list(zip(self._parts, chosen, strict=True))
        blocks = (part.values[own[at : at + _BLOCK]] for part, own in parts for at in range(0, len(own), _BLOCK))
        squares = np.concatenate([np.zeros(0), *(_distances(each, views, spread) for each in blocks)])
        order = np.argsort(squares, kind="stable")[: np.count_nonzero(squares < horizon)]
        rows = np.concatenate([part.ids[own] for part, own in parts])
        return Nearest(rows[order], squares[order], is_all=horizon == np.inf)


def _distances(rows: Floats, views: Floats, weights: Floats) -> Floats:
    """Squared, from the nearest view. They are taken directly, as inner products cancel near zero."""
    vectors, lengths = np.hsplit(rows, [len(weights)])
    if not (np.abs(np.einsum("ij,ij->i", vectors, vectors) - lengths.sum(axis=1)) <= 1e-4 * lengths.sum(axis=1)).all():
        raise CorruptIndexError
    each_view = (np.square(vectors - view.astype(np.float32)) @ weights.astype(np.float32) for view in views)
    return np.asarray(np.minimum.reduce(list(each_view)))
