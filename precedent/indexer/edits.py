"""Changing one case's labels and outcomes, or excluding it. Every change goes into its history."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from precedent.descriptors import kind_named
from precedent.indexer import estimates
from precedent.indexer.sheets import levels
from precedent.query import filters
from precedent.query.lookup import case_with_id
from precedent.query.outcomes import PROCEDURE
from precedent.records.case import Case, Column, Value, title_and_unit, word
from precedent.records.errors import UsageError
from precedent.records.filter import Field
from precedent.store import clinical, history, models, vectors
from precedent.store.catalog import Catalog, Transaction
from precedent.store.clinical import Chart
from precedent.store.filters import SURGERY_DATE
from precedent.store.history import Change

LONGEST = 500


def editable(tx: Transaction, kind: str) -> list[Column]:
    """The archive's columns, and the two that any case may be given before a sheet has brought them."""
    columns = clinical.columns(tx)
    usual = [name for name in (kind_named(kind).label, PROCEDURE) if all(each.name != name for each in columns)]
    return [*(Column(name, "label", "category") for name in usual), *columns]


def usual(tx: Transaction, case: Case, peers: Sequence[str]) -> set[str]:
    held = {name for chart in clinical.charts(tx, peers).values() for name in chart.clinical}
    return {kind_named(case.kind).label, PROCEDURE, *case.clinical, *held}


def edit(catalog: Catalog, case_id: str, typed: Mapping[str, str], author: str, *, siblings: bool = False) -> list[str]:
    """A blank removes a value. Either all are changed or none is; returns the values that no case had before.

    With `siblings`, so is the same old value on the patient's other scans of that kind and operation.
    """
    with catalog.writing() as tx:
        case = case_with_id(tx, case_id)
        columns = {each.name: each for each in editable(tx, case.kind)}
        if unknown := typed.keys() - columns.keys():
            raise UsageError(f"there is no label or outcome {min(unknown)!r}; a sheet can add a column")
        wanted = {name: _value(text, columns[name]) for name, text in typed.items()}
        fresh = {
            name: str(value)
            for name, value in wanted.items()
            if value and columns[name].type == "category" and value not in columns[name].levels
        }
        clinical.put_columns(
            tx,
            [
                replace(columns[name], levels=tuple(sorted({*columns[name].levels, level})))
                for name, level in fresh.items()
            ],
        )
        for chart in clinical.charts_by_patient(tx, [case.patient])[case.patient]:
            agrees = {name for name in (SURGERY_DATE, *wanted) if chart.clinical.get(name) == case.clinical.get(name)}
            if chart.id == case.id or (siblings and chart.kind == case.kind and SURGERY_DATE in agrees):
                _change(tx, chart, {name: value for name, value in wanted.items() if name in agrees}, author)
    return list(fresh.values())


def _change(tx: Transaction, chart: Chart, wanted: Mapping[str, Value | None], author: str) -> None:
    values = {name: value for name, value in {**chart.clinical, **wanted}.items() if value is not None}
    history.add(tx, author, history.changes(chart.id, chart.clinical, values))
    clinical.put_charts(tx, [replace(chart, clinical=values)])
    model = models.required(tx, chart.kind)
    vectors.regroup(tx, model, chart.id)
    estimates.update(tx, model, [case_with_id(tx, chart.id)])


def exclude(catalog: Catalog, case_id: str, *, excluded: bool, reason: str, author: str) -> None:
    with catalog.writing() as tx:
        if case_with_id(tx, case_id).excluded != excluded:
            clinical.put_excluded(tx, case_id, excluded=excluded)
            said = ": ".join(filter(None, [word(excluded), tidy(reason)]))
            history.add(tx, author, [Change(case_id, "excluded", word(not excluded), said)])


def tidy(typed: str, longest: int = LONGEST) -> str:
    """With single spaces, and nothing that does not print."""
    if len(typed) > longest:
        raise UsageError(f"that text is over {longest:,} characters long; shorten it")
    return " ".join("".join(each if each.isprintable() else " " for each in typed).split())


def _value(typed: str, column: Column) -> Value | None:
    if not (text := tidy(typed)):
        return None
    if column.type == "category":
        return levels.spell([text], column.name, column)[text]
    value = filters.value(text, Field(column.name, "clinical", column.type))
    title, unit = title_and_unit(column.name)
    if unit and isinstance(value, float) and value < 0 and not {"change", "difference", "delta"} & set(title.split()):
        raise UsageError(f"{title} cannot be less than 0 {unit}")
    return int(value) if isinstance(value, float) and value.is_integer() else value
