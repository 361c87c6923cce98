"""Models in the catalog: their arrays in NumPy's format, and the rest as JSON."""

from collections import defaultdict
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from precedent.records.errors import ArchiveError
from precedent.records.learned import Calibration, Classifier, Projection, Radii, Subclasses, Training
from precedent.records.model import Facet, Model
from precedent.store.arrays import Packed, pack
from precedent.store.catalog import Transaction
from precedent.store.memo import remembered
from precedent.store.schema import models

_PARTS = {
    "projection": Projection,
    "classifier": Classifier,
    "radii": Radii,
    "subclasses": Subclasses,
    "calibration": Calibration,
    "training": Training,
}


@remembered
def active(tx: Transaction, kind: str) -> Model | None:
    row = tx.execute(models.select().where(models.c.kind == kind, models.c.active)).first()
    return _model(row) if row else None


def required(tx: Transaction, kind: str) -> Model:
    if model := active(tx, kind):
        return model
    raise ArchiveError(f"the archive has no {kind} cases; add some with `precedent ingest`")


@remembered
def all_active(tx: Transaction) -> list[Model]:
    return [_model(row) for row in tx.execute(models.select().where(models.c.active).order_by(models.c.kind))]


def add(tx: Transaction, model: Model) -> Model:
    """It is given its id, and answers no query until it is activated."""
    groups = {**model.parameters, **{name: asdict(part) for name in _PARTS if (part := getattr(model, name))}}
    values = {f"{group}/{name}": value for group, members in groups.items() for name, value in members.items()}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    description = {
        "descriptor_version": model.descriptor_version,
        "facets": [asdict(facet) for facet in model.facets],
        "values": {name: value for name, value in values.items() if name not in arrays},
    }
    insert = models.insert().values(kind=model.kind, active=False, description=description, npz=pack(arrays))
    return replace(model, id=tx.execute(insert.returning(models.c.id)).scalar_one())


def exists(tx: Transaction, model: Model) -> bool:
    return tx.execute(sa.select(models.c.id).where(models.c.id == model.id)).first() is not None


def activate(tx: Transaction, model: Model) -> None:
    """Make a model the kind's only one. Every case must have its vector by now."""
    tx.execute(models.delete().where(models.c.kind == model.kind, models.c.id != model.id))
    tx.execute(models.update().where(models.c.id == model.id).values(active=True))


def remove(tx: Transaction, kind: str) -> None:
    tx.execute(models.delete().where(models.c.kind == kind))


def _model(row: Any) -> Model:
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, value in {**row.description["values"], **_arrays(row.npz)}.items():
        group, name = path.split("/")
        groups[group][name] = tuple(value) if isinstance(value, list) else value
    return Model(
        id=row.id,
        kind=row.kind,
        descriptor_version=row.description["descriptor_version"],
        facets=tuple(Facet(**facet) for facet in row.description["facets"]),
        parameters={name: group for name, group in groups.items() if name not in _PARTS},
        **{name: part(**groups[name]) for name, part in _PARTS.items() if name in groups},
    )


@lru_cache(8)
def _arrays(npz: bytes) -> dict[str, Any]:
    return dict(Packed(npz))
