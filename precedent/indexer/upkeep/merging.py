"""Two patient ids that are one person."""

from precedent.indexer.upkeep.erasure import exclude_opted_out
from precedent.query.lookup import patient_named
from precedent.records.errors import UsageError
from precedent.records.patient import Identity
from precedent.records.user import LOCAL_USER
from precedent.store import events, people
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import Pseudonyms


def merge(catalog: Catalog, pseudonyms: Pseudonyms, kept: str, other: str, issuer: str | None) -> tuple[str, int]:
    """Returns the patient's id, and how many cases were moved. With an `issuer`, `other` need have no case yet."""
    with catalog.writing() as tx:
        survivor, numbers = patient_named(tx, pseudonyms, kept), pseudonyms.number("mrn", other)
        if issuer is None:
            merged = patient_named(tx, pseudonyms, other)
        else:
            merged = people.merged_into(tx, pseudonyms.patient(Identity(issuer=issuer, patient_id=other.strip()), ""))
        if merged == survivor:
            raise UsageError("those are one patient already")
        events.add(tx, LOCAL_USER, "", "merge", f"{merged} into {survivor}", [])
        moved = people.merge(tx, survivor, merged, () if issuer is None else numbers)
        exclude_opted_out(tx)
    return survivor, moved
