"""An atlas as dots, rings and a legend."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precedent.query.atlas import Atlas
from precedent.records.arrays import Floats
from precedent.records.case import Case, Value, word

SIZE = np.array([1000, 620])
_MARGIN = 50
_COLOURS, _STEPS = 7, 5
_UNKNOWN = "not recorded"


@dataclass(frozen=True)
class Dot:
    case: Case
    x: float
    y: float
    group: str


@dataclass(frozen=True)
class Ring:
    """About a subclass."""

    name: str
    x: float
    y: float
    radii: tuple[float, float]
    degrees: float


@dataclass(frozen=True)
class Drawn:
    dots: Sequence[Dot]
    rings: Sequence[Ring]
    legend: Mapping[str, tuple[str, int]]
    """Each group's colour, by its name in the style sheet, and its size."""
    example: Sequence[float] | None


def colourings(cases: Sequence[Case]) -> list[str]:
    """Whatever some of the cases have, labels first."""
    return list(dict.fromkeys(name for case in cases for name in _values(case)))


def draw(atlas: Atlas, colour_by: str) -> Drawn:
    everything = np.vstack([atlas.places, *([] if atlas.example is None else [atlas.example])])
    low, high = (everything.min(axis=0), everything.max(axis=0)) if len(everything) else (np.zeros(2), np.ones(2))
    scale = ((SIZE - 2 * _MARGIN) / (high - low + 1e-9)).min()
    places = ((everything - (low + high) / 2) * scale + SIZE / 2).round(1)
    groups, colours = _groups([_values(case).get(colour_by) for case in atlas.cases])
    subclasses, sizes = np.array([case.subclass or "" for case in atlas.cases]), Counter(groups)
    return Drawn(
        dots=[
            Dot(case, x, y, group) for case, (x, y), group in zip(atlas.cases, places.tolist(), groups, strict=False)
        ],
        rings=[
            _ring(name, places[np.flatnonzero(subclasses == name)]) for name in sorted(set(subclasses.tolist()) - {""})
        ],
        legend={name: (colour, sizes[name]) for name, colour in colours.items() if sizes[name]},
        example=None if atlas.example is None else places[-1].tolist(),
    )


def _values(case: Case) -> dict[str, Value]:
    facts = {"subclass": case.subclass, "sex": case.facts.sex, "age_months": case.facts.age_months}
    return {**case.clinical, **case.traits, **{name: each for name, each in facts.items() if each is not None}}


def _groups(values: Sequence[Value | None]) -> tuple[list[str], dict[str, str]]:
    numbers = [each for each in values if isinstance(each, int | float) and not isinstance(each, bool)]
    if numbers:
        parts = [each for each in np.array_split(np.unique(numbers), _STEPS) if len(each)]
        spans = [" to ".join(dict.fromkeys(f"{end:.4g}" for end in each[[0, -1]])) for each in parts]
        names = {word(value): span for part, span in zip(parts, spans, strict=True) for value in part.tolist()}
        colours = {span: f"step{at * (_STEPS - 1) // max(len(spans) - 1, 1)}" for at, span in enumerate(spans)}
    else:
        common = Counter(word(each) for each in values if each is not None).most_common(_COLOURS)
        names = {name: name for name, _ in sorted(common)}
        colours = {name: f"hue{at}" for at, name in enumerate(names)}
    groups = [_UNKNOWN if each is None else names.get(word(each), "others") for each in values]
    return groups, {
        **colours,
        **{name: colours.get(name, colour) for name, colour in (("others", "other"), (_UNKNOWN, "none"))},
    }


def _ring(name: str, places: Floats) -> Ring:
    variances, axes = np.linalg.eigh(np.cov(places.T, bias=True))
    (x, y), (narrow, wide) = places.mean(axis=0).tolist(), (14 + 1.7 * np.sqrt(variances.clip(0))).tolist()
    return Ring(name, x, y, (wide, narrow), float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1]))))
