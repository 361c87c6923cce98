"""What users have changed in cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from precedent.records.case import Value, word
from precedent.store.catalog import Transaction, batches
from precedent.store.schema import edits


@dataclass(frozen=True)
class Edit:
    at: datetime
    author: str
    field: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Change:
    case_id: str
    field: str
    old: str | None
    new: str | None


def changes(case_id: str, old: Mapping[str, Value], new: Mapping[str, Value]) -> list[Change]:
    return [
        Change(case_id, name, word(old[name]) if name in old else None, word(new[name]) if name in new else None)
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    ]


def add(tx: Transaction, author: str, made: Sequence[Change]) -> None:
    for batch in batches(made):
        tx.execute(edits.insert(), [vars(each) | {"at": datetime.now(UTC), "author": author} for each in batch])


def of(tx: Transaction, case_id: str) -> list[Edit]:
    """The latest first."""
    query = sa.select(*(edits.c[name] for name in Edit.__match_args__)).where(edits.c.case_id == case_id)
    return [Edit(*row) for row in tx.execute(query.order_by(edits.c.id.desc()))]
