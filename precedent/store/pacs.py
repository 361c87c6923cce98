"""Each PACS, the series that have been fetched, and the studies that could not be."""

from dataclasses import asdict
from datetime import date

import sqlalchemy as sa

from precedent.records.errors import NotFoundError
from precedent.records.pacs import Failure, Peer, Progress, Rule
from precedent.store import schema
from precedent.store.catalog import Transaction
from precedent.store.schema import failures, fetched


def peers(tx: Transaction) -> list[tuple[Peer, Progress]]:
    rows = tx.execute(schema.peers.select().order_by(schema.peers.c.name))
    return [(Peer.from_json(row.settings), Progress(**row.progress)) for row in rows]


def peer(tx: Transaction, name: str) -> tuple[Peer, Progress]:
    known = {each.name: (each, progress) for each, progress in peers(tx)}
    if name not in known:
        raise NotFoundError(f"there is no PACS called {name!r}; there is {', '.join(known) or 'none yet'}")
    return known[name]


def put_peer(tx: Transaction, new: Peer) -> None:
    """One of the same name keeps its progress."""
    table = schema.peers
    if not tx.execute(table.update().where(table.c.name == new.name).values(settings=new.to_json())).rowcount:
        tx.execute(table.insert().values(name=new.name, settings=new.to_json(), progress={}))


def remove_peer(tx: Transaction, name: str) -> None:
    tx.execute(schema.peers.delete().where(schema.peers.c.name == peer(tx, name)[0].name))


def put_progress(tx: Transaction, name: str, progress: Progress) -> None:
    tx.execute(schema.peers.update().where(schema.peers.c.name == name).values(progress=asdict(progress)))


def held(tx: Transaction, study: str, *, cases_only: bool) -> dict[str, int]:
    """How many images each of a study's series had when it was fetched."""
    query = sa.select(fetched.c.series, fetched.c.images).where(fetched.c.study == study)
    return dict(tx.execute(query.where(fetched.c.gave_case) if cases_only else query).all())


def put_fetched(tx: Transaction, study: str, series: str, images: int, *, gave_case: bool) -> None:
    tx.execute(fetched.delete().where(fetched.c.study == study, fetched.c.series == series))
    tx.execute(fetched.insert().values(study=study, series=series, images=images, gave_case=gave_case))


def forget_fetched(tx: Transaction, study: str) -> None:
    tx.execute(fetched.delete().where(fetched.c.study == study))


def failed(tx: Transaction, name: str) -> list[Failure]:
    rows = tx.execute(
        failures.select().where(failures.c.peer == name).order_by(failures.c.nights, failures.c.study_uid)
    )
    return [Failure(study_uid=row.study_uid, reason=row.reason, nights=row.nights, day=str(row.day)) for row in rows]


def failed_under(tx: Transaction, name: str, study_uid: str) -> Rule:
    return Rule(**tx.execute(sa.select(failures.c.rule).where(_failure(name, study_uid))).scalar_one())


def put_failure(tx: Transaction, name: str, study_uid: str, mrn: str | None, rule: Rule, reason: str) -> None:
    row = {"rule": asdict(rule), "reason": reason, "day": date.today()}
    if not tx.execute(
        failures.update().where(_failure(name, study_uid)).values(nights=failures.c.nights + 1, **row)
    ).rowcount:
        tx.execute(failures.insert().values(peer=name, study_uid=study_uid, mrn=mrn, nights=1, **row))


def clear_failure(tx: Transaction, name: str, study_uid: str) -> None:
    tx.execute(failures.delete().where(_failure(name, study_uid)))


def _failure(name: str, study_uid: str) -> sa.ColumnElement[bool]:
    return (failures.c.peer == name) & (failures.c.study_uid == study_uid)
