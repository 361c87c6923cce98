"""A sheet, from the file to the catalog."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from precedent.indexer.sheets import levels
from precedent.indexer.sheets.changes import Changes, changes, conflicts
from precedent.indexer.sheets.keys import choose_key
from precedent.indexer.sheets.layout import Layout, Source
from precedent.indexer.sheets.matching import match
from precedent.indexer.sheets.options import SheetOptions
from precedent.indexer.sheets.report import ImportedColumn, ImportReport, Problem
from precedent.indexer.sheets.rows import Row, read_rows
from precedent.indexer.sheets.table import read_table
from precedent.records.case import Column
from precedent.records.user import LOCAL_USER
from precedent.store import clinical, history
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import Pseudonyms


def import_sheet(
    catalog: Catalog,
    pseudonyms: Pseudonyms,
    path: Path,
    options: SheetOptions,
    *,
    reserved: Collection[str],
    author: str = LOCAL_USER,
) -> ImportReport:
    """Apply every sound row in one transaction, and list the others.

    `reserved` are the names of measurements and facts; a column of such a name is stored as `sheet_<name>`.
    """
    table = read_table(path, options)
    with catalog.reading() if options.dry_run else catalog.writing() as tx:
        stored = clinical.columns(tx)
        key = choose_key(tx, pseudonyms, table, options)
        layout = Layout(table, key, options, stored, reserved)
        rows = read_rows(table, key.series, layout.sources)
        matches = match(tx, key, rows, options.kind)
        matched = {row: found for row, found in matches.items() if isinstance(found, list)}
        # Of a row's problems, the last in this order is the one to mend first.
        problems = {
            problem.row: problem
            for problem in (
                *conflicts(matched),
                *(found for found in matches.values() if isinstance(found, Problem)),
                *(row.problem for row in rows if row.problem),
                *table.overlong,
            )
        }
        sound = {row: charts for row, charts in matched.items() if row.number not in problems}
        changed = changes(tx, pseudonyms, sound, key.scheme)
        applied = [at for at, row in enumerate(rows) if row in sound]
        columns = tuple(_counted(source, applied, changed, stored) for source in layout.sources)
        if not options.dry_run:
            clinical.put_columns(tx, list(_definitions(columns, stored, sound)))
            clinical.put_charts(tx, list(changed.charts.values()))
            history.add(tx, author, changed.replacements)
            clinical.put_record_numbers(tx, changed.record_numbers)
    return ImportReport(
        key_header=key.series.header,
        key=key.scheme,
        rows_read=len(rows) + len(table.overlong),
        rows_matched=len(sound),
        cases_changed=len(changed.charts.keys() | changed.record_numbers.keys()),
        columns=columns,
        dropped=tuple(layout.dropped),
        problems=tuple(problems[row] for row in sorted(problems)),
        dry_run=options.dry_run,
        cases=tuple(changed.charts),
        replacements=tuple(changed.replacements),
    )


def _counted(source: Source, applied: Sequence[int], changed: Changes, stored: Sequence[Column]) -> ImportedColumn:
    column = source.column
    values = [value for at in applied if (value := source.values.get(source.series.cells[at])) is not None]
    notes = [column.note]
    if column.type == "category":
        known = next((each.levels for each in stored if each.name == column.name), ())
        notes += [f"`{new}` is new, and close to `{old}`" for new, old in levels.near_misses(map(str, values), known)]
    note = "; ".join(filter(None, notes))
    return replace(column, filled=len(values), replaced=changed.replaced[column.name], note=note)


def _definitions(
    columns: Iterable[ImportedColumn], stored: Sequence[Column], rows: Collection[Row]
) -> Iterator[Column]:
    """A row that was left out leaves no trace: neither a level nor a column."""
    known = {column.name: column.levels for column in stored}
    for column in columns:
        if column.filled and (column.role == "label" or column.role == "outcome"):
            found = set(known.get(column.name, ()))
            if column.type == "category":
                found |= {str(row.clinical[column.name]) for row in rows if column.name in row.clinical}
            yield Column(column.name, column.role, column.type, tuple(sorted(found)))
