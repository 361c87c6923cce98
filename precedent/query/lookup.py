"""The case that a user means by an id or a name."""

from precedent.records.case import Case, stem
from precedent.records.errors import NotFoundError, UsageError
from precedent.records.filter import PATIENT, Filter
from precedent.store import cases
from precedent.store.catalog import Transaction
from precedent.store.pseudonyms import Handle, Pseudonyms


def cases_named(tx: Transaction, typed: str) -> list[Case]:
    """By its id, by its file's name, or by that name in any letter case and without its ending."""
    if not typed.isprintable():
        return []
    handles = [Handle("name", typed), Handle("stem", stem(typed))]
    found = cases.look_up(tx, handles)
    return list(
        cases.get(tx, next((found[each] for each in handles if each in found), [typed.strip().lower()])).values()
    )


def case_named(tx: Transaction, typed: str) -> Case:
    known = cases_named(tx, typed)
    if not known:
        raise NotFoundError(f"there is no case or file called {typed!r}; `precedent cases` lists the cases")
    if len(known) > 1:
        raise UsageError(
            f"{len(known)} cases are called {typed!r}; give the id of one: {', '.join(case.id for case in known[:10])}"
        )
    return known[0]


def case_with_id(tx: Transaction, case_id: str) -> Case:
    if case_id.isprintable() and (found := cases.get(tx, [case_id])):
        return found[case_id]
    raise NotFoundError("there is no such case; it may have been erased")


def looked_up(tx: Transaction, pseudonyms: Pseudonyms, typed: str) -> list[Case]:
    """By a record or accession number, with or without its leading zeros; a patient's id; or a case's id or name."""
    if not (typed := typed.strip()) or not typed.isprintable():
        return []
    numbers = cases.look_up(tx, [*pseudonyms.number("mrn", typed), *pseudonyms.number("accession", typed)])
    found = [
        *cases.get(tx, [case for ids in numbers.values() for case in ids]).values(),
        *cases.matching(tx, [Filter(PATIENT, "=", (typed.lower(),))]),
        *cases_named(tx, typed),
    ]
    return list({case.id: case for case in found}.values())


def patient_named(tx: Transaction, pseudonyms: Pseudonyms, typed: str) -> str:
    """The one patient that `looked_up` finds. What was typed is not repeated, as it may reach a log."""
    found = sorted({case.patient for case in looked_up(tx, pseudonyms, typed)})
    if not found:
        raise NotFoundError("no patient has that number, id or file name")
    if len(found) > 1:
        raise UsageError(f"{len(found)} patients have that number or name; give the id of one: {', '.join(found[:10])}")
    return found[0]
