"""What the user asks of a pull."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

from precedent.records.errors import UsageError
from precedent.records.pacs import Peer, Progress, Rule


@dataclass(frozen=True, kw_only=True)
class Order:
    rule: Rule = field(default_factory=Rule)
    """In place of the PACS's own, for this pull alone."""
    list: Path | None = None
    """A sheet of accession or record numbers."""
    since: date | None = None
    until: date | None = None
    dry_run: bool = False
    again: bool = False
    """Also fetch what was refused or skipped before, and retry what was given up."""
    replace: bool = False
    """Where the PACS has moved a study to another patient, let the case follow it."""
    throttle_mb_s: float | None = None
    stop_at: datetime | None = None

    def __post_init__(self) -> None:
        if self.since and self.since > (self.until or date.today()):
            raise UsageError("--since must not be after --until, or after today")

    @property
    def is_overdue(self) -> bool:
        return self.stop_at is not None and datetime.now().astimezone() >= self.stop_at.astimezone()

    def days(self, peer: Peer, progress: Progress) -> tuple[date, date]:
        """Studies reach a PACS late, so it starts some days before the last that was complete."""
        last = self.until or date.today()
        if self.list:
            return self.since or date.min, self.until or date.max
        if not (self.rule or peer.rule):
            raise UsageError(
                f"say what to take from {peer.name}: give --modality, --body-part, --description, an age or --list"
            )
        reached = min(date.fromisoformat(progress.complete_through or str(last)), last)
        owed = date.fromisoformat(progress.resume_from or str(last))
        return self.since or min(owed, reached - timedelta(peer.look_back_days)), last

    def carries_on(self, peer: Peer, progress: Progress) -> bool:
        """Whether it takes all that a plain pull would, from no later than where that would start."""
        if self.list or self.dry_run or (self.rule and self.rule != peer.rule):
            return False
        return self.days(peer, progress)[0] <= Order(until=self.until).days(peer, progress)[0]
