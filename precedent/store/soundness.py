"""Finding the cases that lack a part, or whose parts cannot be read."""

import io
from collections import deque
from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa
from PIL import Image

from precedent.records.errors import DamagedError
from precedent.records.model import Model
from precedent.store.arrays import Packed
from precedent.store.catalog import Transaction, batches, decoded
from precedent.store.schema import anatomies, cases, metadata, renderings, vectors

LOST = 0
"""The analysis version of a case whose findings cannot be read."""


def read_rows(tx: Transaction) -> None:
    """Raises DamagedError at one that cannot be read. Anatomy and pictures are left to `broken_cases`."""
    for table in metadata.tables.values():
        if table not in (anatomies, renderings):
            deque(decoded(tx, table.select()), maxlen=0)


def broken_cases(tx: Transaction) -> set[str]:
    """Those that only their scans can mend."""
    lacking = [~sa.exists().where(table.c.case_id == cases.c.id) for table in (anatomies, renderings)]
    broken = set(tx.scalars(sa.select(cases.c.id).where(sa.or_(*lacking))))
    for case, png in _blobs(tx, renderings.c.png):
        try:
            Image.open(io.BytesIO(png), formats=["PNG"]).verify()
        except (OSError, SyntaxError, ValueError):  # Pillow's word for a wrong checksum is SyntaxError.
            broken.add(case)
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
