"""From areal density on CT to what a site's own DXA scanner would read. All densities are in g/cm2."""

from dataclasses import dataclass

import numpy as np

from precedent.descriptors.spine import reference
from precedent.records.arrays import Floats

PUBLISHED_SLOPE, PUBLISHED_INTERCEPT = 0.866, 0.194
"""Tay et al. 2012, from 44 men at one site. Only for comparison: it does not carry over to other sites."""
MIN_PAIRS = 15
"""With fewer, the error of the line is itself a guess."""
T_FROM_YEARS = 50
"""Younger people are compared with their peers, not with young women."""
_FOLDS = 10
_TRIALS = 200
"""Even if half the pairs are outliers, one trial in four draws two good ones."""
_INLIER_SDS, _LEAST_TOLERANCE = 2.5, 0.02
"""Pairs this near the line count. The floor is about DXA's own repeatability."""
_SD_PER_MAD = 1.4826
_CLEAR_SLOPE_ERRORS = 2
"""A slope within so many standard errors of zero may be chance."""
_REACH = 0.25
"""How far the line is trusted beyond each end of its range, as a share of that range."""


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float
    error: float
    """The root mean square error of left-out predictions, over all pairs, outliers included."""
    low: float
    high: float
    """With `low`, the range of areal density that it was fitted on."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    dxa_g_cm2: float
    error_g_cm2: float
    t_score: float | None
    z_score: float | None
    """Exactly one of the two scores is given."""
    score_error: float
    category: str


def fit(abmd: Floats, dxa: Floats) -> Line | None:
    """One pair for each patient. `None` if they are too few, or do not show that CT predicts DXA."""
    x, y = complete(abmd, dxa)
    if len(x) < MIN_PAIRS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    slope, intercept = _ransac(x, y)
    error = rms(left_out(x, y) - y)
    slope_error = rms(slope * x + intercept - y) / (x.std() * np.sqrt(len(x) - 2))
    if slope <= _CLEAR_SLOPE_ERRORS * slope_error or error >= y.std():
        return None
    return Line(slope, intercept, error, float(x.min()), float(x.max()))


def estimate(line: Line, abmd: float, age_years: float, sex: str) -> Estimate | None:
    """`None` far outside the line's range, or if a Z-score is due and the reference lacks that age or sex."""
    reach = _REACH * (line.high - line.low)
    if not line.low - reach <= abmd <= line.high + reach:
        return None
    bmd = float(line.slope * abmd + line.intercept)
    t = z = None
    if age_years >= T_FROM_YEARS:
        t, sd = reference.t_score(bmd), reference.YOUNG_SD_G_CM2
        category = reference.t_category(t)
    else:
        z, peers = reference.z_score(bmd, age_years, sex), reference.norm(age_years, sex)
        if z is None or peers is None:
            return None
        sd, category = peers[1], reference.z_category(z)
    return Estimate(
        dxa_g_cm2=bmd, error_g_cm2=line.error, t_score=t, z_score=z, score_error=line.error / sd, category=category
    )


def complete(abmd: Floats, dxa: Floats) -> tuple[Floats, Floats]:
    """The complete pairs, sorted: the order of patients then changes nothing, and each fold spans the range."""
    pairs = np.array([abmd, dxa], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    x, y = pairs[:, np.lexsort(pairs[::-1])]
    return x, y


def _ransac(x: Floats, y: Floats) -> tuple[float, float]:
    """Of lines through two pairs, take the one with the least median error, then refit on the pairs near it.

    The tolerance comes from that line's own errors. scikit-learn's comes from the spread of DXA, and lets outliers in.
    """
    one, other = np.random.default_rng(0).integers(len(x), size=(2, _TRIALS))
    apart = x[one] != x[other]
    if not apart.any():
        return 0.0, float(np.median(y))
    one, other = one[apart], other[apart]
    slopes = (y[one] - y[other]) / (x[one] - x[other])
    misses = np.abs(y - y[one, None] - slopes[:, None] * (x - x[one, None]))
    best = misses[np.median(misses, axis=1).argmin()]
    # The best of many trials flatters itself on few pairs; this is Rousseeuw's allowance for that.
    sd = _SD_PER_MAD * (1 + 5 / (len(x) - 2)) * np.median(best)
    near = best <= max(_INLIER_SDS * sd, _LEAST_TOLERANCE)
    slope, intercept = np.polyfit(x[near], y[near], 1)
    return float(slope), float(intercept)


def left_out(x: Floats, y: Floats) -> Floats:
    predicted, folds = np.empty_like(y), np.arange(len(x)) % _FOLDS
    for fold in range(_FOLDS):
        slope, intercept = _ransac(x[folds != fold], y[folds != fold])
        predicted[folds == fold] = slope * x[folds == fold] + intercept
    return predicted


def rms(errors: Floats) -> float:
    return float(np.sqrt(np.square(errors).mean()))
