"""What an editor changes, each on the record."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from precedent.indexer import corrections, edits
from precedent.indexer.sheets import ImportReport
from precedent.records.findings import Correction
from precedent.store import scratch
from precedent.team.desk import Desk


def edit(desk: Desk, case_id: str, typed: Mapping[str, str]) -> list[str]:
    case = desk.example(case_id).case
    changed = edits.edit(desk.office.archive.catalog, case_id, typed, desk.user.name)
    desk.record("edit", f"{case_id}: {', '.join(changed) or 'nothing'}", [case])
    return changed


def exclude(desk: Desk, case_id: str, *, excluded: bool, reason: str) -> None:
    case = desk.example(case_id).case
    edits.exclude(desk.office.archive.catalog, case_id, excluded=excluded, reason=reason, author=desk.user.name)
    desk.record("exclude" if excluded else "include", case_id, [case])


def correct(desk: Desk, case_id: str, correction: Correction) -> None:
    case = desk.example(case_id).case
    corrections.correct(desk.office.archive.catalog, case_id, correction, desk.user.name)
    desk.record("correct", f"{case_id}: {correction.words}", [case])


def import_sheet(desk: Desk, ticket: str, **options: Any) -> ImportReport:
    """Of the sheet that is held. Once it has been imported, it is held no longer."""
    archive, sheet = desk.office.archive, desk.office.sheets.get(desk.user.name, ticket)
    with scratch.folder(archive.path) as folder:
        file = folder / f"sheet{Path(sheet.name).suffix[:6]}"
        file.write_bytes(sheet.content)
        report = archive.import_sheet(file, **options)
    columns = ", ".join(each.name for each in report.columns)
    desk.record("preview sheet" if report.dry_run else "import sheet", f"{report.cases_changed} cases: {columns}")
    if not report.dry_run:
        desk.office.sheets.forget(desk.user.name)
    return report
