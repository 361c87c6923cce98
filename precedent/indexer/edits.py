"""Changing one case's labels and outcomes, or excluding it. Every change goes into its history."""

from collections.abc import Mapping
from dataclasses import replace

from precedent.descriptors import kind_named
from precedent.indexer import estimates
from precedent.indexer.sheets import levels
from precedent.query import filters
from precedent.query.lookup import case_with_id
from precedent.query.outcomes import PROCEDURE
from precedent.records.case import Column, Value, word
from precedent.records.errors import UsageError
from precedent.records.filter import Field
from precedent.store import clinical, history, models, vectors
from precedent.store.catalog import Catalog, Transaction

LONGEST = 500


def editable(tx: Transaction, kind: str) -> list[Column]:
    """The archive's columns, and the two that any case may be given before a sheet has brought them."""
    columns = clinical.columns(tx)
    usual = [name for name in (kind_named(kind).label, PROCEDURE) if all(each.name != name for each in columns)]
    return [*(Column(name, "label", "category") for name in usual), *columns]


def edit(catalog: Catalog, case_id: str, typed: Mapping[str, str], author: str) -> list[str]:
    """A blank removes a value. Either all are changed or none is; returns the names of those that were."""
    with catalog.writing() as tx:
        case = case_with_id(tx, case_id)
        columns = {each.name: each for each in editable(tx, case.kind)}
        if unknown := typed.keys() - columns.keys():
            raise UsageError(f"there is no label or outcome {min(unknown)!r}; a sheet can add a column")
        wanted = {name: _value(text, columns[name]) for name, text in typed.items()}
        changed = {name: value for name, value in wanted.items() if value != case.clinical.get(name)}
        for name, value in changed.items():
            old, new = (None if each is None else word(each) for each in (case.clinical.get(name), value))
            history.add(tx, case.id, author, name, old, new)
            if new and (column := columns[name]).type == "category":
                clinical.put_columns(tx, [replace(column, levels=tuple(sorted({*column.levels, new})))])
        values = {name: value for name, value in {**case.clinical, **changed}.items() if value is not None}
        clinical.put_charts(tx, [replace(clinical.charts(tx, [case.id])[case.id], clinical=values)])
        model = models.required(tx, case.kind)
        vectors.regroup(tx, model, case.id)
        estimates.update(tx, model, [case_with_id(tx, case.id)])
    return list(changed)


def exclude(catalog: Catalog, case_id: str, *, excluded: bool, reason: str, author: str) -> None:
    with catalog.writing() as tx:
        if case_with_id(tx, case_id).excluded != excluded:
            clinical.put_excluded(tx, case_id, excluded=excluded)
            said = ": ".join(filter(None, [word(excluded), tidy(reason)]))
            history.add(tx, case_id, author, "excluded", word(not excluded), said)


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
    return int(value) if isinstance(value, float) and value.is_integer() else value
