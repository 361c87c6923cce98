"""The cases that each user has set aside, with a note on each."""

from datetime import UTC, datetime

import sqlalchemy as sa

from precedent.store.catalog import Transaction
from precedent.store.schema import shortlists


def notes(tx: Transaction, user: str) -> dict[str, str]:
    """By case, in the order in which they were added."""
    query = sa.select(shortlists.c.case_id, shortlists.c.note).where(shortlists.c.user_name == user)
    return dict(tx.execute(query.order_by(shortlists.c.added)).all())


def put(tx: Transaction, user: str, case_id: str, note: str) -> None:
    this = (shortlists.c.user_name == user) & (shortlists.c.case_id == case_id)
    if not tx.execute(shortlists.update().where(this).values(note=note)).rowcount:
        tx.execute(shortlists.insert().values(user_name=user, case_id=case_id, note=note, added=datetime.now(UTC)))


def remove(tx: Transaction, user: str, case_id: str | None) -> None:
    """One case, or all."""
    which = shortlists.c.case_id == case_id if case_id else sa.true()
    tx.execute(shortlists.delete().where(shortlists.c.user_name == user, which))
