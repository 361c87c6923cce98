"""Reading cases from the catalog."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from precedent.records.case import Case, Column, Value
from precedent.records.filter import ID, KIND, Field, Filter
from precedent.records.findings import Anatomy
from precedent.records.patient import Facts
from precedent.store import clinical, schema
from precedent.store.arrays import Packed
from precedent.store.catalog import Transaction, batches
from precedent.store.filters import passes, stage, stored, subclass
from precedent.store.memo import remembered
from precedent.store.pseudonyms import Handle
from precedent.store.schema import cases

CASES = sa.select(cases, stage(cases).label("stage"), subclass(cases).label("subclass"))


def get(tx: Transaction, ids: Sequence[str]) -> dict[str, Case]:
    """The cases that exist among `ids`."""
    columns = clinical.columns(tx)
    rows = (row for batch in batches(ids) for row in tx.execute(CASES.where(cases.c.id.in_(batch))))
    return {row.id: case_of(row._mapping, columns) for row in rows}


def matching(tx: Transaction, filters: Sequence[Filter]) -> Iterator[Case]:
    """Every case that passes the filters, by kind, name and date, read a little at a time."""
    columns = clinical.columns(tx)
    query = CASES.where(passes(cases, filters))
    query = query.order_by(cases.c.kind, cases.c.name.nulls_last(), cases.c.study_date.nulls_last(), cases.c.id)
    for row in tx.execute(query.execution_options(yield_per=1000)):
        yield case_of(row._mapping, columns)


def newest(tx: Transaction, filters: Sequence[Filter], skip: int, count: int) -> list[Case]:
    """A page of the cases that pass, the latest added first."""
    query = sa.select(cases.c.id).where(passes(cases, filters)).order_by(cases.c.added.desc())
    ids = list(tx.scalars(query.offset(skip).limit(count)))
    found = get(tx, ids)
    return [found[each] for each in ids]


def sample_of(tx: Transaction, kind: str, size: int) -> tuple[list[Filter], float]:
    """What picks so many of a kind's cases at random, as ids are keyed hashes; and how many cases each stands for."""
    total = count(tx, [Filter(KIND, "=", (kind,))])
    if total <= size:
        return [], 1
    bound = tx.scalar(sa.select(cases.c.id).where(cases.c.kind + "" == kind).order_by(cases.c.id).offset(size).limit(1))
    return [Filter(ID, ">", ("",)), Filter(ID, "<", (str(bound),))], total / size


def look_up(tx: Transaction, wanted: Iterable[Handle]) -> dict[Handle, list[str]]:
    """The ids of the cases behind each handle; a handle that no case has is left out."""
    wanted = set(wanted)
    table = schema.handles
    found = defaultdict(list)
    for batch in batches(sorted({handle.value for handle in wanted})):
        for row in tx.execute(table.select().where(table.c.value.in_(batch)).order_by(table.c.case_id)):
            if (handle := Handle(row.scheme, row.value)) in wanted:
                found[handle].append(row.case_id)
    return dict(found)


def anatomy(tx: Transaction, case_id: str) -> Anatomy:
    """Each array is unpacked when it is asked for, so the surface costs nothing of the voxels."""
    table = schema.anatomies
    npz = tx.execute(sa.select(table.c.npz).where(table.c.case_id == case_id)).scalar_one()
    return Packed(npz)


def renderings(tx: Transaction, case_id: str) -> dict[str, bytes]:
    table = schema.renderings
    rows = tx.execute(table.select().where(table.c.case_id == case_id).order_by(table.c.position))
    return {row.role: row.png for row in rows}


def rendering(tx: Transaction, case_id: str, role: str) -> bytes | None:
    table = schema.renderings
    png: bytes | None = tx.scalar(sa.select(table.c.png).where(table.c.case_id == case_id, table.c.role == role))
    return png


def roles(tx: Transaction, ids: Sequence[str]) -> dict[str, list[str]]:
    """The names of each case's renderings."""
    table, found = schema.renderings, defaultdict(list)
    for batch in batches(ids):
        query = sa.select(table.c.case_id, table.c.role).where(table.c.case_id.in_(batch)).order_by(table.c.position)
        for case_id, role in tx.execute(query):
            found[case_id].append(role)
    return found


@remembered
def census(tx: Transaction) -> dict[str, tuple[int, int, int]]:
    """How many cases, patients and generated cases each kind has."""
    counts = (
        sa.func.count(),
        sa.func.count(cases.c.patient.distinct()),
        sa.func.count().filter(cases.c.generated),
    )
    rows = tx.execute(sa.select(cases.c.kind, *counts).group_by(cases.c.kind).order_by(cases.c.kind))
    return {kind: (total, patients, generated) for kind, total, patients, generated in rows}


def tally(tx: Transaction, field: Field, filters: Sequence[Filter] = ()) -> dict[Value | None, int]:
    """How many of the cases that pass have each value of a field."""
    return {value: count for (value,), count in cross_tally(tx, [field], filters).items()}


def cross_tally(
    tx: Transaction, fields: Sequence[Field], filters: Sequence[Filter]
) -> dict[tuple[Value | None, ...], int]:
    """The same for each combination of several fields' values."""
    columns = [stored(cases, field).label(f"value_{at}") for at, field in enumerate(fields)]
    values = sa.select(*columns).where(passes(cases, filters)).subquery()
    return {row[:-1]: row[-1] for row in tx.execute(sa.select(*values.c, sa.func.count()).group_by(*values.c))}


def count(tx: Transaction, filters: Sequence[Filter] = (), having: Field | None = None) -> int:
    counted = sa.func.count(stored(cases, having)) if having else sa.func.count()
    return tx.execute(sa.select(counted).select_from(cases).where(passes(cases, filters))).scalar_one()


def case_of(row: Mapping[Any, Any], columns: Sequence[Column]) -> Case:
    values = row["clinical"]
    present = [column for column in columns if column.name in values]
    return Case(
        id=row["id"],
        kind=row["kind"],
        patient=row["patient"],
        name=row["name"],
        facts=Facts(
            age_months=row["age_months"],
            sex=row["sex"],
            study_date=row["study_date"],
            study_uid=row["study_uid"],
            generated=row["generated"],
        ),
        measurements=row["measurements"],
        traits=row["traits"],
        stage=row["stage"],
        subclass=row["subclass"],
        excluded=row["excluded"],
        flags=tuple(row["flags"]),
        labels={column.name: values[column.name] for column in present if column.role == "label"},
        outcomes={column.name: values[column.name] for column in present if column.role == "outcome"},
    )
