"""A fitted model with its measure of doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precedent.learning.prediction.gaps import Gaps
from precedent.learning.prediction.member import Member, vote
from precedent.records.arrays import Floats, softmax

COVERAGE = 0.9


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """What held-out patients showed."""

    temperature: float = 1
    """For classes: it sharpens or softens their probabilities until they are true to life."""
    noise: float = 0
    """For numbers: the variance of the error where no input is missing."""
    gap_weight: float = 1
    """How much more a missing input matters than the model's own shrunken slopes say."""
    reach: float = 0
    """How many standard deviations the interval spans on each side."""
    is_logged: bool = False
    """The logarithm of one more than the number was learned."""
    least: float | None = None
    """Zero, for a number that was never negative."""
    most: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Fitted:
    gaps: Gaps
    members: Sequence[Member]
    doubt: Doubt

    def probabilities(self, X: Floats) -> Floats:
        return tempered(over_gaps(self.members, self.gaps.drawn(X))[0], self.doubt.temperature)

    def intervals(self, X: Floats) -> Floats:
        """Each row's low, middle and high. Missing inputs widen it by as much as they matter."""
        (middle, variance), doubt = over_gaps(self.members, self.gaps.drawn(X)), self.doubt
        bounds = middle + doubt.reach * np.sqrt(doubt.noise + doubt.gap_weight * variance) * np.array([-1, 0, 1])
        bounds = np.expm1(bounds) if doubt.is_logged else bounds
        return np.asarray(np.clip(bounds, doubt.least, doubt.most))


def over_gaps(members: Sequence[Member], drawn: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of the vote, over the fillings of each row."""
    votes = np.array([vote(members, each) for each in drawn])
    return votes.mean(axis=0), votes.var(axis=0)


def tempered(probabilities: Floats, temperature: float) -> Floats:
    return softmax(np.log(probabilities + 1e-4) / temperature)
