"""What users have changed in cases."""

from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from precedent.store.catalog import Transaction
from precedent.store.schema import edits


@dataclass(frozen=True)
class Edit:
    at: datetime
    author: str
    field: str
    old: str | None
    new: str | None


def add(tx: Transaction, case_id: str, author: str, field: str, old: str | None, new: str | None) -> None:
    tx.execute(edits.insert(), vars(Edit(datetime.now(UTC), author, field, old, new)) | {"case_id": case_id})


def of(tx: Transaction, case_id: str) -> list[Edit]:
    """The latest first."""
    query = sa.select(*(edits.c[name] for name in Edit.__match_args__)).where(edits.c.case_id == case_id)
    return [Edit(*row) for row in tx.execute(query.order_by(edits.c.id.desc()))]
