"""A sheet that only lists patients or studies, as a registry or an opt-out list does."""

from dataclasses import dataclass
from pathlib import Path

from precedent.indexer.sheets import keys
from precedent.indexer.sheets.options import SheetOptions
from precedent.indexer.sheets.table import read_table
from precedent.records.errors import RefusedError
from precedent.store.pseudonyms import NumberKind


@dataclass(frozen=True)
class Listed:
    row: int
    kind: NumberKind
    number: str


def read_numbers(path: Path, kinds: tuple[NumberKind, ...]) -> list[Listed]:
    """Of each row, the first of `kinds` that it has. A number that cannot be trusted refuses the whole list."""
    table = read_table(path, SheetOptions(), least_columns=1)
    columns = [(kind, series) for kind in kinds for series in table.series if series.meaning == kind]
    if not columns:
        raise RefusedError(f"the list needs a column headed {' or '.join(kinds)}")
    if table.overlong:
        raise RefusedError(f"row {table.overlong[0].row} {table.overlong[0].reason}")
    listed = []
    for at, row in enumerate(table.rows):
        for kind, cell in [(kind, series.cells[at]) for kind, series in columns if series.cells[at]][:1]:
            if keys.is_rounded(cell) or set(cell) & set("*?\\"):
                raise RefusedError(f"row {row} is no whole number: it is rounded, or has a wildcard; save it as text")
            listed.append(Listed(row, kind, keys.as_typed(cell)))
    return listed
