"""The k nearest eligible patients, exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from precedent.descriptors.vectors import closeness_weights
from precedent.records.arrays import Floats, Ints
from precedent.records.case import Case
from precedent.records.model import Model
from precedent.store import candidates, models
from precedent.store.candidates import Eligibility, Listing
from precedent.store.catalog import Transaction
from precedent.store.index import CorruptIndexError, Index, Nearest
from precedent.store.memo import remembered
from precedent.store.vectors import first_views

_FIRST, _EACH = 60, 8  # Rows for the index to look at: at least, and for each patient that is wanted.
_WIDEN = 2, 20
_MOST_UNFILTERED, _LISTED_FOR_ONE = 9000, 30
"""Beyond so many rows it is quicker to list the eligible first, as looking one up costs about so many of a listing."""
_MEASURED_FOR_ONE = 15  # Listed rows whose distances cost as much as finding one and looking it up.
_ASKED_AT_ONCE = 4000
_SPARE = 2  # Cases to fetch beyond those wanted, as a patient may have several.


@dataclass(frozen=True, eq=False)
class Hit:
    case: Case
    parts: Floats
    """Each facet's weighted squared distance."""

    @property
    def distance(self) -> float:
        return float(np.sqrt(self.parts.sum()))


def index_of(tx: Transaction, archive: Path, kind: str) -> Index:
    """Opening one brings it up to date."""
    (index := _opened(tx, archive, kind)).refresh(tx)
    return index


@remembered
def _opened(tx: Transaction, archive: Path, kind: str) -> Index:
    model = models.required(tx, kind)
    return Index(archive, tx, model, [model.weights, closeness_weights(model)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Search:
    index: Index
    views: Floats
    weights: Floats
    eligibility: Eligibility

    @property
    def model(self) -> Model:
        return self.index.model

    def nearest(self, tx: Transaction, k: int) -> list[Hit]:
        """One case for each patient, nearest first; fewer than k only if no more are eligible."""
        try:
            return self._nearest(tx, k)
        except CorruptIndexError:
            self.index.load(tx, rebuild=True)
            return self._nearest(tx, k)

    def _nearest(self, tx: Transaction, k: int) -> list[Hit]:
        by_patient: dict[str, Hit] = {}
        count, seen = _FIRST + _EACH * k, np.zeros(0, int)
        listing = candidates.listing(tx, self.model, self.eligibility)
        while True:
            near = self._proposed(tx, listing, count)
            is_new = ~np.isin(near.rows, seen) if len(seen) else slice(None)
            for hit in self._eligible(tx, listing, near.rows[is_new], near.squares[is_new], k + _SPARE):
                by_patient.setdefault(hit.case.patient, hit)
                if len(by_patient) == k:
                    return list(by_patient.values())
            if near.is_all:
                return list(by_patient.values())
            seen, count = near.rows, int(count * np.clip(2 * k / (len(by_patient) + 0.1), *_WIDEN))

    def _proposed(self, tx: Transaction, listing: Listing, count: int) -> Nearest:
        """A filter's rows are listed once going without has cost as much, in this search or over several."""
        if listing.rows is None and listing.wasted + count > max(_MOST_UNFILTERED, len(self.index) / _LISTED_FOR_ONE):
            listing.fill(tx)
        if listing.rows is not None and len(listing.rows) <= _MEASURED_FOR_ONE * count:
            return self.index.among(self.views, self.weights, listing.rows)
        return self.index.nearest(self.views, self.weights, count)

    def _eligible(self, tx: Transaction, listing: Listing, rows: Ints, squares: Floats, at_once: int) -> Iterator[Hit]:
        while len(rows):
            found = candidates.first(tx, self.eligibility, rows[:_ASKED_AT_ONCE], at_once)
            vectors = first_views(self.model, [each.views for each in found])
            parts = closest_view(self.model, self.views, vectors, self.weights)
            exact = parts.sum(axis=1)
            if not (np.abs(squares[[each.place for each in found]] - exact) <= 1e-4 * exact + 1e-7).all():
                raise CorruptIndexError
            done = found[-1].place + 1 if len(found) == at_once else min(len(rows), _ASKED_AT_ONCE)
            if done > _MEASURED_FOR_ONE * len(found):  # A filter that many pass gains nothing from a listing.
                listing.wasted += done
            yield from (Hit(each.case, own) for each, own in zip(found, parts, strict=True))
            rows, squares = rows[done:], squares[done:]


def closest_view(model: Model, views: Floats, vectors: Floats, weights: Floats) -> Floats:
    """For each vector, the facets' weighted squared distances from whichever view is nearest to it."""
    parts = model.squares(vectors[:, None].astype(float) - views) * weights
    closest: Floats = parts[np.arange(len(vectors)), parts.sum(axis=-1).argmin(axis=1)]
    return closest
