"""What an ingest says of each scan."""

from dataclasses import dataclass, field, fields
from typing import Literal

Status = Literal["added", "updated", "unchanged", "skipped", "refused"]


@dataclass(frozen=True, kw_only=True)
class Ingested:
    """What became of one scan. By the time it is reported, it is committed."""

    source: str
    status: Status
    reason: str | None = None
    kind: str | None = None
    case: str | None = None
    name: str | None = None
    """The file name that is now stored, if the scan has no DICOM header."""
    flags: tuple[str, ...] = ()
    files: int = field(default=1, repr=False)
    may_pass: bool = field(default=False, repr=False)
    """Another try may go otherwise."""

    def to_json(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
