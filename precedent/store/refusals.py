"""The scans that ingest refused and has not since taken in."""

from dataclasses import asdict, dataclass
from datetime import date

import sqlalchemy as sa

from precedent.store.catalog import Transaction
from precedent.store.schema import refusals


@dataclass(frozen=True, kw_only=True)
class Refusal:
    """A DICOM item is known by its UIDs, any other file by its name; never by a path."""

    id: str
    name: str | None
    study_uid: str | None
    series_uid: str | None
    reason: str
    day: date


def record(tx: Transaction, refusal: Refusal, mrn: str | None) -> None:
    tx.execute(refusals.delete().where(refusals.c.id == refusal.id))
    tx.execute(refusals.insert(), asdict(refusal) | {"mrn": mrn})


def clear(tx: Transaction, name: str | None, series_uid: str | None) -> None:
    """Forget the refusals of a scan that has now been taken in; a mended file is known by its name."""
    tx.execute(
        refusals.delete().where(refusals.c.name == name if name else refusals.c.series_uid == (series_uid or ""))
    )


def count(tx: Transaction) -> int:
    return tx.execute(sa.select(sa.func.count()).select_from(refusals)).scalar_one()


def latest(tx: Transaction, limit: int) -> list[Refusal]:
    query = sa.select(*(each for each in refusals.c if each.name != "mrn"))
    query = query.order_by(refusals.c.day.desc(), refusals.c.name, refusals.c.id).limit(limit)
    return [Refusal(**row) for row in tx.execute(query).mappings()]
