"""What is to be predicted, from what, and the answer for one case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from precedent.records.case import Case, Value, word
from precedent.records.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What a user asked for. It is kept, so that the same can be learned again."""

    column: str
    using: Sequence[str] | None = None
    """The inputs besides the scan's measurements. None is age, sex and every label."""
    detect: str | None = None
    """The class of which sensitivity and specificity speak."""
    sensitivity: float | None = None
    specificity: float | None = None

    def __post_init__(self) -> None:
        if self.using is not None:
            object.__setattr__(self, "using", [self.using] if isinstance(self.using, str) else list(self.using))
        asked = [each for each in (self.sensitivity, self.specificity) if each is not None]
        if len(asked) > 1:
            raise UsageError("ask for a sensitivity or a specificity; the other follows from it")
        if not all(0 < each <= 1 for each in asked):
            raise UsageError("a sensitivity or specificity is a share, such as 0.9")


@dataclass(frozen=True, kw_only=True)
class Input:
    name: str
    sort: str
    """Inputs of one sort make a feature set: a unit of measurement, or `CLINICAL`."""
    levels: Sequence[str] = ()
    """Of a category. Any other value counts as missing."""
    rare: Sequence[str] = ()
    """The others that were seen."""
    span: Sequence[float] = ()
    """The least and greatest of a number that were learned from, slips aside."""
    tells_by_absence: bool = False
    """That it was not measured is an input too."""

    @property
    def is_label(self) -> bool:
        """It comes from a sheet, so a new scan lacks it."""
        return self.sort == CLINICAL and self.name not in ("age_months", "sex")

    @property
    def width(self) -> int:
        return len(self.levels) or 1 + self.tells_by_absence

    def knows(self, value: Value | None) -> bool:
        return value is not None and (word(value) in self.levels if self.levels else not isinstance(value, str))

    def encode(self, value: Value | None) -> list[float]:
        if value is None or not self.knows(value):
            return [np.nan, 1] if self.tells_by_absence else [np.nan] * self.width
        return [float(word(value) == each) for each in self.levels] or [float(value), 0][: self.width]


CLINICAL = "clinical"


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A class with its probability, or a number with its 90% interval."""

    value: str | float
    probability: float | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)
    low: float | None = None
    high: float | None = None
    cutoff: tuple[str, float] | None = None
    """A class that is called from this probability on, whichever is likeliest."""
    generated: bool = False
    """It was learned from invented outcomes."""
    missing: Sequence[str] = ()
    """The clinical inputs that the case lacks, which the interval or probability allows for."""


def is_slip(value: Value | None, span: Sequence[float]) -> bool:
    return bool(span) and isinstance(value, int | float) and not span[0] <= value <= span[1]


def inputs_of(case: Case) -> dict[str, Value]:
    """All that may be predicted from. No outcome is among it."""
    facts = {"age_months": case.facts.age_months, "sex": case.facts.sex}
    return {**case.measurements, **case.labels, **{name: each for name, each in facts.items() if each is not None}}
