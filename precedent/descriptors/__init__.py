"""What each kind of case makes of a scan. Arrays in, findings out; no files and no database."""

from dataclasses import replace

from precedent.descriptors.kind import Kind, OtherKindError
from precedent.descriptors.skull import Skull
from precedent.descriptors.spine import Spine
from precedent.descriptors.vessel import Vessel
from precedent.records.errors import RefusedError, SkippedError, UsageError
from precedent.records.findings import Findings
from precedent.records.scan import Scan

__all__ = ["KINDS", "Kind", "analyse", "kind_named"]

KINDS: list[Kind] = [
    Skull(),
    Spine(),
    Vessel(),
]


def kind_named(name: str) -> Kind:
    for kind in KINDS:
        if kind.name == name:
            return kind
    raise UsageError(f"there is no kind {name!r}; choose from {', '.join(kind.name for kind in KINDS)}")


def analyse(scan: Scan, kind: str | None = None) -> Findings:
    """The findings of the named kind, or else of the first that can measure the scan."""
    reasons, refusals = [], []
    if kind and not isinstance(scan, kind_named(kind).scans):
        raise RefusedError(f"not a {kind} case: it is {scan.sort}; check --kind")
    for candidate in [kind_named(kind)] if kind else [each for each in KINDS if isinstance(scan, each.scans)]:
        try:
            return candidate.analyse(replace(scan, is_declared=True) if kind else scan)
        except OtherKindError as error:
            reasons.append(f"not a {candidate.name} case: {error}")
        except RefusedError as error:  # A scan from the eyes to the thighs has a cut skull, and a whole spine.
            refusals.append(error)
    if refusals:
        raise refusals[0]
    raise RefusedError(f"{reasons[0]}; check --kind") if kind else SkippedError("; ".join(reasons))
