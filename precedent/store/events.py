"""The audit trail: who did what, and which patients it showed them. Rows are only ever added."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import starmap

import sqlalchemy as sa

from precedent.store.catalog import Transaction, batches
from precedent.store.schema import cases, events, sightings


@dataclass(frozen=True)
class Event:
    at: datetime
    user: str
    address: str
    action: str
    detail: str
    cases: int
    """How many it showed: of the patient's, if one was asked about."""

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"at": self.at.isoformat(timespec="seconds")}


def add(tx: Transaction, user: str, address: str, action: str, detail: str, seen: Sequence[str]) -> None:
    """Of the cases that were `seen`, those that are stored are recorded, each with its patient."""
    row = {"at": datetime.now(UTC), "user_name": user, "address": address, "action": action, "detail": detail}
    number = tx.execute(events.insert().returning(events.c.id), row).scalar_one()
    for batch in batches(sorted(set(seen))):
        rows = sa.select(sa.literal(number), cases.c.id, cases.c.patient).where(cases.c.id.in_(batch))
        tx.execute(sightings.insert().from_select(["event_id", "case_id", "patient"], rows))


def latest(
    tx: Transaction, *, about: Collection[str] | None, user: str | None, since: datetime | None, limit: int | None
) -> Iterator[Event]:
    """`about` holds patients' ids and their cases', since a sheet may have moved a case from one patient to another."""
    is_relevant = sa.true() if about is None else sightings.c.patient.in_(about) | sightings.c.case_id.in_(about)
    shown = sa.select(sa.func.count()).where(sightings.c.event_id == events.c.id, is_relevant).scalar_subquery()
    query = sa.select(*(events.c[name] for name in ("at", "user_name", "address", "action", "detail")), shown)
    if about is not None:
        query = query.where(events.c.id.in_(sa.select(sightings.c.event_id).where(is_relevant).correlate(None)))
    if user:
        query = query.where(events.c.user_name == user)
    if since:
        query = query.where(events.c.at >= since)
    yield from starmap(
        Event, tx.execute(query.order_by(events.c.id.desc()).limit(limit).execution_options(yield_per=1000))
    )
