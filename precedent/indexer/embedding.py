"""Keeping every case's vector and estimates under its kind's one active model."""

from collections.abc import Callable
from dataclasses import replace

from precedent.descriptors import Kind, kind_named
from precedent.descriptors.vectors import vectorise
from precedent.indexer import estimates
from precedent.records.case import Case
from precedent.records.errors import ArchiveError
from precedent.records.findings import Anatomy
from precedent.records.model import Model
from precedent.store import cases, clinical, models, predictors, vectors
from precedent.store.catalog import Catalog, Transaction

_CASES_PER_TRANSACTION = 200  # Other writers get their turn in between.


def ensure_model(catalog: Catalog, kind: Kind) -> None:
    """Give a kind its first model, or a new one if this version of Precedent computes vectors differently."""
    with catalog.reading() as tx:
        model = models.active(tx, kind.name)
    if model and model.descriptor_version > kind.descriptor_version:
        raise ArchiveError(f"a newer version of Precedent has indexed this archive's {kind.name} cases; upgrade to it")
    if model is None or model.descriptor_version < kind.descriptor_version:
        switch_to(catalog, untrained(kind, model), instead_of=model)


def untrained(kind: Kind, old: Model | None = None) -> Model:
    """A calibration is kept, as it owes nothing to vectors or labels."""
    return Model(
        kind=kind.name,
        descriptor_version=kind.descriptor_version,
        facets=kind.facets,
        calibration=old.calibration if old else None,
    )


def retire(catalog: Catalog, column: str) -> None:
    """Forget whatever was learned from a column."""
    with catalog.reading() as tx:
        active = models.all_active(tx)
    for model in active:
        if model.label == column:
            switch_to(catalog, untrained(kind_named(model.kind), model), instead_of=model)
        elif model.calibration and model.calibration.column == column:
            switch_to(catalog, replace(model, calibration=None), instead_of=model)


def switch_to(
    catalog: Catalog, model: Model, advance: Callable[[int], None] = lambda _: None, *, instead_of: Model | None
) -> bool:
    """Embed every case from its anatomy, then make the model active in one step. Queries go on meanwhile.

    False if another process has switched since `instead_of` was the active model, in which case its model stands.
    """
    with catalog.writing() as tx:
        if (active := models.active(tx, model.kind)) and (instead_of is None or active.id != instead_of.id):
            return False
        model = models.add(tx, model)
    done = ""
    while True:
        with catalog.writing() as tx:
            if not models.exists(tx, model):
                return False
            batch = vectors.unembedded(tx, model, after=done, limit=_CASES_PER_TRANSACTION)
            # The last turn also takes the cases that were added or changed along the way.
            for case in cases.get(tx, batch or vectors.unembedded(tx, model)).values():
                _embed(tx, model, case, cases.anatomy(tx, case.id))
            if not batch:
                models.activate(tx, model)
                estimates.update_all(tx, model)
                return True
        advance(len(batch))
        done = batch[-1]


def take_in(tx: Transaction, model: Model, case_id: str, anatomy: Anatomy) -> None:
    """Give a case whose findings are new its vector and its estimates."""
    case = cases.get(tx, [case_id])[case_id]
    _embed(tx, model, case, anatomy)
    estimates.update(tx, model, [case])


def _embed(tx: Transaction, model: Model, case: Case, anatomy: Anatomy) -> None:
    views = vectorise(model, anatomy)
    vectors.put(tx, model, case.id, views, model.subclass(case.clinical, views), model.class_of(case.clinical))


def refresh(catalog: Catalog) -> None:
    """After labels, ages or sexes have changed."""
    with catalog.writing() as tx:
        predictors.retire(tx, clinical.columns(tx))
        for model in models.all_active(tx):
            vectors.regroup(tx, model)
            estimates.update_all(tx, model)
