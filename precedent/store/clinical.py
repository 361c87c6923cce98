"""The columns that sheets have brought, and their values on cases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date

import sqlalchemy as sa

from precedent.records.case import Column, Value
from precedent.records.errors import UsageError
from precedent.store import schema
from precedent.store.catalog import Transaction, batches
from precedent.store.memo import remembered
from precedent.store.pseudonyms import Handle
from precedent.store.schema import cases, handles

_IS_RECORD_NUMBER = handles.c.scheme.in_(["mrn", "mrn_bare"])


@dataclass(frozen=True, slots=True)
class Chart:
    """The part of a case that a sheet is matched against, and may change."""

    id: str
    kind: str
    name: str | None
    patient: str
    age_months: float | None
    sex: str | None
    study_date: date | None
    clinical: Mapping[str, Value]


@remembered
def columns(tx: Transaction) -> list[Column]:
    """In the order in which they were first imported."""
    rows = tx.execute(schema.columns.select().order_by(schema.columns.c.position))
    return [Column(row.name, row.role, row.type, tuple(row.levels)) for row in rows]


def put_columns(tx: Transaction, wanted: Sequence[Column]) -> None:
    """Add columns, or replace those of the same names where they stand."""
    stored = columns(tx)
    merged = list({column.name: column for column in (*stored, *wanted)}.values())
    if merged != stored:
        tx.execute(schema.columns.delete())
        tx.execute(schema.columns.insert(), [asdict(each) | {"position": at} for at, each in enumerate(merged)])


def drop_column(tx: Transaction, name: str) -> int:
    """Remove a label or outcome, with its levels and its values. Returns how many cases had one."""
    known = [column.name for column in columns(tx)]
    if name not in known:
        raise UsageError(f"the archive has no column `{name}`; it has {', '.join(known) or 'none'}")
    tx.execute(schema.columns.delete().where(schema.columns.c.name == name))
    tx.execute(schema.edits.delete().where(schema.edits.c.field == name))
    # Sifted here, because SQLite's JSON paths do not find every name that has an accent.
    ids = [case for case, values in tx.execute(sa.select(cases.c.id, cases.c.clinical)) if name in values]
    for batch in batches(ids):
        held = charts(tx, batch).values()
        put_charts(tx, [replace(chart, clinical=_without(chart.clinical, name)) for chart in held])
    return len(ids)


def charts(tx: Transaction, ids: Iterable[str]) -> dict[str, Chart]:
    """The cases that exist among `ids`."""
    return {chart.id: chart for chart in _charts(tx, cases.c.id, ids)}


def charts_by_patient(tx: Transaction, patients: Iterable[str]) -> dict[str, list[Chart]]:
    found = defaultdict(list)
    for chart in _charts(tx, cases.c.patient, patients):
        found[chart.patient].append(chart)
    return dict(found)


def put_charts(tx: Transaction, changed: Sequence[Chart]) -> None:
    update = cases.update().where(cases.c.id == sa.bindparam("case"))
    editable = ("patient", "age_months", "sex", "study_date", "clinical")
    for batch in batches(changed):
        tx.execute(update, [{"case": each.id} | {name: getattr(each, name) for name in editable} for each in batch])


def put_excluded(tx: Transaction, case_id: str, *, excluded: bool) -> None:
    tx.execute(cases.update().where(cases.c.id == case_id).values(excluded=excluded))


def record_numbers(tx: Transaction, ids: Sequence[str]) -> dict[str, set[Handle]]:
    """The handles of each case's record number; a case that has none is left out."""
    found = defaultdict(set)
    for batch in batches(ids):
        for row in tx.execute(handles.select().where(handles.c.case_id.in_(batch), _IS_RECORD_NUMBER)):
            found[row.case_id].add(Handle(row.scheme, row.value))
    return dict(found)


def put_record_numbers(tx: Transaction, numbers: Mapping[str, Iterable[Handle]]) -> None:
    """Replace these cases' record numbers, so that one that was mistyped ties the case to nobody."""
    for batch in batches(list(numbers)):
        tx.execute(handles.delete().where(handles.c.case_id.in_(batch), _IS_RECORD_NUMBER))
        tx.execute(handles.insert(), [{"case_id": case, **vars(each)} for case in batch for each in numbers[case]])


def _without(values: Mapping[str, Value], name: str) -> dict[str, Value]:
    return {other: value for other, value in values.items() if other != name}


def _charts(tx: Transaction, by: sa.ColumnElement[str], values: Iterable[str]) -> list[Chart]:
    query = sa.select(*(cases.c[name] for name in Chart.__slots__))
    return [Chart(*row) for batch in batches(sorted(set(values))) for row in tx.execute(query.where(by.in_(batch)))]
