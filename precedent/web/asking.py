"""Filters and searches as they are written in an address, and links to their neighbours.

There is no box for a filter in free text, where a record number might be typed and so end up in a link.
"""

import math
from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from flask import request

from precedent.descriptors import kind_named
from precedent.query.answer import Question
from precedent.records.case import Column, title_and_unit
from precedent.records.errors import UsageError
from precedent.records.model import Model

MOST_RESULTS = 60
SLIDER_STEPS = 4
"""Each way. A step doubles or halves a facet's weight, and the last to the left takes the facet out."""
_SIGNS = {"is": "=", "min": ">=", "max": "<="}


def where() -> list[str]:
    """From `is.sex=F`, `min.cephalic_index=70` and the like."""
    months = 1 if request.args.get("age_in") == "months" else 12
    found = []
    for key, typed in request.args.items():
        sort, _, name = key.partition(".")
        if sort in _SIGNS and typed.strip() and name == "age":
            # Someone is 60 until their 61st birthday.
            found.append(f"age_months{'>=' if sort == 'min' else '<'}{(number(key, 0) + (sort == 'max')) * months:g}")
        elif sort in _SIGNS and typed.strip():
            found.append(f"{name}{_SIGNS[sort]}{typed}")
    return found


def given() -> list[str]:
    pairs = ((key.partition("."), typed) for key, typed in request.args.items())
    return [f"{name}={typed}" for (sort, _, name), typed in pairs if sort == "given" and typed.strip()]


def question(model: Model) -> Question:
    steps = {each: min(number(f"w.{each.name}", 0), SLIDER_STEPS) for each in model.facets}
    return Question(
        k=int(min(number("k", 12), MOST_RESULTS)),
        where=where(),
        given=given(),
        weights={each.name: each.weight * 2**step * (step > -SLIDER_STEPS) for each, step in steps.items()},
        like=request.args.getlist("like")[:MOST_RESULTS],
        unlike=request.args.getlist("unlike")[:MOST_RESULTS],
    )


def number(key: str, otherwise: float) -> float:
    value = request.args.get(key, math.nan, type=float) if request.args.get(key) else otherwise
    if not math.isfinite(value):
        raise UsageError(f"{key} must be a number")
    return value


def ranges(kind: str | None, columns: Sequence[Column]) -> dict[str, tuple[str, str]]:
    """The numbers that can be bounded, each with its title and unit."""
    measures = [each for each in kind_named(kind).measures if not each.part] if kind else []
    return {
        **{each.name: (each.title, each.unit) for each in measures if each.headline or each.unit == "°"},
        **{each.name: title_and_unit(each.name) for each in columns if each.type == "number"},
    }


def is_bounded(names: Iterable[str]) -> bool:
    return any(request.args.get(f"{end}.{name}") for name in names for end in ("min", "max"))


def is_weighted() -> bool:
    return any(key.startswith("w.") for key in request.args)


def query_with(**changes: object) -> str:
    """The present query string, with some values replaced. None removes one."""
    kept = {key: values for key, values in request.args.lists() if any(values)}
    return "?" + urlencode({key: value for key, value in (kept | changes).items() if value is not None}, doseq=True)


def steered(case_id: str, way: str | None) -> str:
    """The query string with a case made `like` or `unlike`, or neither."""
    others = {key: [each for each in request.args.getlist(key) if each != case_id] for key in ("like", "unlike")}
    return query_with(**{key: [*ids, *[case_id] * (key == way)] for key, ids in others.items()})
