"""Writing a scan's findings into the catalog as a case."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from precedent.records.case import Case
from precedent.records.errors import RefusedError
from precedent.records.findings import Findings
from precedent.records.patient import Facts
from precedent.store import schema
from precedent.store.arrays import pack
from precedent.store.catalog import Transaction, batches
from precedent.store.pseudonyms import NAME_SCHEMES, Handle
from precedent.store.schema import cases, handles

ALREADY_STORED, HELD = "already stored", "held for review"
_STORED = sa.select(cases.c.kind, cases.c.version, cases.c.analysis_version, cases.c.parts).where(
    cases.c.id == sa.bindparam("id")
)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Who and what a scan is, with the hospital's numbers already replaced."""

    case: str
    patient: str
    name: str | None
    version: str
    """Changes when the scan's content does."""
    parts: int
    """Its slices, and one for its landmarks: a copy with fewer never replaces it."""
    facts: Facts
    handles: Sequence[Handle]


@dataclass(frozen=True)
class Stored:
    kind: str
    version: str
    analysis_version: int
    parts: int


def stored(tx: Transaction, case_id: str) -> Stored | None:
    row = tx.execute(_STORED, {"id": case_id}).first()
    return Stored(*row) if row else None


def put(tx: Transaction, entry: Entry, findings: Findings, analysis_version: int) -> bool:
    """Add a case, or replace its findings and keep what sheets have said of it. It is left with no vector.

    Returns whether the case is new.
    """
    values = {
        **_found(findings),
        "version": entry.version,
        "analysis_version": analysis_version,
        "parts": entry.parts,
        **{name: fact for name, fact in asdict(entry.facts).items() if fact is not None},
    }
    is_new = not tx.execute(cases.update().where(cases.c.id == entry.case), values).rowcount
    if is_new:
        first = {"clinical": {}, "excluded": False, "added": datetime.now(UTC)}
        tx.execute(cases.insert(), dict(values | first, id=entry.case, patient=entry.patient, name=entry.name))
    _attach(tx, entry.case, findings)
    add_handles(tx, entry.case, entry.handles)
    _claim_headerless_scans(tx, entry)
    return is_new


def put_findings(tx: Transaction, case_id: str, findings: Findings) -> None:
    """In place of a stored case's own. It is left with no vector."""
    tx.execute(cases.update().where(cases.c.id == case_id), _found(findings))
    _attach(tx, case_id, findings)


def put_estimates(tx: Transaction, changed: Iterable[Case]) -> None:
    """They are kept among what was measured, where filters reach them."""
    rows = [
        {"row": case.id, "measurements": dict(case.measurements), "traits": dict(case.traits), "flags": case.flags}
        for case in changed
    ]
    for batch in batches(rows):
        tx.execute(cases.update().where(cases.c.id == sa.bindparam("row")), batch)


def _found(findings: Findings) -> dict[str, object]:
    return {
        "kind": findings.kind,
        "quality": findings.quality,
        "measurements": dict(findings.measurements),
        "traits": dict(findings.traits),
        "flags": list(findings.flags),
    }


def _attach(tx: Transaction, case_id: str, findings: Findings) -> None:
    for table in (schema.anatomies, schema.renderings, schema.vectors):
        tx.execute(table.delete().where(table.c.case_id == case_id))
    tx.execute(schema.anatomies.insert(), {"case_id": case_id, "npz": pack(findings.anatomy)})
    pictures = [
        {"case_id": case_id, "role": role, "position": position, "png": png}
        for position, (role, png) in enumerate(findings.renderings.items())
    ]
    tx.execute(schema.renderings.insert(), pictures)


def reassign(tx: Transaction, entry: Entry) -> None:
    """Let a stored case go by this copy's name or patient alone. What sheets said of another patient is dropped."""
    this = cases.c.id == entry.case
    if entry.name:
        tx.execute(cases.update().where(this).values(name=entry.name))
    else:
        tx.execute(
            cases.update()
            .where(this, cases.c.patient != entry.patient)
            .values(patient=entry.patient, clinical={}, **asdict(entry.facts))
        )
    schemes = NAME_SCHEMES if entry.name else ("mrn", "mrn_bare", "accession", "accession_bare")
    tx.execute(handles.delete().where(handles.c.case_id == entry.case, handles.c.scheme.in_(schemes)))


def missing_handles(tx: Transaction, case_id: str, wanted: Sequence[Handle]) -> set[Handle]:
    rows = tx.execute(handles.select().where(handles.c.case_id == case_id))
    return set(wanted) - {Handle(row.scheme, row.value) for row in rows}


def add_handles(tx: Transaction, case_id: str, wanted: Sequence[Handle]) -> None:
    if missing := missing_handles(tx, case_id, wanted):
        tx.execute(handles.insert(), [{"case_id": case_id, **asdict(handle)} for handle in missing])


def check_one_patient_per_study(tx: Transaction, entry: Entry) -> None:
    if entry.facts.study_uid is None:
        return
    other = sa.select(cases.c.id).where(cases.c.study_uid == entry.facts.study_uid, cases.c.patient != entry.patient)
    if rival := tx.scalar(other.limit(1)):
        raise RefusedError(
            f"{HELD}: its study is stored under another patient (case {rival}); "
            "if this copy's PatientID is the right one, ingest its study with --replace, or pull with --again --replace"
        )


def _claim_headerless_scans(tx: Transaction, entry: Entry) -> None:
    """Join photographs that a sheet gave this record number, before any scan with it had come, to the patient."""
    numbers = [handle.value for handle in entry.handles if handle.scheme == "mrn_bare"]
    if not numbers:
        return
    sharing = cases.c.id.in_(
        sa.select(handles.c.case_id).where(handles.c.scheme == "mrn_bare", handles.c.value.in_(numbers))
    )
    namesake = sa.select(cases.c.id).where(sharing, cases.c.name.is_(None), cases.c.patient != entry.patient)
    if tx.scalar(namesake.limit(1)) is None:
        tx.execute(cases.update().where(sharing, cases.c.name.is_not(None)).values(patient=entry.patient))
