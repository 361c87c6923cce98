"""What the matched rows do to their cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from precedent.indexer.sheets import keys
from precedent.indexer.sheets.report import Problem
from precedent.indexer.sheets.rows import Row, as_date
from precedent.records.case import Value
from precedent.records.patient import Identity
from precedent.store import clinical, history
from precedent.store.catalog import Transaction
from precedent.store.clinical import Chart
from precedent.store.pseudonyms import Handle, Pseudonyms

Matched = Mapping[Row, Sequence[Chart]]

_FACTS = ("age_months", "sex", "study_date")


@dataclass(frozen=True)
class Changes:
    charts: dict[str, Chart]
    record_numbers: dict[str, set[Handle]]
    replaced: Counter[str]
    """By column or fact, the cases that had another value."""
    replacements: list[history.Change]
    """Those of labels and outcomes, one by one."""


def conflicts(matched: Matched) -> Iterator[Problem]:
    """The rows that disagree about a case. None of them is preferred."""
    rows_by_case = defaultdict(list)
    for row, charts in matched.items():
        for chart in charts:
            rows_by_case[chart.id].append(row)
    for rows in rows_by_case.values():
        if len(rows) == 1:
            continue
        said: defaultdict[str, dict[Value, int]] = defaultdict(dict)
        for row in rows:
            for name, value in (row.clinical | row.facts).items():
                said[name].setdefault(value, row.number)
        if disputed := next((name for name, claims in said.items() if len(claims) > 1), None):
            first, second, *_ = said[disputed].values()
            reason = f"rows {first} and {second} give the same case different values of `{disputed}`"
            yield from (Problem(row.number, "conflicting", reason) for row in rows)


def changes(tx: Transaction, pseudonyms: Pseudonyms, matched: Matched, scheme: str) -> Changes:
    before = {chart.id: chart for charts in matched.values() for chart in charts}
    after = dict(before)
    for row, charts in matched.items():
        for chart in charts:
            after[chart.id] = _amended(after[chart.id], row, scheme)
    ties = {charts[0].id: row.facts for row, charts in matched.items() if row.facts.keys() & {"mrn", "patient"}}
    stored = clinical.record_numbers(tx, list(ties))
    patients, numbers = _tie(tx, pseudonyms, ties, before, stored)
    after |= {case: replace(after[case], patient=patient) for case, patient in patients.items()}
    changed = {case: chart for case, chart in after.items() if chart != before[case]}
    replaced = Counter(name for case, chart in changed.items() for name in _replaced(before[case], chart))
    replaced["mrn"] = len(numbers.keys() & stored.keys())
    made = (each for case in changed for each in history.changes(case, before[case].clinical, changed[case].clinical))
    return Changes(changed, numbers, replaced, [each for each in made if each.old is not None])


def _replaced(old: Chart, new: Chart) -> Iterator[str]:
    yield from (name for name, value in old.clinical.items() if new.clinical[name] != value)
    yield from (name for name in _FACTS if getattr(old, name) not in (None, getattr(new, name)))


def _amended(chart: Chart, row: Row, scheme: str) -> Chart:
    facts: dict[str, Any] = {name: row.facts[name] for name in _FACTS if name in row.facts}
    if "study_date" in facts:
        facts["study_date"] = as_date(facts["study_date"])
    if scheme != "file":
        # A header outranks a sheet. A record number names no scan, so there only an equal date does.
        is_this_scan = facts.get("study_date") == chart.study_date is not None or (
            scheme != "mrn" and None in (chart.study_date, facts.get("study_date"))
        )
        facts = {
            name: fact
            for name, fact in facts.items()
            if getattr(chart, name) is None and (is_this_scan or name == "sex")
        }
    return replace(chart, clinical={**chart.clinical, **row.clinical}, **facts)


def _tie(
    tx: Transaction,
    pseudonyms: Pseudonyms,
    ties: Mapping[str, Mapping[str, Value]],
    charts: Mapping[str, Chart],
    stored: Mapping[str, set[Handle]],
) -> tuple[dict[str, str], dict[str, set[Handle]]]:
    """The patient of each file that the sheet gives one, and the record numbers that are new."""
    numbers = {case: str(said["mrn"]) for case, said in ties.items() if "mrn" in said}
    codes = {case: str(said["patient"]) for case, said in ties.items() if "patient" in said}
    scanned = keys.look_up(tx, pseudonyms, "mrn", set(numbers.values()), dicom_only=True)

    patients = {case: charts[case].patient for case in stored}
    for case, number in numbers.items():
        known = {chart.patient for chart in scanned.get(number, [])}
        patients[case] = (
            known.pop() if len(known) == 1 else pseudonyms.patient(Identity(patient_id=number.lstrip("0")), "")
        )
    # A record number outranks a study's code, and speaks for the other files with that code.
    numbered = {code: patients[case] for case, code in sorted(codes.items()) if case in patients}
    for case, code in codes.items():
        patients.setdefault(case, numbered.get(code) or pseudonyms.patient(None, f"study code {code}"))

    handles = {case: set(pseudonyms.number("mrn", number)) for case, number in numbers.items()}
    return patients, {case: each for case, each in handles.items() if each != stored.get(case)}
