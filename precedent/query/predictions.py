"""What the archive's predictors make of one case."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from precedent.learning.prediction.fitted import Fitted
from precedent.query import filters
from precedent.records.case import Case, Value, word
from precedent.records.errors import RefusedError, UsageError
from precedent.records.prediction import CLINICAL, Input, Prediction, inputs_of
from precedent.store import predictors
from precedent.store.catalog import Transaction
from precedent.store.predictors import Predictor

_BEYOND = 0.5  # Of an input's span, past either end of it.
_MATTERS = 0.2  # Of the skill. A case that lacks so much is judged as a bare scan is.


def predict(tx: Transaction, case: Case, given: Sequence[str] = ()) -> tuple[dict[str, Prediction], list[str]]:
    """By column, and notes on those that are withheld. `given` is values such as `hb=11`, in place of the case's."""
    usable = [each for each in predictors.of(tx, case.kind) if each.method]
    values, found, notes = inputs_of(case) | _given(tx, given, usable), {}, []
    for each in usable:
        try:
            if case.stage == "after":
                raise RefusedError("the scan is from after surgery")
            found[each.recipe.column] = _prediction(each, predictors.fitted(tx, each), values)
        except RefusedError as error:
            notes.append(f"No estimate of {each.recipe.column}: {error}.")
    return found, notes


def clinical_inputs(known: Sequence[Predictor]) -> dict[str, Input]:
    """Those that any of them uses."""
    return {one.name: one for each in known if each.method for one in each.inputs if one.sort == CLINICAL}


def _given(tx: Transaction, typed: Sequence[str], usable: Sequence[Predictor]) -> dict[str, Value]:
    values, wanted = {}, clinical_inputs(usable)
    for text, each in zip(typed, filters.read(tx, typed), strict=True):
        if each.operator != "=" or len(each.values) > 1 or each.field.name not in wanted:
            remedy = f"give one value to one of: {', '.join(wanted)}" if wanted else "no prediction uses clinical data"
            raise UsageError(f"cannot be given {text!r}; {remedy}")
        values[each.field.name] = each.values[0]
    return values


def _check_familiar(predictor: Predictor, one: Input, value: Value | None, *, is_extreme: bool) -> None:
    """A model is as sure of itself far outside what it has seen."""
    if value is not None and one.levels and word(value) not in (*one.levels, *one.rare):
        raise RefusedError(f"it was learned from no patient whose {one.name} is {word(value)}")
    if one.span and isinstance(value, int | float) and (one.name in predictor.features or one.name == "age_months"):
        low, high = one.span
        if is_extreme or abs(value - (low + high) / 2) > (0.5 + _BEYOND) * (high - low):
            raise RefusedError(
                f"its {one.name} of {value:g} is too far from most of the {low:g} to {high:g} that was learned from"
            )


def _prediction(predictor: Predictor, fitted: Fitted, values: Mapping[str, Value]) -> Prediction:
    row = np.array([[part for each in predictor.inputs for part in each.encode(values.get(each.name))]])
    starts = np.cumsum([0] + [each.width for each in predictor.inputs[:-1]])
    for each, is_extreme in zip(predictor.inputs, fitted.gaps.is_extreme(row)[0, starts], strict=True):
        _check_familiar(predictor, each, values.get(each.name), is_extreme=is_extreme)
    lacking = [each for each in predictor.inputs if each.sort == CLINICAL and not each.knows(values.get(each.name))]
    needed = [each.name for each in lacking if each.is_label and each.name in predictor.features]
    is_bare = sum(predictor.features[each] for each in needed) > _MATTERS * (predictor.skill or 0)
    if is_bare and predictor.bare_skill is None:
        raise RefusedError(f"without {' and '.join(needed)} it is no better than a guess; give what is known")
    about: dict[str, Any] = {"missing": [each.name for each in lacking], "generated": bool(predictor.generated)}
    if not predictor.classes:
        bounds = fitted.intervals(row)[0]
        low, value, high = bounds.round(1 - int(np.floor(np.log10(np.ptp(bounds) + 1e-9)))).tolist()
        return Prediction(value=value, low=low, high=high, **about)
    chances = dict(
        sorted(zip(predictor.classes, fitted.probabilities(row)[0].tolist(), strict=True), key=lambda each: -each[1])
    )
    called, cutoff = next(iter(chances)), predictor.cutoff
    if cutoff:
        sought, least = cutoff = cutoff[0], predictor.bare_cutoff or cutoff[1] if is_bare else cutoff[1]
        called = sought if chances[sought] >= least else next(each for each in chances if each != sought)
    return Prediction(value=called, probability=chances[called], probabilities=chances, cutoff=cutoff, **about)
