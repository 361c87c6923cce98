"""What the user says about a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    """A column is named by its header, in any letter case and punctuation. One column needs no list."""

    kind: str | None = None
    """Match only cases of this kind."""
    outcomes: Sequence[str] = ()
    labels: Sequence[str] = ()
    """Columns that are labels although their names are those of outcomes."""
    keep_text: Sequence[str] = ()
    """Free-text columns that the user vouches for."""
    missing: Sequence[str] = ()
    """The sheet's own codes for a missing value: `999` in any column, or `bmd=0` in one."""
    key: str | None = None
    worksheet: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal["point", "comma"] | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        # A string is a sequence too, of its letters.
        for option in ("outcomes", "labels", "keep_text", "missing"):
            if isinstance(columns := getattr(self, option), str):
                object.__setattr__(self, option, (columns,))
