"""What the archive's predictors make of one case."""

from collections.abc import Mapping, Sequence

import numpy as np

from precedent.learning.prediction.fitted import Fitted
from precedent.query import filters
from precedent.records.case import Case, Value
from precedent.records.errors import UsageError
from precedent.records.prediction import CLINICAL, Input, Prediction, inputs_of
from precedent.store import predictors
from precedent.store.catalog import Transaction
from precedent.store.predictors import Predictor

_BEYOND = 0.5  # Of an input's span, past either end of it.


def predict(tx: Transaction, case: Case, given: Sequence[str] = ()) -> tuple[dict[str, Prediction], list[str]]:
    """By column, and notes on those that are withheld. `given` is values such as `hb=11`, in place of the case's."""
    usable = [each for each in predictors.of(tx, case.kind) if each.method]
    values, found, notes = inputs_of(case) | _given(tx, given, usable), {}, []
    for each in usable:
        if reason := "the scan is from after surgery" if case.stage == "after" else _unfamiliar(each, values):
            notes.append(f"No estimate of {each.recipe.column}: {reason}.")
        else:
            found[each.recipe.column] = _prediction(each, predictors.fitted(tx, each), values)
    return found, notes


def clinical_inputs(known: Sequence[Predictor]) -> dict[str, Input]:
    """Those that any of them uses."""
    return {one.name: one for each in known if each.method for one in each.inputs if one.sort == CLINICAL}


def _given(tx: Transaction, typed: Sequence[str], usable: Sequence[Predictor]) -> dict[str, Value]:
    values, wanted = {}, clinical_inputs(usable)
    for text, each in zip(typed, filters.read(tx, typed), strict=True):
        if each.operator != "=" or len(each.values) > 1 or each.field.name not in wanted:
            raise UsageError(f"cannot be given {text!r}; give one value to one of: {', '.join(wanted) or 'none'}")
        values[each.field.name] = each.values[0]
    return values


def _unfamiliar(predictor: Predictor, values: Mapping[str, Value]) -> str | None:
    """A model is as sure of itself far outside what it has seen."""
    for each in predictor.inputs:
        if each.span and each.knows(value := values.get(each.name)) and value is not None:
            low, high = each.span
            matters = each.name in predictor.features or each.name == "age_months"
            if matters and abs(float(value) - (low + high) / 2) > (0.5 + _BEYOND) * (high - low):
                return f"its {each.name} of {value:g} is far outside the {low:g} to {high:g} that was learned from"
    if not any(each.knows(values.get(each.name)) for each in predictor.inputs):
        return "it has none of the inputs"
    return None


def _prediction(predictor: Predictor, fitted: Fitted, values: Mapping[str, Value]) -> Prediction:
    row = np.array([[part for each in predictor.inputs for part in each.encode(values.get(each.name))]])
    missing = [
        each.name for each in predictor.inputs if each.sort == CLINICAL and not each.knows(values.get(each.name))
    ]
    if not predictor.classes:
        bounds = fitted.intervals(row)[0]
        low, value, high = bounds.round(1 - int(np.floor(np.log10(np.ptp(bounds) + 1e-9)))).tolist()
        return Prediction(value=value, low=low, high=high, missing=missing)
    chances = dict(
        sorted(zip(predictor.classes, fitted.probabilities(row)[0].tolist(), strict=True), key=lambda each: -each[1])
    )
    called = next(iter(chances))
    if predictor.cutoff:
        sought, least = predictor.cutoff
        called = sought if chances[sought] >= least else next(each for each in chances if each != sought)
    return Prediction(
        value=called, probability=chances[called], probabilities=chances, cutoff=predictor.cutoff, missing=missing
    )
