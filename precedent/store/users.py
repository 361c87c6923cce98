"""Accounts, and the passes by which they are known again."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from precedent.records.user import User
from precedent.store.catalog import Transaction
from precedent.store.schema import passes, users

Purpose = Literal["session", "token", "link"]


@dataclass(frozen=True, kw_only=True)
class Pass:
    digest: str
    user_name: str | None
    purpose: Purpose
    title: str
    expires: datetime
    used: datetime


def everyone(tx: Transaction) -> list[User]:
    return [User(**row) for row in tx.execute(users.select().order_by(users.c.name)).mappings()]


def named(tx: Transaction, name: str) -> User | None:
    row = tx.execute(users.select().where(users.c.name == name)).mappings().first()
    return User(**row) if row else None


def put(tx: Transaction, user: User) -> None:
    if not tx.execute(users.update().where(users.c.name == user.name), vars(user)).rowcount:
        tx.execute(users.insert(), vars(user))


def remove(tx: Transaction, name: str) -> None:
    tx.execute(users.delete().where(users.c.name == name))


def add_pass(tx: Transaction, new: Pass) -> None:
    tx.execute(passes.delete().where(passes.c.expires < new.used))
    tx.execute(passes.insert(), vars(new))


def find_pass(tx: Transaction, digest: str) -> Pass | None:
    row = tx.execute(passes.select().where(passes.c.digest == digest)).mappings().first()
    return Pass(**row) if row else None


def passes_of(tx: Transaction, name: str | None, purpose: Purpose) -> list[Pass]:
    query = passes.select().where(passes.c.user_name == name, passes.c.purpose == purpose).order_by(passes.c.title)
    return [Pass(**row) for row in tx.execute(query).mappings()]


def touch_pass(tx: Transaction, digest: str, now: datetime) -> None:
    tx.execute(passes.update().where(passes.c.digest == digest).values(used=now))


def drop_passes(tx: Transaction, **which: str | None) -> int:
    """Those with these values of `Pass`'s fields. Returns how many there were."""
    return tx.execute(
        passes.delete().where(sa.and_(*(passes.c[name] == each for name, each in which.items())))
    ).rowcount
