"""Whether an example has a close precedent at all and, if so, what the archive's labels make of it."""

from collections.abc import Iterable
from dataclasses import replace

from precedent.descriptors.vectors import closeness_weights
from precedent.learning import nnd
from precedent.query.cohort import Cohort
from precedent.query.labels import trained_label
from precedent.query.search import Search
from precedent.records.case import Value, word
from precedent.records.filter import NOT_AFTER_SURGERY, Field, Filter
from precedent.records.prediction import Prediction
from precedent.store import clinical, vectors
from precedent.store.candidates import Eligibility
from precedent.store.catalog import Transaction


def is_close(tx: Transaction, search: Search, cohort: Cohort) -> bool | None:
    """Among the eligible cases, and whatever the search's weights. None if the archive is too small to tell."""
    model = search.model
    search = replace(search, weights=closeness_weights(model))
    hits = search.nearest(tx, 1)
    if not hits:
        return False
    if model.radii is None:
        return None if cohort.usual_reach is None else hits[0].distance <= cohort.usual_reach
    nearest = hits[0].case
    strangers = Eligibility(
        filters=[NOT_AFTER_SURGERY],
        not_cases=search.eligibility.not_cases,
        not_patients=[nearest.patient, *search.eligibility.not_patients],
    )
    its_own = replace(search, views=vectors.views(tx, model, nearest.id), eligibility=strangers).nearest(tx, 1)
    if not its_own:
        return None
    return bool(nnd.ratio(hits[0].distance, its_own[0].distance) <= model.radii.of(model.class_of(nearest.clinical)))


def predict(tx: Transaction, search: Search, cohort: Cohort) -> tuple[dict[str, Prediction], list[str]]:
    """The estimate, or a note on why it is withheld. The user's filters and weights have no say in it."""
    model = search.model
    column = trained_label(model, clinical.columns(tx))
    if model.classifier is None or column is None:
        return {}, []
    classes, values = model.classifier.classes, (True, False) if column.type == "boolean" else column.levels

    def among(wanted: Iterable[Value]) -> Search:
        filters = [NOT_AFTER_SURGERY, Filter(Field(column.name, "clinical", column.type), "=", tuple(wanted))]
        return replace(search, weights=model.weights, eligibility=replace(search.eligibility, filters=filters))

    # The classifier must choose one of its own classes, and is as sure of itself about a stranger.
    if any(word(each) not in classes for each in values):
        for nearest in among(values).nearest(tx, 1):
            if (label := model.class_of(nearest.case.clinical)) not in classes:
                return {}, [
                    f"No estimate of {column.name}: the nearest labelled case is {label}, "
                    "a class that was too rare to learn or came after training."
                ]
    # An adult is no kind of infant, however many unlabelled adults are close.
    if not is_close(tx, among(each for each in values if word(each) in classes), cohort):
        return {}, [f"No estimate of {column.name}: no case of a learned class is close."]
    chances = zip(classes, model.classifier.probabilities(model.features(search.views)).tolist(), strict=True)
    ranked = sorted(chances, key=lambda each: -each[1])
    return {column.name: Prediction(value=ranked[0][0], probability=ranked[0][1], probabilities=dict(ranked))}, []
