"""The trade between sensitivity and specificity."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_curve

from precedent.learning import intervals
from precedent.learning.intervals import Estimate
from precedent.records.arrays import Floats, Mask


@dataclass(frozen=True, kw_only=True)
class Cutoff:
    probability: float
    """A class is called from this on."""
    sensitivity: Estimate
    specificity: Estimate


def reaching(chances: Floats, is_it: Mask, *, sensitivity: float = 0, specificity: float = 0) -> Cutoff:
    """The one that meets the given figure and does best by the other, and then by that one."""
    alarms, hits, cuts = roc_curve(is_it, chances, drop_intermediate=False)
    if sensitivity:
        at = np.flatnonzero(alarms == alarms[hits >= sensitivity][0])[-1]
    else:
        at = np.flatnonzero(hits == hits[1 - alarms >= specificity][-1])[0]
    called = chances >= cuts[at]
    return Cutoff(
        probability=min(float(cuts[at]), 1),
        sensitivity=intervals.proportion(int(called[is_it].sum()), int(is_it.sum())),
        specificity=intervals.proportion(int((~called[~is_it]).sum()), int((~is_it).sum())),
    )
