"""One generated patient's visit to the scanner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from precedent.phantoms.dicom import write_run, write_series
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Angiogram, Volume


@dataclass(frozen=True, kw_only=True)
class Visit:
    identity: Identity
    facts: Facts
    chart: Mapping[str, object]
    """The patient's row of the clinical sheet. All of it is invented."""
    scan: Callable[[], Volume | Angiogram]

    def write(self, parent: Path) -> Path:
        """As a DICOM series, in a folder of its own."""
        folder = parent / self.identity.accession
        scan = self.scan()
        if isinstance(scan, Volume):
            write_series(scan, folder, identity=self.identity, facts=self.facts)
        else:
            write_run(scan, folder / "run.dcm", identity=self.identity, facts=self.facts)
        return folder
