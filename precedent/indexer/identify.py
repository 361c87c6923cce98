"""Which case and which patient a scan is."""

import re
from pathlib import Path

from precedent.indexer.readers import Item
from precedent.records.case import stem
from precedent.records.patient import Identity
from precedent.store import cases, people
from precedent.store.catalog import Transaction
from precedent.store.enrolment import Entry
from precedent.store.pseudonyms import Handle, Pseudonyms

BARRED = "its patient has been erased or has opted out"


def entry(item: Item, pseudonyms: Pseudonyms) -> Entry:
    study_uid = item.facts.study_uid
    # Some anonymisers give every study the same series UID, so a series is known by both.
    key = f"{study_uid}/{item.key}" if study_uid else item.key
    patient = pseudonyms.patient(item.identity, otherwise=study_uid or item.key)
    name = storable(item.name)
    folder = Path(item.source).absolute().parent.name
    handles = [Handle("name", name), Handle("stem", stem(name)), pseudonyms.filed(folder, name)] if name else []
    if len(numbers := re.findall("[0-9]+", stem(name or ""))) == 1:
        handles.append(Handle("numbered", numbers[0].lstrip("0")))
    return Entry(
        case=pseudonyms.case(key),
        patient=patient,
        name=name,
        version=pseudonyms.digest("version", item.version, patient),
        parts=item.size + bool(item.landmarks),
        facts=item.facts,
        handles=handles + (pseudonyms.handles(item.identity) if item.identity else []),
    )


def is_barred(
    tx: Transaction, pseudonyms: Pseudonyms, identity: Identity | None, study_uid: str | None, case: str | None = None
) -> bool:
    """Whether the patient has been erased, or has opted out."""
    if not people.are_any_barred(tx):
        return False
    mrn = pseudonyms.mrn(identity)
    asked = {
        people.CASE: case,
        people.STUDY: study_uid and pseudonyms.study(study_uid),
        people.PATIENT: mrn and pseudonyms.patient(identity, ""),
        people.OPTED_OUT: mrn,
        people.ANY_ISSUER: mrn,
        people.NO_ISSUER: None if identity and identity.issuer else mrn,
    }
    return people.is_barred(tx, [Handle(scheme, value) for scheme, value in asked.items() if value])


def patients(tx: Transaction, scan: Entry) -> set[str]:
    """Every name that the catalog may have for a scan's patient, whether or not the scan is in it."""
    numbered = cases.look_up(tx, [handle for handle in scan.handles if handle.scheme == "mrn_bare"])
    known = cases.get(tx, [scan.case, *(case for ids in numbered.values() for case in ids)])
    # A sheet's record number has no issuer, so a photograph that has it may be this patient's.
    return {scan.patient, people.merged_into(tx, scan.patient)} | {
        case.patient for case in known.values() if case.id == scan.case or case.name
    }


def storable(name: str | None) -> str | None:
    """A file's name may hold bytes that are not text, which no database takes."""
    return name and name.encode(errors="replace").decode()
