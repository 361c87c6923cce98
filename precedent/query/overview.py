"""What the archive holds: one case in full, and the whole in figures."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from precedent.descriptors import kind_named
from precedent.query.staleness import training_due
from precedent.records.case import Case, Column
from precedent.records.filter import PATIENT, SUBCLASS, Filter, matchable
from precedent.records.findings import Norm
from precedent.records.learned import Training
from precedent.records.lumen import Lesion
from precedent.store import cases, clinical, models, pictures, refusals
from precedent.store.catalog import Transaction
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

    def to_json(self) -> dict[str, object]:
        return {
            **self.case.to_json(),
            "norms": {name: asdict(norm) for name, norm in self.norms.items()},
            "lesions": [asdict(each) for each in self.lesions],
            "renderings": [str(file) for file in self.renderings.values()],
            "same_patient": [case.id for case in self.same_patient],
        }


@dataclass(frozen=True, kw_only=True)
class KindStatus:
    cases: int
    patients: int
    generated: int
    weights: Mapping[str, float]
    training: Training | None
    training_due: str | None
    calibrated_against: str | None
    """Why, if it is."""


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


@dataclass(frozen=True, kw_only=True)
class Status:
    archive: Path
    catalog: str
    kinds: Mapping[str, KindStatus]
    columns: Sequence[Column]
    refused: int
    latest_refusals: Sequence[Refusal]

    def to_json(self) -> dict[str, object]:
        refusals = [asdict(each) | {"day": each.day.isoformat()} for each in self.latest_refusals]
        return asdict(self) | {
            "archive": str(self.archive),
            "latest_refusals": refusals,
            "cases": sum(kind.cases for kind in self.kinds.values()),
        }


def detail(tx: Transaction, archive: Path, case: Case) -> Detail:
    kind = kind_named(case.kind)
    return Detail(
        case=case,
        norms=kind.norms(case.measurements, case.facts),
        lesions=kind.tracer.lesions(cases.anatomy(tx, case.id)) if kind.tracer else (),
        renderings=pictures.export(cases.renderings(tx, case.id), archive / pictures.FOLDER / case.id),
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
            training=model.training,
            training_due=training_due(tx, model),
            calibrated_against=model.calibration.column if model.calibration else None,
        )
    return Status(
        archive=archive,
        catalog=catalog,
        kinds=kinds,
        columns=clinical.columns(tx),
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
