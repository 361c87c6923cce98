"""Training a kind on the archive's cases, and switching to the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from precedent.descriptors.kind import Kind
from precedent.indexer import embedding
from precedent.indexer.training import facets, predicting
from precedent.indexer.training.fit import Validation, fit
from precedent.indexer.training.lessons import LEAST_PER_CLASS, UNLABELLED, Lessons
from precedent.indexer.training.material import Subject
from precedent.indexer.training.predictor_fit import Learned
from precedent.query import overview, readings
from precedent.query.labels import trained_label
from precedent.query.overview import Subclass
from precedent.query.staleness import class_counts
from precedent.records.errors import ArchiveError, RefusedError, UsageError
from precedent.records.filter import matchable
from precedent.records.findings import Calibrated
from precedent.records.learned import Calibration, Training
from precedent.records.model import Model
from precedent.store import cases, clinical, models, pictures
from precedent.store.catalog import Catalog


@dataclass(frozen=True, kw_only=True)
class Trained:
    kind: str
    label: str | None
    cases: int
    """That were learned from."""
    weights: Mapping[str, float]
    predicts: Sequence[str]
    validation: Validation
    subclasses: Sequence[Subclass]
    calibration: Calibrated | None
    """None if the archive has nothing to calibrate against."""
    calibration_plot: Path | None
    notes: Sequence[str]
    predictors: Sequence[Learned]

    def to_json(self) -> dict[str, object]:
        record: dict[str, Any] = asdict(self) | {"predictors": [each.to_json() for each in self.predictors]}
        if self.calibration:
            del record["calibration"]["plot"]
        return record | {"calibration_plot": self.calibration_plot and str(self.calibration_plot)}


def train(
    catalog: Catalog, archive: Path, kind: Kind, label: str | None, dxa: str | None, advance: Callable[[int], None]
) -> Trained:
    with catalog.reading() as tx:
        subject = Subject.choose(tx, kind, label)
        if subject.column and not subject.column.holds_classes:
            raise UsageError(
                f"{subject.column.name} holds a {subject.column.type}, and training needs classes; "
                "`precedent evaluate` correlates numbers"
            )
        active = models.required(tx, kind.name)
        predicted = trained_label(active, clinical.columns(tx)) if active.classifier else None
        lessons = subject.lessons(tx, subject.cases(tx), kind.learners)
        total, counts = class_counts(tx, kind.name, subject.column)
        paired, calibrated = readings.find(tx, active, dxa), None
        if kind.calibrator and paired:
            calibrated = kind.calibrator.fit(list(cases.matching(tx, matchable(kind.name))), paired.column)
    model, validation = fit(kind, lessons)
    name = subject.column.name if subject.column else None
    notes = _notes(kind, lessons, model, validation, name or kind.label)
    if predicted and predicted.name != name and model.classifier is None:
        raise RefusedError(f"{'; '.join(notes)}; the {kind.name} model that predicts {predicted.name} is kept")
    kept = validation.rankings.get(validation.ranking)
    training = Training(
        day=date.today().isoformat(),
        label=name,
        cases=total,
        classes=tuple(counts),
        class_counts=tuple(counts.values()),
        scores={"precision": kept.precision, "right": validation.right, "tested": validation.tested} if kept else {},
    )
    if paired:
        training = replace(training, readings_column=paired.column, readings=paired.count, readings_total=paired.total)
    elif kind.calibrator:
        notes.append(f"no one column is plainly {kind.calibrator.instrument}; import one, or name it with --dxa")
    if calibrated and calibrated.line:
        model = replace(model, calibration=Calibration(column=calibrated.column, line=calibrated.line))
    if not embedding.switch_to(catalog, replace(model, training=training), advance, instead_of=active):
        raise ArchiveError(f"another training of {kind.name} cases finished first, and its model stands")
    with catalog.reading() as tx:
        groups = [each for each in overview.subclasses(tx) if each.kind == kind.name]
    plot = pictures.forget_calibration(archive, kind.name)
    return Trained(
        kind=kind.name,
        label=name,
        cases=len(lessons),
        weights={facet.name: facet.weight for facet in model.facets},
        predicts=model.classifier.classes if model.classifier else (),
        validation=validation,
        subclasses=groups,
        calibration=calibrated,
        calibration_plot=pictures.write(calibrated.plot, plot) if calibrated and calibrated.plot else None,
        notes=notes,
        predictors=predicting.renew(catalog, kind.name),
    )


def _notes(kind: Kind, lessons: Lessons, model: Model, validation: Validation, label: str) -> list[str]:
    """What could not be learned, and why."""
    notes = [
        f"the {each.name} facet needs {facets.LEAST_PATIENTS} patients"
        for each in kind.learners
        if each.name not in model.parameters
    ]
    rare = sorted(set(lessons.labels[~lessons.teachable].tolist()) - {UNLABELLED})
    if not lessons.teachable.any():
        notes.append(
            f"nothing was learned from labels: that needs two values of {label}, with {LEAST_PER_CLASS} patients each"
        )
    elif rare:
        notes.append(f"too rare to learn or predict, with under {LEAST_PER_CLASS} patients: {', '.join(rare[:10])}")
    if validation.too_few:
        notes.append(
            f"{validation.tested} patients are too few to show that {label} can be told better than by guessing"
        )
    elif validation.accuracy is not None and model.classifier is None:
        notes.append(
            f"{label} could not be told from the scans better than by guessing, so it is neither used nor predicted"
        )
    return notes
