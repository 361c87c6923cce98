"""Finding the cases that lack a part, or whose parts cannot be read."""

from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from precedent.records.errors import DamagedError
from precedent.records.model import Model
from precedent.store.arrays import Packed
from precedent.store.catalog import Transaction, batches
from precedent.store.schema import anatomies, cases, renderings, vectors

LOST = 0
"""The analysis version of a case whose findings cannot be read."""
_PNG_START, _PNG_END = b"\x89PNG\r\n", b"IEND\xaeB`\x82"


def broken_cases(tx: Transaction) -> set[str]:
    """Those that only their scans can mend."""
    lacking = [~sa.exists().where(table.c.case_id == cases.c.id) for table in (anatomies, renderings)]
    broken = set(tx.scalars(sa.select(cases.c.id).where(sa.or_(*lacking))))
    broken |= {
        case
        for case, png in _blobs(tx, renderings.c.png)
        if not (png.startswith(_PNG_START) and png.endswith(_PNG_END))
    }
    for case, npz in _blobs(tx, anatomies.c.npz):
        try:
            dict(Packed(npz))
        except DamagedError:
            broken.add(case)
    return broken


def bad_vectors(tx: Transaction, model: Model) -> list[str]:
    return [
        case
        for case, views in _blobs(tx, vectors.c.views, vectors.c.model_id == model.id)
        if not views or len(views) % (4 * model.width) or not np.isfinite(np.frombuffer(views, "<f4")).all()
    ]


def drop_vectors(tx: Transaction, ids: list[str]) -> None:
    for batch in batches(ids):
        tx.execute(vectors.delete().where(vectors.c.case_id.in_(batch)))


def mark_for_analysis(tx: Transaction, case_id: str) -> None:
    """The next ingest of its scan measures it again."""
    tx.execute(cases.update().where(cases.c.id == case_id).values(analysis_version=LOST))


def _blobs(
    tx: Transaction, column: sa.Column[bytes], *conditions: sa.ColumnElement[bool]
) -> Iterator[tuple[str, bytes]]:
    yield from tx.execute(sa.select(column.table.c.case_id, column).where(*conditions).execution_options(yield_per=200))
