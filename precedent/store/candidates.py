"""Which of the index's rows may be shown as precedents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from precedent.records.arrays import Floats, Ints
from precedent.records.filter import Filter
from precedent.records.model import Model
from precedent.store.catalog import Transaction, batches
from precedent.store.filters import passes
from precedent.store.schema import cases, vectors
from precedent.store.vectors import first_views

_SIBLING = cases.alias("sibling")


@dataclass(frozen=True, kw_only=True)
class Eligibility:
    filters: Sequence[Filter] = ()
    not_cases: Collection[str] = ()
    not_patients: Collection[str] = ()


@dataclass(frozen=True, eq=False)
class Candidates:
    rows: list[int]
    cases: list[str]
    patients: list[str]
    vectors: Floats


def among(tx: Transaction, model: Model, eligibility: Eligibility, rows: Ints) -> Candidates:
    """Those of the index's rows that still exist and are eligible, with the catalog's own copy of each vector."""
    query = _eligible(eligibility, vectors.c.id, cases.c.id, cases.c.patient, vectors.c.views)
    found = [row for batch in batches(rows.tolist()) for row in tx.execute(query.where(vectors.c.id.in_(batch)))]
    ids, case_ids, patients, blobs = ([row[column] for row in found] for column in range(4))
    return Candidates(ids, case_ids, patients, first_views(model, blobs))


def all_rows(tx: Transaction, model: Model, eligibility: Eligibility) -> Ints:
    query = _eligible(eligibility, vectors.c.id).where(vectors.c.model_id == model.id)
    return np.fromiter(tx.scalars(query), np.int64)


def _eligible(eligibility: Eligibility, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    def allowed(table: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(
            ~table.c.excluded,
            passes(table, eligibility.filters),
            table.c.id.not_in(list(eligibility.not_cases)),
            table.c.patient.not_in(list(eligibility.not_patients)),
        )

    # Of several reconstructions of one study, the best eligible one speaks for all.
    outdone = sa.exists().where(
        _SIBLING.c.study_uid == cases.c.study_uid,
        _SIBLING.c.kind == cases.c.kind,
        _SIBLING.c.quality > cases.c.quality,
        allowed(_SIBLING),
    )
    return sa.select(*columns).select_from(vectors.join(cases)).where(allowed(cases), ~outdone)
