"""One catalog into another, whichever database each is in."""

from collections.abc import Collection

import sqlalchemy as sa

from precedent.store import schema
from precedent.store.catalog import Transaction, decoded

STAFF = frozenset({"users", "passes", "events", "sightings"})
"""Accounts and the audit trail."""


def replace(source: Transaction, target: Transaction, *, keep: Collection[str] = ()) -> None:
    """All the target's tables but those to `keep`. No session, token or link is copied, lest one come back to life."""
    tables = [each for each in schema.metadata.sorted_tables if each.name not in keep]
    for table in reversed(tables):
        target.execute(table.delete())
    for table in (each for each in tables if each is not schema.passes):
        query = table.select()
        if table is schema.shortlists:
            query = query.where(table.c.user_name.in_(target.scalars(sa.select(schema.users.c.name)).all()))
        for rows in decoded(source, query):
            target.execute(table.insert(), [dict(row) for row in rows])
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            # SQLite's numbering follows the rows that it is given, and PostgreSQL's must be told.
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))).having(sa.func.count() > 0))
