"""The vectors that each model gives the cases."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from precedent.records.arrays import Floats, Ints
from precedent.records.case import word
from precedent.records.errors import RefusedError
from precedent.records.filter import Field, Filter
from precedent.records.model import Model
from precedent.store.catalog import Transaction, batches
from precedent.store.filters import passes, stored
from precedent.store.schema import cases, vectors

_FLOAT = np.dtype("<f4")
_ROWS_PER_READ = 10_000


def unembedded(tx: Transaction, model: Model, *, after: str = "", limit: int | None = None) -> list[str]:
    """The ids of the cases that have no vector under a model, in order."""
    embedded = sa.exists().where(vectors.c.case_id == cases.c.id, vectors.c.model_id == model.id)
    query = sa.select(cases.c.id).where(cases.c.kind == model.kind, cases.c.id > after, ~embedded)
    return list(tx.scalars(query.order_by(cases.c.id).limit(limit)))


def put(
    tx: Transaction, model: Model, case_id: str, views: Floats, subclass: str | None = None, label: str | None = None
) -> None:
    if not np.isfinite(views).all():
        # FAISS would never return such a vector, so the case would be stored but could not be found.
        raise RefusedError("its descriptors are not finite numbers, so it could never be matched")
    row = {
        "model_id": model.id,
        "case_id": case_id,
        "stamp": secrets.randbits(63),
        "subclass": subclass,
        "label": label,
    }
    tx.execute(vectors.insert(), row | {"views": views.astype(_FLOAT).tobytes()})


def views(tx: Transaction, model: Model, case_id: str) -> Floats:
    query = sa.select(vectors.c.views).where(vectors.c.model_id == model.id, vectors.c.case_id == case_id)
    return _views(model, tx.execute(query).scalar_one())


class Sampled(NamedTuple):
    case: str
    patient: str
    measurements: Mapping[str, float]
    views: Floats


def sample(tx: Transaction, model: Model, filters: Sequence[Filter], count: int) -> list[Sampled]:
    """Ids are keyed hashes, so the first few cases are as good as a random draw."""
    query = sa.select(cases.c.id, cases.c.patient, cases.c.measurements, vectors.c.views).join(vectors)
    rows = tx.execute(
        query.where(vectors.c.model_id == model.id, passes(cases, filters)).order_by(vectors.c.case_id).limit(count)
    )
    return [Sampled(case, patient, measurements, _views(model, blob)) for case, patient, measurements, blob in rows]


def regroup(tx: Transaction, model: Model, case_id: str | None = None) -> None:
    """Put one case, or each, in the subclass that its label now calls for."""
    if model.label is None:
        return
    query = sa.select(vectors.c.id, vectors.c.views, vectors.c.subclass, cases.c.clinical).join(cases)
    query = query.where(cases.c.id == case_id) if case_id else query
    changes = [
        {"row": row.id, "subclass": subclass}
        for row in tx.execute(query.where(vectors.c.model_id == model.id).execution_options(yield_per=_ROWS_PER_READ))
        if (subclass := model.subclass(row.clinical, _views(model, row.views))) != row.subclass
    ]
    for batch in batches(changes):
        tx.execute(vectors.update().where(vectors.c.id == sa.bindparam("row")), batch)


def relabelled(tx: Transaction, model: Model, field: Field, filters: Sequence[Filter]) -> int:
    """How many of the cases that pass have gained, lost or changed their class since they were embedded."""
    query = sa.select(vectors.c.label, stored(cases, field).label("value")).select_from(vectors.join(cases))
    pairs = query.where(vectors.c.model_id == model.id, passes(cases, filters)).subquery()
    rows = tx.execute(sa.select(pairs.c.label, pairs.c.value, sa.func.count()).group_by(pairs.c.label, pairs.c.value))
    return sum(count for then, now, count in rows if then != (None if now is None else word(now)))


def _views(model: Model, blob: bytes) -> Floats:
    return np.frombuffer(blob, _FLOAT).reshape(-1, model.width)


def first_views(model: Model, blobs: Sequence[bytes]) -> Floats:
    size = model.width * _FLOAT.itemsize
    return np.frombuffer(b"".join(blob[:size] for blob in blobs), _FLOAT).reshape(-1, model.width)


def after(tx: Transaction, model: Model, vector_id: int) -> Iterator[tuple[Ints, Floats]]:
    """The ids and first views of the rows newer than one, in order, a block at a time."""
    query = sa.select(vectors.c.id, vectors.c.views).where(_newer(model, vector_id)).order_by(vectors.c.id)
    for rows in tx.execute(query.execution_options(yield_per=_ROWS_PER_READ)).partitions():
        ids, blobs = zip(*rows, strict=True)
        yield np.array(ids, np.int64), first_views(model, blobs)


def count_after(tx: Transaction, model: Model, vector_id: int) -> int:
    return tx.execute(sa.select(sa.func.count()).where(_newer(model, vector_id))).scalar_one()


def stamp(tx: Transaction, model: Model, vector_id: int) -> int | None:
    query = sa.select(vectors.c.stamp).where(vectors.c.id == vector_id, vectors.c.model_id == model.id)
    found: int | None = tx.scalar(query)
    return found


def _newer(model: Model, vector_id: int) -> sa.ColumnElement[bool]:
    return sa.and_(vectors.c.model_id == model.id, vectors.c.id > vector_id)
