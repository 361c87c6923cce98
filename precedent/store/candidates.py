"""Which of the index's rows may be shown as precedents."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from precedent.records.arrays import Ints
from precedent.records.case import Case
from precedent.records.filter import NOT_AFTER_SURGERY, Filter
from precedent.records.model import Model
from precedent.store import clinical
from precedent.store.cases import CASES, case_of
from precedent.store.catalog import Transaction
from precedent.store.filters import passes
from precedent.store.memo import remembered
from precedent.store.schema import cases, vectors

_SIBLING = cases.alias("sibling")
_LISTINGS_KEPT = 16


@dataclass(frozen=True, kw_only=True)
class Eligibility:
    filters: Sequence[Filter] = ()
    not_cases: Collection[str] = ()
    not_patients: Collection[str] = ()

    @property
    def values(self) -> dict[str, object]:
        return {"not_cases": list(self.not_cases), "not_patients": list(self.not_patients)}


class Candidate(NamedTuple):
    place: int
    """Among the rows that were asked about."""
    case: Case
    views: bytes


def first(tx: Transaction, eligibility: Eligibility, rows: Ints, most: int) -> list[Candidate]:
    """The first of the index's rows that still exist and are eligible, with the catalog's own copy of each vector."""
    query = _in_order(tx.dialect.name, tuple(eligibility.filters), most)
    found, columns = tx.execute(query, eligibility.values | {"rows": json.dumps(rows.tolist())}), clinical.columns(tx)
    return [Candidate(row["place"], case_of(row, columns), row["views"]) for row in found.mappings().all()]


@dataclass(eq=False)
class Listing:
    """Every row that passes some filters, among others: what few fail, and is slow to ask, is left for `first`."""

    model: Model
    filters: tuple[Filter, ...]
    rows: Ints | None = None
    wasted: int = 0
    """Rows that searches have looked up in vain for want of it."""

    def fill(self, tx: Transaction) -> None:
        query = sa.select(vectors.c.id).select_from(_InTurn(cases, vectors))
        query = query.where(passes(cases, self.filters), vectors.c.model_id == self.model.id)
        self.rows = np.sort(np.fromiter(tx.scalars(query), np.int64))


def listing(tx: Transaction, model: Model, eligibility: Eligibility) -> Listing:
    """It starts empty, and is shared: one answer makes several searches, and a user refines it with more."""
    filters, lately = tuple(each for each in eligibility.filters if each != NOT_AFTER_SURGERY), _listings(tx)
    if len(lately) > _LISTINGS_KEPT:
        lately.clear()
    return lately.setdefault((model.id, filters), Listing(model, filters))


@remembered
def _listings(tx: Transaction) -> dict[object, Listing]:
    return {}


@lru_cache(64)  # It takes longer to build than to run.
def _in_order(dialect: str, filters: tuple[Filter, ...], most: int) -> sa.Select[Any]:
    """The rows are one value, so the statement never changes, and the database can stop at the last needed."""
    rows = sa.bindparam("rows", type_=sa.Text)
    place: sa.ColumnElement[int]
    if dialect == "sqlite":
        listed = sa.func.json_each(rows).table_valued("value", "key")
        place, order = listed.c.key, None
    else:
        elements = sa.func.json_array_elements_text(sa.cast(rows, sa.JSON))
        listed = elements.table_valued("value", with_ordinality="number").render_derived()
        place, order = listed.c.number - 1, listed.c.number
    joined = _InTurn(_InTurn(listed, vectors, vectors.c.id == sa.cast(listed.c.value, sa.BigInteger)), cases)
    query = CASES.add_columns(place.label("place"), vectors.c.views).select_from(joined).where(_eligible(filters))
    return query.order_by(order).limit(sa.literal_column(str(most)))


class _InTurn(sa.Join):
    """SQLite loops over a CROSS JOIN's tables in the order written, so its rows need no sorting."""

    inherit_cache = True


@compiles(_InTurn, "sqlite")
def _cross_join(join: _InTurn, compiler: Any, **options: Any) -> str:
    return " CROSS JOIN ".join(compiler.visit_join(join, **options).rsplit(" JOIN ", 1))


def _eligible(filters: Sequence[Filter]) -> sa.ColumnElement[bool]:
    not_cases, not_patients = (
        sa.bindparam(each, type_=sa.Text, expanding=True) for each in ("not_cases", "not_patients")
    )

    def allowed(table: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(
            ~table.c.excluded,
            passes(table, filters),
            table.c.id.not_in(not_cases),
            table.c.patient.not_in(not_patients),
        )

    # Of several reconstructions of one study, the best eligible one speaks for all.
    outdone = sa.exists().where(
        _SIBLING.c.study_uid == cases.c.study_uid,
        _SIBLING.c.kind == cases.c.kind,
        _SIBLING.c.quality > cases.c.quality,
        allowed(_SIBLING),
    )
    return allowed(cases) & ~outdone
