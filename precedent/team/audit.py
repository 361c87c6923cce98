"""Keeping the audit trail, and asking it."""

import time
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from precedent.archive import Archive
from precedent.query.lookup import looked_up
from precedent.records.errors import NotFoundError
from precedent.records.filter import PATIENT, Filter
from precedent.store import cases, events, users
from precedent.store.events import Event
from precedent.team.accounts import canonical

_ONE_LOOK_S = 120
"""A page's pictures arrive within this long, and are part of the look that was recorded for the page."""


class Audit:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._seen: dict[str, dict[str, float]] = {}

    def record(self, user: str, address: str, action: str, detail: str = "", seen: Iterable[str] = ()) -> None:
        """`seen` are the ids of cases."""
        shown, now = list(seen), time.monotonic()
        with self._archive.catalog.noting() as tx:
            events.add(tx, user, address, action, detail, shown)
        recent = {case: at for case, at in self._seen.get(user, {}).items() if now - at < _ONE_LOOK_S}
        self._seen[user] = recent | dict.fromkeys(shown, now)

    def has_just_shown(self, user: str, case_id: str) -> bool:
        return time.monotonic() - self._seen.get(user, {}).get(case_id, -_ONE_LOOK_S) < _ONE_LOOK_S

    def trail(
        self, *, patient: str | None = None, user: str | None = None, since: date | None = None, limit: int | None
    ) -> Iterator[Event]:
        """The latest first. A patient is given by a record or accession number, their id, or any case of theirs."""
        pseudonyms, name, about = self._archive.pseudonyms, user and canonical(user), None
        start = datetime(since.year, since.month, since.day).astimezone() if since else None
        with self._archive.catalog.reading() as tx:
            if name and not (
                users.named(tx, name) or list(events.latest(tx, about=None, user=name, since=None, limit=1))
            ):
                raise NotFoundError(f"there has never been an account called {name!r}")
            if patient:
                about = {case.patient for case in looked_up(tx, pseudonyms, patient)}
                about |= {case.id for case in cases.matching(tx, [Filter(PATIENT, "=", tuple(about))])}
                # An id is asked of the trail itself, which remembers cases that the catalog no longer has.
                about |= {patient.strip()} if patient.strip()[:2] in ("p-", "c-") and patient.isprintable() else set()
                if not about:
                    raise NotFoundError("no patient has that number, id or file name")
            yield from events.latest(tx, about=about, user=name, since=start, limit=limit)
