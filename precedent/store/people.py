"""Patients who are one, and patients who must not be here."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from precedent.store.catalog import Transaction, batches
from precedent.store.memo import remembered
from precedent.store.pseudonyms import Handle
from precedent.store.schema import aliases, bars, cases, failures, handles, refusals

CASE, STUDY, PATIENT = "case", "study", "patient"
OPTED_OUT = "opted out"
ANY_ISSUER = "mrn"
"""The record number of an erased patient whose issuer was never known."""
NO_ISSUER = "mrn with no issuer"
"""That of any erased patient. A PACS's listing often leaves the issuer out."""
_ANY_BAR = sa.select(bars.c.scheme).limit(1)


def merged_into(tx: Transaction, patient: str) -> str:
    return tx.scalar(sa.select(aliases.c.becomes).where(aliases.c.patient == patient)) or patient


def aliases_of(tx: Transaction, patient: str) -> list[str]:
    return list(tx.scalars(sa.select(aliases.c.patient).where(aliases.c.becomes == patient)))


def merges(tx: Transaction) -> dict[str, str]:
    return dict(tx.execute(sa.select(aliases.c.patient, aliases.c.becomes)).all())


def merge(tx: Transaction, kept: str, other: str, numbers: Iterable[Handle] = ()) -> int:
    """Each of their cases then answers to the record numbers of both. Returns how many were moved."""
    tx.execute(aliases.update().where(aliases.c.becomes == other).values(becomes=kept))
    tx.execute(aliases.insert().values(patient=other, becomes=kept))
    moved = tx.execute(cases.update().where(cases.c.patient == other).values(patient=kept)).rowcount
    own = list(tx.scalars(sa.select(cases.c.id).where(cases.c.patient == kept)))
    theirs = handles.c.case_id.in_(own) & handles.c.scheme.in_(["mrn", "mrn_bare"])
    numbers = {*numbers, *(Handle(row.scheme, row.value) for row in tx.execute(handles.select().where(theirs)))}
    tx.execute(handles.delete().where(theirs))
    for batch in batches([{"case_id": case, **vars(each)} for case in own for each in numbers]):
        tx.execute(handles.insert(), batch)
    return moved


def barred(tx: Transaction) -> set[Handle]:
    return {Handle(*row) for row in tx.execute(bars.select())}


@remembered
def are_any_barred(tx: Transaction) -> bool:
    return tx.scalar(_ANY_BAR) is not None


def is_barred(tx: Transaction, asked: Iterable[Handle]) -> bool:
    """A patient has also opted out if any of their other record numbers has."""
    matches = []
    for each in asked:
        matches.append((bars.c.scheme == each.scheme) & (bars.c.value == each.value))
        if each.scheme == PATIENT:
            theirs = (cases.c.patient == merged_into(tx, each.value)) & (handles.c.scheme == "mrn_bare")
            numbers = tx.scalars(sa.select(handles.c.value).join(cases).where(theirs)).all()
            matches.append((bars.c.scheme == OPTED_OUT) & bars.c.value.in_(numbers))
    return tx.scalar(sa.select(bars.c.scheme).where(sa.or_(sa.false(), *matches)).limit(1)) is not None


def bar(tx: Transaction, new: Iterable[Handle]) -> int:
    """Returns how many were not barred before."""
    rows = [vars(each) for each in set(new) - barred(tx)]
    for batch in batches(rows):
        tx.execute(bars.insert(), batch)
    return len(rows)


def unbar(tx: Transaction, scheme: str, values: Collection[str]) -> int:
    which = [(bars.c.scheme == scheme) & bars.c.value.in_(batch) for batch in batches(list(values))]
    return sum(tx.execute(bars.delete().where(each)).rowcount for each in which)


def delete_barred(tx: Transaction) -> dict[str, str]:
    """The erased patients' cases, with all that hangs from them; returns their kinds, by id.

    What is on record of refusals and failures goes too, for those who opted out as well.
    """

    def among(*schemes: str) -> sa.Select[str]:
        return sa.select(bars.c.value).where(bars.c.scheme.in_(schemes))

    theirs = cases.c.id.in_(among(CASE)) | cases.c.patient.in_(among(PATIENT))
    for table in (refusals, failures):
        their_studies = table.c.study_uid.in_(sa.select(cases.c.study_uid).where(theirs))
        tx.execute(table.delete().where(their_studies | table.c.mrn.in_(among(NO_ISSUER, OPTED_OUT))))
    tx.execute(refusals.delete().where(refusals.c.name.in_(sa.select(cases.c.name).where(theirs))))
    return dict(tx.execute(cases.delete().where(theirs).returning(cases.c.id, cases.c.kind)).all())
