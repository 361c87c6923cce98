"""Single facts about the archive, by name."""

import sqlalchemy as sa

from precedent.store.schema import settings

KEY_CHECK = "key_check"
GENERATION = "generation"
"""Changes whenever any case may have."""
UNPURGED = "unpurged"
"""The kinds whose models and caches may still hold an erased patient, with commas between."""
LAST_INGEST = "last_ingest"
WEB_ADDRESS = "web_address"

_VALUE = sa.select(settings.c.value).where(settings.c.name == sa.bindparam("name"))


def get(tx: sa.Connection, name: str) -> str | None:
    value: str | None = tx.scalar(_VALUE, {"name": name})
    return value


def put(tx: sa.Connection, name: str, value: str) -> None:
    if not tx.execute(settings.update().where(settings.c.name == name).values(value=value)).rowcount:
        tx.execute(settings.insert().values(name=name, value=value))
