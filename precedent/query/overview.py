"""What the archive holds: one case in full, and the whole in figures."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from precedent.descriptors import kind_named
from precedent.query import predictions, volumes
from precedent.query.staleness import training_due
from precedent.records.case import Case, Column
from precedent.records.filter import PATIENT, STAGE, SUBCLASS, Filter, matchable
from precedent.records.findings import Anatomy, Norm
from precedent.records.learned import Training
from precedent.records.lumen import Lesion
from precedent.records.pacs import Failure, Progress
from precedent.records.prediction import Prediction
from precedent.store import cases, clinical, models, pacs, pictures, predictors, refusals, settings
from precedent.store.catalog import Transaction, batches
from precedent.store.predictors import Predictor
from precedent.store.refusals import Refusal

_REFUSALS_LISTED = 20
_CLEARLY_HIGHER = 0.1  # Of a silhouette.


@dataclass(frozen=True, kw_only=True)
class Detail:
    case: Case
    norms: Mapping[str, Norm]
    renderings: Mapping[str, Path]
    lesions: Sequence[Lesion]
    same_patient: Sequence[Case]
    """The patient's other cases."""
    predicted: Mapping[str, Prediction]
    notes: Sequence[str]
    has_volume: bool

    def to_json(self) -> dict[str, object]:
        return {
            **self.case.to_json(),
            "norms": {name: asdict(norm) for name, norm in self.norms.items()},
            "lesions": [asdict(each) for each in self.lesions],
            "renderings": [str(file) for file in self.renderings.values()],
            "same_patient": [case.id for case in self.same_patient],
            "predicted": {name: asdict(each) for name, each in self.predicted.items()},
            "notes": self.notes,
        }


@dataclass(frozen=True, kw_only=True)
class KindStatus:
    cases: int
    patients: int
    generated: int
    weights: Mapping[str, float]
    model: int
    """Rises with each training."""
    analysis_version: int
    training: Training | None
    training_due: str | None
    """Why, if it is."""
    calibrated_against: str | None
    predictors: Sequence[Predictor]


@dataclass(frozen=True, kw_only=True)
class Subclass:
    name: str
    kind: str
    label: str
    cases: int
    description: str
    silhouette: float
    gaussian_silhouette: float
    distinct: bool
    """If not, the class's groups are parts of a continuum."""

    def to_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class LastIngest:
    at: str
    """When it ended, in ISO form."""
    counts: Mapping[str, int]


@dataclass(frozen=True)
class PeerStatus:
    name: str
    progress: Progress
    failures: Sequence[Failure]


@dataclass(frozen=True, kw_only=True)
class Status:
    archive: Path
    catalog: str
    kinds: Mapping[str, KindStatus]
    columns: Sequence[Column]
    last_ingest: LastIngest | None
    pacs: Sequence[PeerStatus]
    refused: int
    latest_refusals: Sequence[Refusal]

    def to_json(self) -> dict[str, object]:
        refusals = [asdict(each) | {"day": each.day.isoformat()} for each in self.latest_refusals]
        return asdict(self) | {
            "archive": str(self.archive),
            "latest_refusals": refusals,
            "cases": sum(kind.cases for kind in self.kinds.values()),
        }


def after_surgery(tx: Transaction, these: Sequence[Case]) -> dict[str, list[Case]]:
    """For each case, its patient's other scans of that kind from after surgery."""
    later = defaultdict(list)
    for patients in batches(list({case.patient for case in these})):
        for each in cases.matching(tx, [Filter(PATIENT, "=", tuple(patients)), Filter(STAGE, "=", ("after",))]):
            later[each.patient, each.kind].append(each)
    return {case.id: [each for each in later[case.patient, case.kind] if each != case] for case in these}


def exported(tx: Transaction, archive: Path | None, case: Case) -> dict[str, Path]:
    """A case's renderings as files in the archive's folder; none for a caller that serves them from the catalog."""
    return pictures.export(cases.renderings(tx, case.id), archive / pictures.FOLDER / case.id) if archive else {}


def detail(tx: Transaction, archive: Path | None, case: Case, anatomy: Anatomy | None = None) -> Detail:
    """A case that is not stored must come with its anatomy."""
    kind, (predicted, notes) = kind_named(case.kind), predictions.predict(tx, case)
    anatomy = anatomy or cases.anatomy(tx, case.id)
    volume = volumes.exported(anatomy, archive / pictures.FOLDER / case.id) if archive else {}
    return Detail(
        has_volume=volumes.has_volume(anatomy),
        predicted=predicted,
        notes=notes,
        case=case,
        norms=kind.norms(case.measurements, case.facts),
        lesions=kind.tracer.lesions(anatomy) if kind.tracer else (),
        renderings=exported(tx, archive, case) | volume,
        same_patient=[
            other for other in cases.matching(tx, [Filter(PATIENT, "=", (case.patient,))]) if other.id != case.id
        ],
    )


def status(tx: Transaction, archive: Path, catalog: str) -> Status:
    kinds = {}
    for kind, (total, patients, generated) in cases.census(tx).items():
        model = models.required(tx, kind)
        kinds[kind] = KindStatus(
            cases=total,
            patients=patients,
            generated=generated,
            weights={facet.name: facet.weight for facet in model.facets},
            model=model.id,
            analysis_version=kind_named(kind).analysis_version,
            training=model.training,
            training_due=training_due(tx, model),
            calibrated_against=model.calibration.column if model.calibration else None,
            predictors=predictors.of(tx, kind),
        )
    return Status(
        archive=archive,
        catalog=catalog,
        kinds=kinds,
        columns=clinical.columns(tx),
        last_ingest=LastIngest(**json.loads(last)) if (last := settings.get(tx, settings.LAST_INGEST)) else None,
        pacs=[PeerStatus(peer.name, progress, pacs.failed(tx, peer.name)) for peer, progress in pacs.peers(tx)],
        refused=refusals.count(tx),
        latest_refusals=refusals.latest(tx, _REFUSALS_LISTED),
    )


def subclasses(tx: Transaction) -> list[Subclass]:
    found = []
    for model in models.all_active(tx):
        if groups := model.subclasses:
            counts = cases.tally(tx, SUBCLASS, matchable(model.kind))
            found += [
                Subclass(
                    name=name,
                    kind=model.kind,
                    label=label,
                    cases=counts.get(name, 0),
                    description=text,
                    silhouette=own,
                    gaussian_silhouette=gaussian,
                    distinct=own > gaussian + _CLEARLY_HIGHER,
                )
                for name, label, text, own, gaussian in zip(
                    groups.names,
                    groups.classes,
                    groups.descriptions,
                    groups.silhouettes,
                    groups.gaussian_silhouettes,
                    strict=True,
                )
            ]
    return found
