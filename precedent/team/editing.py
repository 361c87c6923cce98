"""What an editor changes. Each try is put on the record first, so that no change can be missing from it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from precedent.indexer import corrections, edits
from precedent.indexer.sheets import ImportReport
from precedent.query.lookup import case_with_id
from precedent.records.findings import Correction
from precedent.store import scratch
from precedent.team.desk import Desk


def edit(desk: Desk, case_id: str, typed: Mapping[str, str], *, siblings: bool = False) -> list[str]:
    _announce(desk, "edit", case_id)
    return edits.edit(desk.catalog, case_id, typed, desk.user.name, siblings=siblings)


def exclude(desk: Desk, case_id: str, *, excluded: bool, reason: str) -> None:
    _announce(desk, "exclude" if excluded else "include", case_id)
    edits.exclude(desk.catalog, case_id, excluded=excluded, reason=reason, author=desk.user.name)


def correct(desk: Desk, case_id: str, correction: Correction) -> None:
    _announce(desk, "correct", case_id)
    corrections.correct(desk.catalog, case_id, correction, desk.user.name)


def import_sheet(desk: Desk, ticket: str, *, dry_run: bool, **options: Any) -> ImportReport:
    """Of the sheet that is held. Once it has been imported, it is held no longer."""
    archive, name = desk.office.archive, desk.user.name
    sheet = desk.office.sheets.get(name, ticket)
    with scratch.folder(archive.path) as folder:
        file = folder / f"sheet{Path(sheet.name).suffix[:6]}"
        file.write_bytes(sheet.content)
        report = archive.import_sheet(file, dry_run=True, **options)
        action, columns = "preview sheet" if dry_run else "import sheet", (each.name for each in report.columns)
        desk.office.audit.record(name, desk.address, action, ", ".join(columns), report.cases)
        if not dry_run:
            report = archive.import_sheet(file, author=name, **options)
            desk.office.sheets.forget(name)
    return report


def _announce(desk: Desk, action: str, case_id: str) -> None:
    with desk.catalog.reading() as tx:
        case = case_with_id(tx, case_id)
    desk.record(action, case.id, [case])
