"""Standardising a table, and filling what is missing from what is not, as if its columns were jointly Gaussian."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from precedent.records.arrays import Floats, Mask

_MOST_SD = 4  # A wild blood test must not swing a line.
_DRAWS, _ROUNDS = 24, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Gaps:
    mean: Floats
    scale: Floats
    covariance: Floats

    @classmethod
    def fit(cls, X: Floats) -> Self:
        """By stochastic expectation-maximisation."""
        from sklearn.covariance import ledoit_wolf

        known, width = np.ma.masked_invalid(X), X.shape[1]
        spread = known.std(axis=0).filled(0)
        gaps = cls(
            mean=known.mean(axis=0).filled(0), scale=np.where(spread > 1e-9, spread, 1), covariance=np.eye(width)
        )
        rng, whole = np.random.default_rng(0), gaps.filled(X)
        for _ in range(_ROUNDS):
            gaps = replace(gaps, covariance=ledoit_wolf(whole)[0] + 1e-3 * np.eye(width))
            whole = gaps._around(X, gaps._noise(rng, len(X))[None])[0]
        return gaps

    def is_extreme(self, X: Floats) -> Mask:
        """Such a value is cut down before it is used."""
        return np.abs(X - self.mean) > _MOST_SD * self.scale

    def filled(self, X: Floats) -> Floats:
        """With the likeliest value in each gap."""
        return np.asarray(self._around(X, np.zeros((1, *X.shape)))[0])

    def drawn(self, X: Floats) -> Floats:
        """Several plausible fillings, as (draws, rows, columns). They are the same every time."""
        noise = self._noise(np.random.default_rng(0), _DRAWS // 2)
        return self._around(X, np.repeat(np.vstack([noise, -noise])[:, None], len(X), axis=1))

    def _noise(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.standard_normal((count, len(self.mean))) @ np.linalg.cholesky(self.covariance).T

    def _around(self, X: Floats, draws: Floats) -> Floats:
        """Moves unconditional draws so that they pass through what is known (Matheron's rule)."""
        standard, precision = ((X - self.mean) / self.scale).clip(-_MOST_SD, _MOST_SD), np.linalg.inv(self.covariance)
        moves = np.nan_to_num(standard - draws)
        patterns, which = np.unique(np.isnan(X), axis=0, return_inverse=True)
        for at, missing in enumerate(patterns):
            rows, columns = np.flatnonzero(which == at), np.flatnonzero(missing)
            pull = np.linalg.solve(precision[np.ix_(columns, columns)], precision[columns])
            moves[:, rows[:, None], columns] = -moves[:, rows] @ pull.T
        return np.asarray(draws + moves)
