"""Answering one example, from one view of the catalog."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from precedent.descriptors import kind_named
from precedent.descriptors.vectors import vectorise
from precedent.query import filters, judgement, outcomes, overview, predictions, reasons, steering
from precedent.query.answer import Answer, Example, Precedent, Question
from precedent.query.cohort import Cohort
from precedent.query.labels import default_label
from precedent.query.lookup import case_named
from precedent.query.search import Hit, Search, index_of
from precedent.records.arrays import Floats
from precedent.records.case import Case
from precedent.records.errors import UsageError
from precedent.records.filter import NOT_AFTER_SURGERY, STAGE
from precedent.records.model import Model
from precedent.store import clinical, models, vectors
from precedent.store.candidates import Eligibility
from precedent.store.catalog import Transaction


def ask(tx: Transaction, archive: Path, example: Example, question: Question, *, files: bool) -> Answer:
    subject = example.case
    model, where = models.required(tx, subject.kind), filters.read(tx, question.where)
    like, unlike = (_steered_by(tx, names, subject.kind) for names in (question.like, question.unlike))
    if both := next((case for case in like if case in unlike), None):
        raise UsageError(f"{both.name or both.id} is given as both like and unlike; choose one")
    plain = Search(
        index=index_of(tx, archive, model.kind),
        views=views_of(tx, model, example),
        weights=steering.weights(model, question.weights),
        eligibility=Eligibility(
            # Scans from after surgery are no precedents for planning one, unless they are asked for.
            filters=where if any(each.field == STAGE for each in where) else [*where, NOT_AFTER_SURGERY],
            not_cases=[subject.id],
            not_patients=() if question.include_same_patient else example.patients,
        ),
    )
    towards, away = ([vectors.views(tx, model, case.id) for case in each] for each in (like, unlike))
    steered = replace(
        plain,
        views=steering.moved(plain.views, towards, away, model.spread(plain.weights)),
        eligibility=replace(
            plain.eligibility, not_patients=[*plain.eligibility.not_patients, *(case.patient for case in unlike)]
        ),
    )
    cohort = Cohort.draw(tx, model)
    results = _precedents(tx, archive if files else None, subject, steered, steered.nearest(tx, question.k), cohort)
    close = judgement.is_close(tx, plain, cohort)
    predicted, notes = judgement.predict(tx, plain, cohort) if close and subject.stage != "after" else ({}, [])
    if subject.stage == "after" and model.classifier:
        notes.append(f"No estimate of {model.label}: the example is from after surgery.")
    asked_for, withheld = predictions.predict(tx, subject, question.given)
    notes += withheld
    if like or unlike:
        notes.append("Distances and similarity are from the steered point, not from the example.")
    columns = clinical.columns(tx)
    label = default_label(model, columns)
    return Answer(
        example=example,
        norms=kind_named(subject.kind).norms(subject.measurements, subject.facts),
        weights=dict(zip((facet.name for facet in model.facets), plain.weights.tolist(), strict=True)),
        close_precedent=close,
        label=label.name if label else None,
        predicted=predicted | asked_for,
        results=results,
        outcomes=outcomes.summarise([outcomes.followed_up(each.case, each.after_surgery) for each in results], columns),
        notes=notes if results else [*filters.why_none(tx, question.where), *notes],
    )


def views_of(tx: Transaction, model: Model, example: Example) -> Floats:
    return vectors.views(tx, model, example.case.id) if example.anatomy is None else vectorise(model, example.anatomy)


def _steered_by(tx: Transaction, names: Sequence[str], kind: str) -> list[Case]:
    found = [case_named(tx, name) for name in names]
    if other := next((case for case in found if case.kind != kind), None):
        raise UsageError(f"{other.name or other.id} is a {other.kind} case, and cannot steer a search for a {kind}")
    return found


def _precedents(
    tx: Transaction, archive: Path | None, subject: Case, search: Search, hits: Sequence[Hit], cohort: Cohort
) -> list[Precedent]:
    later = overview.after_surgery(tx, [hit.case for hit in hits])
    similarities = cohort.similarities(np.array([hit.distance for hit in hits]), search.weights)
    results = []
    for rank, (hit, similarity) in enumerate(zip(hits, similarities, strict=True), start=1):
        case, parts = hit.case, (hit.parts / (hit.parts.sum() or 1)).tolist()
        shares = dict(zip((facet.name for facet in search.model.facets), parts, strict=True))
        results.append(
            Precedent(
                rank=rank,
                case=case,
                distance=hit.distance,
                similarity=similarity,
                shares=shares,
                why=reasons.why(kind_named(case.kind), shares, subject.measurements, case.measurements, cohort.spreads),
                renderings=overview.exported(tx, archive, case),
                after_surgery=later[case.id],
            )
        )
    return results
