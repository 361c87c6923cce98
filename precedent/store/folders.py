"""What came of each folder when it was last read, by the keyed hash of its path."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from precedent.store.catalog import Transaction, batches
from precedent.store.schema import folders

_GET = sa.select(folders.c.visit).where(folders.c.id == sa.bindparam("id"))


def get(tx: Transaction, folder: str) -> dict[str, Any] | None:
    visit: dict[str, Any] | None = tx.scalar(_GET, {"id": folder})
    return visit


def put(tx: Transaction, visits: Mapping[str, Mapping[str, Any]]) -> None:
    for batch in batches(list(visits)):
        tx.execute(folders.delete().where(folders.c.id.in_(batch)))
        tx.execute(folders.insert(), [{"id": each, "visit": visits[each]} for each in batch])
