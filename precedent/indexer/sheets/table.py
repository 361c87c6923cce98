"""Finding the table in a file: its header, and the cells below it."""

import contextlib
import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

from precedent.indexer.sheets import files, headers
from precedent.indexer.sheets.options import SheetOptions
from precedent.indexer.sheets.report import Problem
from precedent.records.errors import RefusedError, UsageError
from precedent.records.patient import is_placeholder

MAX_ROWS = 200_000
MAX_COLUMNS = 500
_HEADER_WITHIN_ROWS = 30  # Room for a title and a legend.
_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "unknown", "not recorded", "?", ".", "-", "--"}
_MISSING |= {"\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass(frozen=True, eq=False)
class Series:
    """One column as the sheet has it. A missing value is the empty string."""

    header: str
    cells: list[str]

    @cached_property
    def name(self) -> str:
        return headers.snake(self.header)

    @cached_property
    def meaning(self) -> str | None:
        return headers.meaning(self.name)

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells) - {""}


@dataclass(frozen=True)
class Table:
    series: list[Series]
    rows: list[int]
    """The spreadsheet's number for each position in a series."""
    overlong: list[Problem]
    delimiter: str | None


def read_table(path: Path, options: SheetOptions, *, least_columns: int = 2) -> Table:
    data = files.load(path)
    workbook = files.is_workbook(data)
    readings = files.worksheets(data, options.worksheet) if workbook else files.delimited(data)
    found = {
        reading: header
        for reading, rows in readings.items()
        if (header := _find_header(rows(), options.key, least_columns))
    }
    if not found:
        # The first row is not quoted: in a sheet without a header, it is a patient.
        wanted = f"`{options.key}`" if options.key else "case, file, accession or mrn"
        others = " and another column" * (least_columns > 1)
        raise RefusedError(f"found no header row with {wanted}{others}; name the key column with --key")
    if workbook and len(found) > 1:
        raise UsageError(f"{len(found)} worksheets have a key column; choose one with --worksheet")
    best = max(found, key=lambda reading: found[reading].width)
    table = _table(found[best], readings[best](), delimiter=None if workbook else best)
    return _without(options.missing, table, options.key) if options.missing else table


def _without(codes: Sequence[str], table: Table, key: str | None) -> Table:
    """A record number may well be 999, so a code for any column is not one for a key."""
    names = {each.name for each in table.series}
    keys = {each.name for each in table.series if each.meaning in (*headers.KEYS, "patient")} | {
        headers.snake(key or "")
    }
    blanked = defaultdict(set)
    for column, _, code in (each.rpartition("=") for each in codes):
        if column and headers.snake(column) not in names:
            raise UsageError(f"--missing {column}={code}: the sheet has no such column")
        for name in [headers.snake(column)] if column else names - keys:
            blanked[name].add(_plain(code.strip()))
    series = [
        Series(each.header, [cell if _plain(cell) not in blanked[each.name] else "" for cell in each.cells])
        for each in table.series
    ]
    return replace(table, series=series)


def _plain(code: str) -> str:
    return re.sub(r"(?<=\d)[.,]00?$", "", code.lower())


@dataclass(frozen=True)
class _Header:
    row: int
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))


def _find_header(grid: files.Grid, key: str | None, least_columns: int) -> _Header | None:
    """The widest row that names a key, as a title above it may name one too."""

    def is_key(cell: str) -> bool:
        name = headers.snake(cell)
        return name == headers.snake(key) if key else headers.meaning(name) in headers.KEYS

    rows = []
    with contextlib.suppress(csv.Error):  # Under the wrong delimiter, quotes do not parse.
        for number, row in enumerate(islice(grid, _HEADER_WITHIN_ROWS), 1):
            rows.append(_Header(number, [_tidy(cell) for cell in row]))
    keyed = [row for row in rows if row.width >= least_columns and any(map(is_key, row.cells))]
    return max(keyed, key=lambda row: row.width, default=None)


def _table(header: _Header, grid: files.Grid, delimiter: str | None) -> Table:
    if header.width > MAX_COLUMNS:
        raise RefusedError(f"the sheet has more than {MAX_COLUMNS} columns; split it")
    numbers, body, overlong = [], [], []
    for number, row in _rows_below(header, grid):
        cells = [_tidy(cell) for cell in row]
        if any(cells[len(header.cells) :]):
            overlong.append(Problem(number, "invalid", "has more cells than the header; quote any with a delimiter"))
        elif any(cells) and cells != header.cells:
            numbers.append(number)
            body.append(["" if cell.lower() in _MISSING else cell for cell in cells[: len(header.cells)]])
    series = [_series(title, cells) for title, *cells in zip_longest(header.cells, *body, fillvalue="")]
    return Table([each for each in series if each.header or each.distinct], numbers, overlong, delimiter)


def _series(header: str, cells: list[str]) -> Series:
    series = Series(header, cells)
    if series.meaning not in ("mrn", "patient", "accession"):
        return series
    return Series(header, ["" if is_placeholder(cell) else cell for cell in cells])


def _rows_below(header: _Header, grid: files.Grid) -> list[tuple[int, list[str]]]:
    rows, number = [], 0
    try:
        for number, row in enumerate(grid, 1):
            if number > header.row and any(row):
                rows.append((number, row))
            if len(rows) > MAX_ROWS:
                raise RefusedError(f"the sheet has more than {MAX_ROWS:,} rows; split it")
    except csv.Error:
        raise RefusedError(f"row {number + 1} has a stray or unclosed quotation mark; mend it") from None
    return rows


def _tidy(cell: str) -> str:
    if cell.isascii() and cell.isprintable() and " " not in cell:
        return cell
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
