"""Asking the audit trail."""

from collections.abc import Iterator
from datetime import date, datetime, time

from precedent.archive import Archive
from precedent.query.lookup import looked_up
from precedent.records.errors import NotFoundError
from precedent.records.filter import PATIENT, Filter
from precedent.store import cases, events
from precedent.store.catalog import Transaction
from precedent.store.events import Event
from precedent.team.accounts import canonical


def trail(
    archive: Archive,
    *,
    patient: str | None = None,
    user: str | None = None,
    since: date | None = None,
    limit: int | None,
) -> Iterator[Event]:
    """The latest first. A patient is given by a record or accession number, their id, or any case of theirs."""
    pseudonyms = archive.pseudonyms
    with archive.catalog.reading() as tx:
        about = None
        if patient:
            found = {case.patient for case in looked_up(tx, pseudonyms, patient)}
            # An id is asked of the trail itself, which remembers cases that the catalog no longer has.
            ids = {patient.strip()} if patient.strip()[:2] in ("p-", "c-") and patient.isprintable() else set()
            if not (about := _with_cases(tx, found) | ids):
                raise NotFoundError("no patient has that number, id or file name")
        start = datetime.combine(since, time()).astimezone() if since else None
        yield from events.latest(tx, about=about, user=user and canonical(user), since=start, limit=limit)


def _with_cases(tx: Transaction, patients: set[str]) -> set[str]:
    return patients | {case.id for case in cases.matching(tx, [Filter(PATIENT, "=", tuple(patients))])}
