"""Where things go in the pages' small charts, on axes from 0 to 100."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precedent.learning.intervals import proportion
from precedent.query.outcomes import Outcome, Procedure
from precedent.records.case import quantity, title_and_unit
from precedent.records.findings import Norm

_LEAST_COHORT = 5


@dataclass(frozen=True)
class Strip:
    """One measurement among the archive's."""

    ticks: str
    """An SVG path."""
    own: float
    normal: tuple[float, float] | None
    below: float
    """The share of the others that it is above."""


@dataclass(frozen=True)
class Bar:
    procedure: str
    words: str
    length: float
    spread: tuple[float, float]


def strip(value: float, others: Sequence[float], norm: Norm | None) -> Strip | None:
    if len(others) < _LEAST_COHORT:
        return None
    normal = [norm.mean + side * (norm.sd or 0) for side in (-1, 1)] if norm else []
    everything = np.array([value, *normal, *others], float)
    places = (3 + 94 * (everything - everything.min()) / (np.ptp(everything) or 1)).round(1).tolist()
    ticks = "".join(f"M{each} 30v40" for each in places[1 + len(normal) :])
    return Strip(ticks, places[0], (places[1], places[2]) if norm else None, float(np.less(others, value).mean()))


def outcome_bars(procedures: Mapping[str, Procedure]) -> dict[str, list[Bar]]:
    """By outcome, bars for each procedure that has it recorded, so that procedures can be set against each other."""
    charts = {}
    for column in next((each.outcomes for each in procedures.values()), ()):
        title, unit = title_and_unit(column)
        found = {name: own for name, each in procedures.items() if (own := each.outcomes[column]).known}
        if ends := [end for each in found.values() for end in each.range or ()]:
            axis = (min(0, *ends), max(0, *ends) or 1)
            charts[f"{title}: median and range"] = [_median(name, each, unit, axis) for name, each in found.items()]
        elif found:
            charts[title] = [bar for name, each in found.items() for bar in _shares(name, each)]
    return charts


def _median(procedure: str, outcome: Outcome, unit: str, axis: tuple[float, float]) -> Bar:
    assert outcome.median is not None
    assert outcome.range is not None
    middle, low, high = np.interp([outcome.median.value, *outcome.range], axis, (0, 100)).tolist()
    spread = f" ({outcome.range[0]:g} to {outcome.range[1]:g})" * (outcome.known > 1)
    words = f"{quantity(outcome.median.value, unit)}{spread}, n={outcome.known}"
    return Bar(procedure, words + _missing(outcome), middle, (low, high))


def _shares(procedure: str, outcome: Outcome) -> list[Bar]:
    """A bar shows what happened, so there is none for "none"."""
    counts = {value: each.count for value, each in (outcome.values or {}).items() if value != "none"} or {"any": 0}
    bars: list[Bar] = []
    for value, count in counts.items():
        share, words = proportion(count, outcome.known), f"{count} of {outcome.known}{_missing(outcome)}"
        spread = 100 * (share.low or 0), 100 * (share.high or 0)
        bars.append(
            Bar("" if bars else procedure, words if value == "yes" else f"{value}: {words}", 100 * share.value, spread)
        )
    return bars


def _missing(outcome: Outcome) -> str:
    return f"; {outcome.missing} not recorded" if outcome.missing else ""
