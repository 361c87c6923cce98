"""Measuring scans without keeping them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from precedent.descriptors import kind_named
from precedent.indexer.analysis import analyse_all
from precedent.indexer.naming import OutputNames
from precedent.indexer.readers import Rejected
from precedent.records.findings import Findings, Norm
from precedent.records.lumen import Lesion
from precedent.store import pictures


@dataclass(frozen=True, kw_only=True)
class Description:
    source: str
    status: Literal["ok", "skipped", "refused"]
    reason: str | None = None
    kind: str | None = None
    measurements: Mapping[str, float] = field(default_factory=dict)
    traits: Mapping[str, str] = field(default_factory=dict)
    norms: Mapping[str, Norm] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    lesions: Sequence[Lesion] = ()
    files: Mapping[str, Path] = field(default_factory=dict)

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"files": {role: str(file) for role, file in self.files.items()}}


def describe(paths: Sequence[Path], kind: str | None, out: Path | None) -> Iterator[Description]:
    """With `out`, each scan's pictures and mask go into a folder of its own there."""
    folders = OutputNames()
    for each in analyse_all(paths, kind, masks=bool(out)):
        if isinstance(each, Rejected):
            yield Description(source=each.source, status=each.status, reason=each.reason)
            continue
        findings, found_by = each.findings, kind_named(each.findings.kind)
        yield Description(
            source=each.item.source,
            status="ok",
            kind=findings.kind,
            measurements=findings.measurements,
            traits=findings.traits,
            norms=found_by.norms(findings.measurements, each.item.facts),
            flags=findings.flags,
            lesions=found_by.tracer.lesions(findings.anatomy) if found_by.tracer else (),
            files=_export(findings, out / folders.next(each.item.source)) if out else {},
        )


def _export(findings: Findings, folder: Path) -> dict[str, Path]:
    files = pictures.export(findings.renderings, folder)
    if findings.segmentation:
        from precedent.indexer import masks

        files["mask"] = masks.write(findings.segmentation, folder)
    return files
