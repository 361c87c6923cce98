"""What an import did, or would do. Of the cells, it quotes only what is stored."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from precedent.records.case import ColumnRole, ColumnType
from precedent.store.history import Change

Status = Literal["unmatched", "ambiguous", "conflicting", "invalid"]


@dataclass(frozen=True)
class Problem:
    """Why a row was left out."""

    row: int
    """As a spreadsheet numbers it."""
    status: Status
    reason: str


@dataclass(frozen=True)
class ImportedColumn:
    header: str
    name: str
    role: ColumnRole | Literal["fact", "patient"]
    """A `fact` is an age, sex or scan date; a `patient` column says whose a file is, and is stored as a hash."""
    type: ColumnType
    filled: int
    """How many of the matched rows have a value."""
    note: str = ""
    replaced: int = 0
    """How many cases had another value."""


@dataclass(frozen=True)
class DroppedColumn:
    header: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    key_header: str
    key: str
    """`case`, `file`, `accession` or `mrn`."""
    rows_read: int
    rows_matched: int
    cases_changed: int
    columns: tuple[ImportedColumn, ...]
    dropped: tuple[DroppedColumn, ...]
    problems: tuple[Problem, ...]
    dry_run: bool = False
    cases: tuple[str, ...] = field(default=(), repr=False)
    """Those that change."""
    replacements: tuple[Change, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        brief = asdict(replace(self, cases=(), replacements=()))
        del brief["cases"], brief["replacements"]
        return {name: list(value) if isinstance(value, tuple) else value for name, value in brief.items()}
