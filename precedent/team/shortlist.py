"""The cases that a user has set aside to plan from."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from precedent.descriptors import KINDS
from precedent.indexer.edits import tidy
from precedent.query import outcomes, overview
from precedent.query.lookup import case_with_id
from precedent.records.case import Case, word
from precedent.records.errors import UsageError
from precedent.store import cases, clinical, shortlists
from precedent.team.desk import Desk

MOST, LONGEST_NOTE = 100, 4000
_FORMULA = tuple("=+-@\t\r\n")


@dataclass(frozen=True)
class Entry:
    case: Case
    """With the outcomes that were recorded on its later scans."""
    note: str


@dataclass(frozen=True)
class Shortlist:
    entries: Sequence[Entry]
    outcomes: Mapping[str, Mapping[str, outcomes.Procedure]]
    """By kind."""


def notes(desk: Desk) -> dict[str, str]:
    with desk.catalog.reading() as tx:
        return shortlists.notes(tx, desk.user.name)


def read(desk: Desk, purpose: str) -> Shortlist:
    with desk.catalog.reading() as tx:
        notes = shortlists.notes(tx, desk.user.name)
        found = cases.get(tx, list(notes))
        later = overview.after_surgery(tx, list(found.values()))
        entries = [Entry(outcomes.followed_up(found[each], later[each]), note) for each, note in notes.items()]
        columns = clinical.columns(tx)
    # A patient counts once, however many of their scans are listed.
    patients = {
        kind.name: {each.case.patient: each.case for each in reversed(entries) if each.case.kind == kind.name}
        for kind in KINDS
    }
    summary = {kind: outcomes.summarise(list(own.values()), columns) for kind, own in patients.items()}
    desk.record(purpose, "", found.values())
    return Shortlist(entries, summary)


def put(desk: Desk, case_id: str, note: str | None) -> None:
    """With no note given, any that it has is kept."""
    tidy(note or "", LONGEST_NOTE)
    with desk.catalog.noting() as tx:
        case, notes = case_with_id(tx, case_id), shortlists.notes(tx, desk.user.name)
        if case.id not in notes and len(notes) >= MOST:
            raise UsageError(f"a shortlist holds {MOST} cases; remove one first")
        text = (
            notes.get(case.id, "")
            if note is None
            else "\n".join(tidy(line, LONGEST_NOTE) for line in note.splitlines())
        )
        shortlists.put(tx, desk.user.name, case.id, text.strip())


def remove(desk: Desk, case_id: str | None) -> None:
    with desk.catalog.noting() as tx:
        shortlists.remove(tx, desk.user.name, case_id and case_with_id(tx, case_id).id)


def as_csv(desk: Desk) -> bytes:
    """With a byte-order mark, without which Excel misreads accents."""
    rows = [_row(each) for each in read(desk, "export shortlist").entries]
    measures = [each.name for kind in KINDS for each in kind.measures]
    names = list(dict.fromkeys(["case", *(name for row in rows for name in row)]))
    names.sort(key=lambda name: measures.index(name) if name in measures else -1)
    text = io.StringIO()
    csv.writer(text).writerows(
        [[_cell(each) for each in line] for line in (names, *(map(row.get, names) for row in rows))]
    )
    return text.getvalue().encode("utf-8-sig")


def _row(entry: Entry) -> dict[str, object]:
    case = entry.case.to_json()
    facts = {
        name: case[name] for name in ("case", "name", "patient", "kind", "age_months", "sex", "study_date", "generated")
    }
    return {**facts, "shortlist_note": entry.note, **entry.case.clinical, **entry.case.measurements}


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, bool):
        return word(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value
