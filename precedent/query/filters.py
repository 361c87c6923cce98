"""Reading filters such as `age_months<12` and `diagnosis=sagittal,metopic`."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import cast

from precedent.descriptors import KINDS
from precedent.records.case import Column, Value
from precedent.records.errors import UsageError
from precedent.records.filter import FACT_FIELDS, KIND, PATIENT, STAGE, SUBCLASS, Field, Filter, Operator
from precedent.store import cases, clinical, models
from precedent.store.catalog import Transaction
from precedent.store.memo import remembered

LONGEST = 1000
MOST = 50
_SUGGESTED = 8
_SHAPE = re.compile(r"\s*([^=!<>]+?)\s*(<=|>=|!=|==?|<|>)\s*([^=<>\s].*?)\s*", re.DOTALL)
_BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_SEXES = {"female": "F", "male": "M"}
_EXPECTED = {"number": "a number, such as 12.5", "date": "a date, such as 2024-03-31", "boolean": "yes or no"}


def fields(columns: Iterable[Column] = (), subclasses: Iterable[str] = ()) -> dict[str, Field]:
    """Everything that can be filtered by, given the archive's clinical columns."""
    known = [
        *FACT_FIELDS,
        replace(KIND, levels=tuple(kind.name for kind in KINDS)),
        replace(SUBCLASS, levels=tuple(subclasses)),
    ]
    for kind in KINDS:
        known += [Field(measure.name, "measurements", "number") for measure in kind.measures]
        known += [Field(name, "traits", "category", levels) for name, levels in kind.traits.items()]
    known += [Field(column.name, "clinical", column.type, column.levels) for column in columns]
    return {field.name: field for field in known}


def read(tx: Transaction, texts: Sequence[str]) -> list[Filter]:
    """Parsed against the fields that the archive has."""
    if not texts:
        return []
    return parse(texts, _known(tx))


@remembered
def _known(tx: Transaction) -> dict[str, Field]:
    subclasses = [name for model in models.all_active(tx) if model.subclasses for name in model.subclasses.names]
    return fields(clinical.columns(tx), subclasses)


def why_none(tx: Transaction, texts: Sequence[str]) -> list[str]:
    """For filters that no case passes together: what each does alone."""
    notes, total = [], cases.count(tx)
    for text, each in zip(texts, read(tx, texts), strict=True):
        values = f" ({', '.join(each.field.levels[:12])})" if each.field.levels else ""
        having = cases.count(tx, [Filter(STAGE, "!=", ("unknown",))] * (each.field == STAGE), having=each.field)
        notes.append(
            f"{cases.count(tx, [each]):,} of {total:,} cases pass {text}; {having:,} have a value for it{values}"
        )
    return notes


def parse(texts: Sequence[str], known: Mapping[str, Field]) -> list[Filter]:
    if len(texts) > MOST or any(len(text) > LONGEST for text in texts):
        raise UsageError(f"there may be {MOST} filters, of {LONGEST} characters each")
    return [_parse(text, known) for text in texts]


def _parse(text: str, known: Mapping[str, Field]) -> Filter:
    shape = _SHAPE.fullmatch(text)
    if not shape or not text.isprintable():
        raise UsageError(f"cannot read the filter {text!r}; write it as age_months<12 or diagnosis=sagittal")
    name, operator, typed = re.sub(r"[\s-]+", "_", shape[1].lower()), shape[2].replace("==", "="), shape[3]
    if name not in known:
        close = sorted((other for other in known if f"_{name}" in f"_{other}"), key=len) or difflib.get_close_matches(
            name, known, 3
        )
        others = [other for other, field in known.items() if field.place != "measurements"]
        raise UsageError(f"cases have no {name!r} to filter by; try {', '.join(close[:_SUGGESTED] or others)}")
    field, is_equality = known[name], operator in ("=", "!=")
    if not is_equality and field.type not in ("number", "date"):
        raise UsageError(f"{name} holds words, which have no order: use = or != in {text!r}")
    is_list = is_equality and field.type in ("category", "boolean") and _level(typed, field) is None
    parts = typed.split(",") if is_list else [typed]
    return Filter(field, cast(Operator, operator), tuple(value(part.strip().strip("'\""), field) for part in parts))


def value(typed: str, field: Field) -> Value:
    try:
        if field.type == "number" and math.isfinite(number := float(typed)):
            return number
        if field.type == "date":
            return date.fromisoformat(typed).isoformat()
        if field.type == "boolean":
            return _BOOLEANS[typed.lower()]
    except (ValueError, KeyError):
        pass
    if field.type in _EXPECTED:
        raise UsageError(f"{field.name} must be {_EXPECTED[field.type]}, not {typed!r}")
    if field == PATIENT and not typed.startswith("p-"):
        raise UsageError(
            "patient is an id that starts with p-, not a record number; those are looked up in the web app"
        )
    if field.type == "text":
        return typed
    # A word that no case has is kept: it simply matches nothing. One that is nearly a known word is a slip.
    level = _level(typed, field)
    close = [
        each
        for word in (typed, *typed.split())
        for each in difflib.get_close_matches(word.lower(), field.levels, 1, 0.85)
    ]
    close += [each for each in field.levels if len(typed) > 2 and each.startswith(typed.lower())]
    if level is None and close:
        raise UsageError(f"no case has {field.name} {typed!r}; did you mean {close[0]!r}?")
    return level or typed


def _level(typed: str, field: Field) -> str | None:
    wanted = (_SEXES.get(typed.lower(), typed) if field.name == "sex" else typed).casefold()
    return next((level for level in field.levels if level.casefold() == wanted), None)
