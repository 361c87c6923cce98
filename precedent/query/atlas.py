"""A map of one kind's cases: their two principal components, under the weights that rank them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precedent.query.answer import Example
from precedent.query.ask import views_of
from precedent.records.arrays import Floats
from precedent.records.case import Case
from precedent.records.filter import NOT_EXCLUDED
from precedent.store import cases, models, vectors
from precedent.store.catalog import Transaction

MOST = 1000
"""More dots than this only hide each other, so a larger archive is sampled."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Atlas:
    cases: Sequence[Case]
    places: Floats
    example: Floats | None
    explained: float
    """The share of the cases' variance that the map shows."""


def atlas(tx: Transaction, kind: str, example: Example | None, also: Sequence[str]) -> Atlas:
    """`also` are cases that must be on it."""
    model = models.required(tx, kind)
    sample = {each.case: each.views[0] for each in vectors.sample(tx, model, [NOT_EXCLUDED], MOST)}
    shown = sample | {each: vectors.views(tx, model, each)[0] for each in also}
    rows = [*shown.values(), *(views_of(tx, model, example)[:1] if example else ())]
    points = model.scaled(np.reshape(rows, (-1, model.width)), model.weights).astype(float)
    # The axes come from the sample alone, so that the map holds still from one search to the next.
    known = points[: len(sample)] if sample else np.zeros((1, points.shape[1]))
    centred = known - known.mean(axis=0)
    variances, axes = (each[..., :-3:-1] for each in np.linalg.eigh(centred.T @ centred))
    places = (points - known.mean(axis=0)) @ (axes * np.sign(axes.sum(axis=0) + 1e-12))
    found = cases.get(tx, list(shown))
    return Atlas(
        cases=[found[each] for each in shown],
        places=places[: len(shown)],
        example=places[-1] if example else None,
        explained=float(variances.sum() / (np.square(centred).sum() or 1)),
    )
