"""95% confidence intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from precedent.records.arrays import Floats, Ints, Labels

_Z = 1.959964
_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    """The bounds are none if there are too few cases to give any."""


def proportion(count: float, total: int) -> Estimate:
    """Wilson's interval, which holds at 0 and at 100%."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(count / total, max(middle - reach, 0), min(middle + reach, 1))


def at_least_wilson(share: Estimate, patients: int) -> Estimate:
    """Resampling a few patients who were all right, or all wrong, shows no doubt at all."""
    wilson = proportion(share.value * patients, patients)
    bounds = [each for each in (share.low, share.high, wilson.low, wilson.high) if each is not None]
    return Estimate(share.value, min(bounds), max(bounds))


def median(values: Sequence[float]) -> Estimate:
    """Between two of the values, assuming nothing of their distribution. It takes six to give one."""
    ordered, size = sorted(values), len(values)
    tail = np.cumsum([math.comb(size, below) / 2**size for below in range(size // 2 + 1)])
    outside = int((tail <= 0.025).sum())
    return Estimate(
        float(np.median(ordered)), *((ordered[outside - 1], ordered[-outside]) if outside else (None, None))
    )


def bootstrap(statistic: Callable[[Ints], Floats], patients: Labels | Ints) -> list[Estimate]:
    """For a statistic that gives several numbers from some rows. Patients are resampled, with all their rows."""
    rng, order = np.random.default_rng(0), np.argsort(patients, kind="stable")
    _, starts, sizes = np.unique(patients[order], return_index=True, return_counts=True)

    def resample() -> Ints:
        drawn = rng.integers(len(starts), size=len(starts))
        return np.asarray(
            order[
                np.repeat(starts[drawn] - np.cumsum(sizes[drawn]) + sizes[drawn], sizes[drawn])
                + np.arange(sizes[drawn].sum())
            ]
        )

    draws = np.array([statistic(resample()) for _ in range(_RESAMPLES)])
    return [
        Estimate(
            float(value),
            *(np.nanpercentile(column, [2.5, 97.5]).tolist() if np.isfinite(column).any() else (None, None)),
        )
        for value, column in zip(statistic(order), draws.T, strict=True)
    ]
