"""Whether the archive has moved on from what its model was trained on."""

from precedent.query import readings
from precedent.query.labels import default_label
from precedent.records.case import Column, word
from precedent.records.filter import Field, Filter, matchable
from precedent.records.model import Model
from precedent.store import cases, clinical, predictors, vectors
from precedent.store.catalog import Transaction
from precedent.store.memo import remembered

_WORTH_TRAINING = 20  # Cases.
_GROWTH, _RELABELLING = 0.25, 0.1
_FEW = 5
_MOST_COUNTED = 10_000  # The figures for a larger archive are estimated from so many.


def class_counts(tx: Transaction, kind: str, column: Column | None) -> tuple[int, dict[str, int]]:
    """How many matchable cases there are, and how many have each value of a column."""
    sampled, scale = _sampled(tx, kind)
    counts = cases.tally(tx, _field(column), sampled) if column else {}
    named = {word(value): round(scale * count) for value, count in counts.items() if value is not None}
    return round(scale * cases.count(tx, sampled)), named


@remembered
def _sampled(tx: Transaction, kind: str) -> tuple[list[Filter], float]:
    chosen, scale = cases.sample_of(tx, kind, _MOST_COUNTED)
    return [*matchable(kind), *chosen], scale


def training_due(tx: Transaction, model: Model) -> str | None:
    """The reason, if it is."""
    column = default_label(model, clinical.columns(tx))
    total, counts = class_counts(tx, model.kind, column)
    if total and (stale := next((each for each in predictors.of(tx, model.kind) if _is_stale(tx, each)), None)):
        return f"the data for predicting {stale.recipe.column} have changed"
    if model.training is None:
        return f"its {total:,} cases have not been learned from" if total >= _WORTH_TRAINING else None
    if total - model.training.cases >= max(_FEW, _GROWTH * model.training.cases):
        return f"it has grown from {model.training.cases:,} cases to {total:,}"
    if paired := readings.find(tx, model):
        more = paired.count - model.training.readings
        if more >= max(_FEW, _GROWTH * model.training.readings):
            return f"{more:,} more cases have {paired.column}"
        if more <= 0 and paired.total != model.training.readings_total:
            return f"{paired.column} has changed"
    if column is None:
        return None
    sampled, scale = _sampled(tx, model.kind)
    changed = round(scale * vectors.relabelled(tx, model, _field(column), sampled))
    has_new_class = any(count >= _FEW for name, count in counts.items() if name not in model.training.classes)
    if has_new_class or changed >= max(_FEW, _RELABELLING * sum(model.training.class_counts)):
        return f"{column.name} is new or changed for {changed:,} case{'s' * (changed != 1)}"
    return None


def _is_stale(tx: Transaction, predictor: predictors.Predictor) -> bool:
    if predictor.fingerprint is None:
        return predictor.day is None
    return predictors.checksum(tx, predictor, predictor.fingerprint[0]) != predictor.fingerprint[1]


def _field(column: Column) -> Field:
    return Field(column.name, "clinical", column.type)
