"""A sample of the archive, against which a distance or a difference can be called small or large."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from precedent.descriptors import kind_named
from precedent.descriptors.kind import of_the_whole
from precedent.descriptors.vectors import fixed_weights
from precedent.learning import copies, nnd
from precedent.records.arrays import Floats, Ints
from precedent.records.filter import NOT_AFTER_SURGERY, NOT_EXCLUDED
from precedent.records.model import Model
from precedent.store import vectors
from precedent.store.catalog import Transaction
from precedent.store.memo import remembered

SAMPLE = 256


@dataclass(frozen=True, eq=False)
class Cohort:
    model: Model
    vectors: Floats
    patients: Ints
    cases: Sequence[str]
    measurements: Sequence[Mapping[str, float]]

    @staticmethod
    @remembered
    def draw(tx: Transaction, model: Model) -> "Cohort":
        known = vectors.sample(tx, model, [NOT_AFTER_SURGERY, NOT_EXCLUDED], SAMPLE)
        _, patients = np.unique([row.patient for row in known], return_inverse=True)
        return Cohort(
            model,
            np.array([row.views for row in known]),
            patients,
            [row.case for row in known],
            [row.measurements for row in known],
        )

    def values(self, name: str) -> list[float]:
        """Of one measurement, in the cases that have it."""
        return [each[name] for each in self.measurements if name in each]

    @cached_property
    def spreads(self) -> dict[str, float]:
        """The standard deviation of each measurement of the whole."""
        names = [each.name for each in of_the_whole(kind_named(self.model.kind))]
        return {name: float(np.std(values)) for name in names if (values := self.values(name))}

    def similarities(self, distances: Floats, weights: Floats) -> list[float | None]:
        """For each distance, the share of pairs of patients that are further apart; none until there is a pair."""
        if len(set(self.patients)) < 2:
            return [None] * len(distances)
        pairs = self._usual_pairs if (weights == self.model.weights).all() else self._pairs(weights)
        shares: list[float | None] = np.interp(distances, np.r_[0, pairs], np.linspace(1, 0, len(pairs) + 1)).tolist()
        return shares

    @cached_property
    def usual_reach(self) -> float | None:
        """By the fixed facets, how near nearly every case has another patient's; none with under three patients."""
        if not len(self.patients):
            return None
        distances = self._distances(fixed_weights(self.model))
        patients = copies.as_one_patient(self.patients, distances)
        if len(set(patients)) < 3:
            return None
        return nnd.radius(np.where(patients[:, None] == patients, np.inf, distances).min(axis=1))

    @cached_property
    def _usual_pairs(self) -> Floats:
        return self._pairs(self.model.weights)

    def _pairs(self, weights: Floats) -> Floats:
        return np.sort(self._distances(weights)[self.patients[:, None] < self.patients]) + 1e-3  # Ties count as alike.

    def _distances(self, weights: Floats) -> Floats:
        return self.model.distances(self.vectors, self.vectors, weights)
