"""How cases read in the terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping
from itertools import groupby, islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from precedent.cli.terminal import say, table
from precedent.descriptors import kind_named
from precedent.descriptors.kind import headlines
from precedent.query.wording import GENERATED, about, age, estimate, norm
from precedent.records.case import Case, spoken
from precedent.records.findings import Norm
from precedent.records.lumen import Lesion
from precedent.records.prediction import Prediction

if TYPE_CHECKING:
    from precedent.query.overview import Detail

_INDENT = "    "
_TITLE_WIDTH = 10


def heading(case: Case, lead: str = "", title: str | None = None) -> None:
    details = ", ".join([*([case.id] if case.name and not title else []), *about(case)])
    say((lead + (title or case.title), "bold"), "  ", (details, "dim"))
    if case.excluded:
        say(_INDENT, ("excluded by an editor: it is offered as no precedent", "yellow"))
    if case.facts.generated:
        say(_INDENT, (GENERATED, "yellow"))


def line(title: str, items: Iterable[str]) -> None:
    """A title and its items, wrapped between items."""
    width = max(shutil.get_terminal_size((120, 0)).columns - len(_INDENT) - _TITLE_WIDTH, 30)
    # Spaces within an item are hidden from the wrapping.
    text = "; ".join(item.replace(" ", "\0") for item in items)
    for index, part in enumerate(textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)):
        say(_INDENT, (("" if index else title).ljust(_TITLE_WIDTH), "dim"), part.replace("\0", " "))


def clinical(case: Case) -> None:
    line(
        "labels",
        [*starmap(spoken, case.labels.items()), *([spoken("subclass", case.subclass)] if case.subclass else [])],
    )
    line("outcomes", starmap(spoken, case.outcomes.items()))


def estimates(predicted: Mapping[str, Prediction]) -> None:
    for name, each in predicted.items():
        line("estimate", "{}: {}, {}".format(*estimate(name, each)).split("; "))


def flags(found: Iterable[str]) -> None:
    for flag in found:
        say(_INDENT, ("note".ljust(_TITLE_WIDTH), "dim"), (flag, "yellow"))


def lesions(found: Iterable[Lesion]) -> None:
    for each in found:
        where = f"{each.site} at {each.x:.0f},{each.y:.0f}" + ", overlapped" * each.overlapped
        line("lesion", [f"{each.stenosis_pct:.0f}%", where, each.sizes])


def pictures(files: Mapping[str, Path]) -> None:
    if files:
        line("pictures", [f"{next(iter(files.values())).parent} ({', '.join(files)})"])


def measurements(kind: str, values: Mapping[str, float], norms: Mapping[str, Norm]) -> None:
    """Those of the whole, then a column for each part."""
    present = [each for each in kind_named(kind).measures if each.name in values]
    rows = [
        (each.title, each.figure(values), each.unit, norm(norms.get(each.name), each))
        for each in present
        if not each.part
    ]
    table(("", "", "", ""), rows, numbers=[1], indent=_INDENT)
    parts = {part: list(group) for part, group in groupby(present, key=lambda each: each.part) if part}
    if parts:
        say()
        by_part = [
            (row[0].title, *(each.figure(values) for each in row), row[0].unit)
            for row in zip(*parts.values(), strict=True)
        ]
        table(("", *parts, ""), by_part, numbers=range(1, len(parts) + 1), indent=_INDENT)


def detail(found: "Detail") -> None:
    heading(found.case)
    line(
        "patient",
        [
            found.case.patient,
            *(f"also {other.title} ({', '.join(about(other))})" for other in found.same_patient),
        ],
    )
    line("kind", [traits(found.case.kind, found.case.traits)])
    clinical(found.case)
    lesions(found.lesions)
    estimates(found.predicted)
    flags([*found.case.flags, *found.notes])
    pictures(found.renderings)
    say()
    measurements(found.case.kind, found.case.measurements, found.norms)


def traits(kind: str, found: Mapping[str, str]) -> str:
    return ", ".join(
        [kind, *(f"{name.replace('_', ' ')}: {found[name]}" for name in kind_named(kind).traits if name in found)]
    )


def case_tables(cases: Iterable[Case]) -> None:
    """A table for each kind, since each has its own measurements."""
    for kind, group in groupby(cases, key=lambda case: case.kind):
        members, foremost = list(group), next(iter(kind_named(kind).traits))
        measured = {name for case in members for name in case.measurements}
        shown = [each for each in kind_named(kind).measures if each.headline and each.name in measured]
        rows = [
            (
                case.id,
                case.name or "",
                age(case.facts.age_months),
                case.facts.sex or "",
                case.traits.get(foremost, ""),
                *(each.text(case.measurements) if each.name in case.measurements else "" for each in shown),
                "(generated) " * case.facts.generated + "; ".join(islice(starmap(spoken, case.labels.items()), 2)),
            )
            for case in members
        ]
        header = (
            f"{kind.title()} case",
            "Name",
            "Age",
            "Sex",
            foremost.title(),
            *(str(each.headline) for each in shown),
            "Labels",
        )
        table(header, rows, numbers=[2, *range(5, 5 + len(shown))])


def confirm(cases: Iterable[Case], question: str) -> None:
    """Ends the command unless the user, who is shown the cases, says yes."""
    for case in cases:
        say(f"{case.patient}  {case.title}  {', '.join([case.kind, *about(case)])}", err=True)
    click.confirm(question, abort=True, err=True)


def headline_texts(case: Case) -> dict[str, str]:
    return headlines(kind_named(case.kind), case.measurements)


def headline_measures(case: Case, norms: Mapping[str, Norm]) -> None:
    texts, named = headline_texts(case), {each.name: each for each in kind_named(case.kind).measures}
    line(
        "measures",
        (text + (f" ({norm(norms[name], named[name])})" if name in norms else "") for name, text in texts.items()),
    )
