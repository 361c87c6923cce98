"""Generated cases through the real pipeline, in an archive of their own."""

import csv
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import platformdirs

from precedent.archive import Archive
from precedent.descriptors import kind_named
from precedent.indexer.training.predictor_fit import LEAST_PATIENTS
from precedent.indexer.training.train import Trained
from precedent.indexer.workers import Workers
from precedent.phantoms.skull import clinic as skull
from precedent.phantoms.spine import clinic as spine
from precedent.phantoms.vessel import clinic as vessel
from precedent.phantoms.visit import Visit
from precedent.query.answer import Answer
from precedent.records.errors import RefusedError, UsageError

CLINICS = {"skull": skull.visits, "spine": spine.visits, "vessel": vessel.visits}
PATIENTS = {"skull": 30, "spine": 20, "vessel": 20}
_PREDICTED = {"skull": "blood_loss_ml"}
_RESULTS = 5


class Demo:
    """Of one kind. All share an archive."""

    def __init__(self, kind: str, folder: Path | None = None) -> None:
        self.kind = kind_named(kind).name
        self.folder = (folder or platformdirs.user_cache_path("precedent") / "demo").absolute()
        self.archive = self.folder / "archive"
        self.visits = [visit for patient in range(PATIENTS[kind]) for visit in CLINICS[kind](patient)]

    def fill(self, advance: Callable[[int], None]) -> Trained:
        """`advance` is told of each scan twice: once written, and once ingested."""
        with self._open() as archive, tempfile.TemporaryDirectory() as scratch:
            with Workers() as workers:
                for _ in workers.map(partial(Visit.write, parent=Path(scratch)), self.visits):
                    advance(1)
            for each in archive.ingest_each(scratch):
                if each.case is None:
                    raise RefusedError(f"a generated scan was {each.status}: {each.reason}")
                advance(1)
            archive.import_sheet(_sheet(self.visits, self.folder / f"generated-{self.kind}-sheet.csv"))
            (trained,) = archive.train(kind=self.kind)
            if self.kind in _PREDICTED and trained.cases >= LEAST_PATIENTS and not trained.predictors:
                archive.train_predictor(_PREDICTED[self.kind], kind=self.kind)
            return trained

    def answer(self) -> tuple[Answer, Path]:
        """For a new patient: the answer, and its picture."""
        newcomer = CLINICS[self.kind](PATIENTS[self.kind])[0]
        with self._open() as archive:
            answer = archive.query(newcomer.write(self.folder / "examples"), k=_RESULTS)
        return answer, answer.draw(self.folder / f"{self.kind}.png")

    def _open(self) -> Archive:
        archive = Archive(self.archive, database_url="")
        if any(kind.generated < kind.cases for kind in archive.status().kinds.values()):
            archive.close()
            raise UsageError(f"{self.archive} holds real cases; give the demo another folder")
        return archive


def _sheet(visits: Sequence[Visit], file: Path) -> Path:
    rows = {visit.identity.patient_id: {"mrn": visit.identity.patient_id, **visit.chart} for visit in visits}
    with file.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list({name: None for row in rows.values() for name in row}))
        writer.writeheader()
        writer.writerows(rows.values())
    return file
