"""The words and helpers that templates may use."""

import re
from collections.abc import Sequence

from flask import Flask, g, url_for
from flask_wtf.csrf import generate_csrf
from jinja2 import StrictUndefined

from precedent.descriptors import KINDS, kind_named
from precedent.descriptors.kind import Measure, headlines
from precedent.query import wording
from precedent.records.case import Case, Value, quantity, title_and_unit, word
from precedent.records.model import LEARNED
from precedent.team import shortlist
from precedent.web import asking, charts
from precedent.web.context import desk, settings

_INITIALS = {"asa", "bmd", "bmi", "ct", "dxa", "ebl", "ffr", "hu", "icu", "los", "mace", "picu"}


def install(app: Flask, **constants: object) -> None:
    environment = app.jinja_env
    environment.undefined, environment.trim_blocks, environment.lstrip_blocks = StrictUndefined, True, True
    environment.filters |= {
        "about": lambda case: ", ".join(wording.about(case)),
        "change": _change,
        "except": lambda mapping, name: {key: value for key, value in mapping.items() if key != name},
        "figures": _figures,
        "heading": _heading,
        "estimate": lambda found, name: wording.estimate(name, found),
        "predictor": wording.predictor,
        "failed": wording.failed,
        "moment": wording.moment,
        "pulled": wording.pulled,
        "mix": wording.mix,
        "norm": wording.norm,
        "plain": lambda text: re.sub("`([^`]*)`", r"“\1”", text),
        "percent": lambda share: f"{min(share, 0.99) if share < 1 else 1:.0%}",
        "sentence": _sentence,
        "thousands": lambda count: f"{count:,}",
        "twice": lambda each: (each, each),
        "unit": lambda name: title_and_unit(name)[1],
        "valued": _valued,
        "word": word,
    }
    environment.globals |= constants | {
        "asking": asking,
        "charts": charts,
        "csrf_token": generate_csrf,
        "facet_title": lambda kind, name: (
            "Learned from labels" if name == LEARNED else kind_named(kind).facet_titles[name]
        ),
        "kind_named": kind_named,
        "kinds": KINDS,
        "picture": lambda key, role: url_for("case.picture", key=key, role=role),
        "settings": settings,
        "shortlisted": _shortlisted,
    }


def _figures(case: Case) -> list[tuple[str, str]]:
    """The headline measurements, under their full titles."""
    kind = kind_named(case.kind)
    shown = headlines(kind, case.measurements)
    return [(each.title, each.text(case.measurements)) for each in kind.measures if each.name in shown]


def _change(measure: Measure, cases: Sequence[Case]) -> str:
    one, other = (case.measurements.get(measure.name) for case in cases)
    if one is None or other is None:
        return ""
    change = round(other, measure.decimals) - round(one, measure.decimals)  # Of the figures as they are shown.
    return "+" * (change > 0) + measure.show(change) if change else "0"


def _valued(value: Value, name: str) -> str:
    return word(value) if isinstance(value, bool | str) else quantity(value, title_and_unit(name)[1])


def _heading(name: str) -> str:
    if title := next((kind.trait_titles[name] for kind in KINDS if name in kind.trait_titles), None):
        return title
    return _sentence(" ".join(each.upper() if each in _INITIALS else each for each in title_and_unit(name)[0].split()))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _shortlisted() -> dict[str, str]:
    if "shortlisted" not in g:
        g.shortlisted = shortlist.notes(desk())
    found: dict[str, str] = g.shortlisted
    return found
