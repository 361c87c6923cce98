"""From some patients to a predictor of one column, and what held-out ones showed of it. It needs no catalog."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date

import numpy as np

from precedent.descriptors import kind_named
from precedent.indexer.training import inputs
from precedent.indexer.training.inputs import LEAST_PER_CLASS
from precedent.learning.prediction import contest, cutoffs
from precedent.learning.prediction.contest import Score
from precedent.learning.prediction.cutoffs import Cutoff
from precedent.learning.prediction.fitted import Fitted
from precedent.records.arrays import Floats, Mask
from precedent.records.case import Case, Column, Value, word
from precedent.records.errors import RefusedError, UsageError
from precedent.records.prediction import Input, Recipe, inputs_of, is_slip
from precedent.store.predictors import Predictor

LEAST_PATIENTS = 20
_SLIPS_LISTED = 10
_FEATURES_LISTED, _LEAST_IMPORTANCE = 8, 0.002
_OFFERED = (0.8, 0.9, 0.95)


@dataclass(frozen=True, kw_only=True)
class Learned:
    predictor: Predictor
    scores: Mapping[str, Score] = field(default_factory=dict)
    """Of each method, on held-out patients."""
    is_logged: bool = False
    detects: str | None = None
    cutoffs: Sequence[Cutoff] = ()
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, object]:
        record, own = asdict(self), self.predictor
        return {
            "column": own.recipe.column,
            **record.pop("predictor"),
            **record,
            "inputs": [each.name for each in own.inputs],
        }


def fit_predictor(
    kind: str,
    recipe: Recipe,
    column: Column,
    columns: Sequence[Column],
    found: Sequence[Case],
    advance: Callable[[int], None],
) -> tuple[Learned, Fitted | None]:
    classes, notes = _classes(column, [each.clinical[column.name] for each in found])
    found = [each for each in found if not classes or word(each.clinical[column.name]) in classes]
    targets = [word(each.clinical[column.name]) if classes else each.clinical[column.name] for each in found]
    if len(found) < LEAST_PATIENTS or len(set(targets)) < 2:
        raise RefusedError(
            f"predicting {column.name} needs {LEAST_PATIENTS} {kind} patients from before surgery whose values differ; "
            f"{len(found)} have one"
        )
    sought, rows = _sought(recipe, classes, targets), [inputs_of(each) for each in found]
    charted, left_out = inputs.clinical(recipe, columns, rows, targets)
    if not (used := [*inputs.measured(kind_named(kind), rows), *charted]):
        raise RefusedError("the patients have too few measurements in common to predict from")
    y = np.array([classes.index(str(each)) if classes else float(each) for each in targets])
    held = _contest(used, rows, y, advance)
    chances = [each[:, classes.index(sought)] for each in held.held_out] if sought else []
    offered, chosen = _cutoffs(recipe, chances, np.array(targets) == sought)
    ranked = sorted(zip(held.importances, used, strict=False), key=lambda each: -each[0])[:_FEATURES_LISTED]
    predictor = Predictor(
        kind=kind,
        recipe=recipe,
        inputs=used,
        classes=classes,
        cutoff=(sought, chosen[0]) if sought and chosen else None,
        bare_cutoff=chosen[1] if chosen else None,
        day=date.today().isoformat(),
        patients=len(found),
        generated=sum(each.facts.generated for each in found),
        method=held.winner,
        skill=held.scores[held.winner].skill.value if held.winner else None,
        bare_skill=held.bare_skill,
        features={each.name: lost for lost, each in ranked if lost > _LEAST_IMPORTANCE},
    )
    spans = {each.name: each.span for each in charted} | (
        {} if classes else {column.name: inputs.believable(y.tolist())}
    )
    notes += [
        *left_out,
        *_slips(found, spans),
        *[f"no method beat guessing, so {column.name} is not predicted"] * (not held.winner),
    ]
    return Learned(
        predictor=predictor, scores=held.scores, is_logged=held.is_logged, detects=sought, cutoffs=offered, notes=notes
    ), held.fitted


def _contest(
    used: Sequence[Input], rows: Sequence[inputs.Row], y: Floats, advance: Callable[[int], None]
) -> contest.Contest:
    def encoded(one: Input, value: Value | None) -> list[float]:
        return one.encode(None if is_slip(value, one.span) else value)

    X = np.array([[part for each in used for part in encoded(each, row.get(each.name))] for row in rows])
    owners = np.repeat(np.arange(len(used)), [each.width for each in used])
    sorts = np.array([each.sort for each in used])[owners]
    sets = [np.flatnonzero(sorts == each) for each in np.unique(sorts)]
    charted = np.flatnonzero(np.array([each.is_label for each in used])[owners]).tolist()
    return contest.hold(X, y, [np.flatnonzero(owners == at) for at in range(len(used))], sets, charted, advance)


def _cutoffs(recipe: Recipe, chances: Sequence[Floats], is_it: Mask) -> tuple[list[Cutoff], list[float]]:
    """Some to choose from; and the one asked for, with the labels and without."""
    aims = [{aim: each} for aim in ("sensitivity", "specificity") for each in _OFFERED]
    asked = {aim: each for aim in ("sensitivity", "specificity") if (each := getattr(recipe, aim))}
    offered = {cutoffs.reaching(own, is_it, **aim) for own in chances[:1] for aim in filter(None, [*aims, asked])}
    chosen = [cutoffs.reaching(own, is_it, **asked).probability for own in chances if asked]
    return sorted(offered, key=lambda each: each.probability), chosen


def _slips(found: Sequence[Case], spans: Mapping[str, Sequence[float]]) -> list[str]:
    """An input's is taken as missing. The target's is kept, as it may be the very disaster that is feared."""
    return [
        f"check {name} in {each.title} ({word(each.clinical[name])}): it is far from the rest"
        for name, span in spans.items()
        for each in found
        if is_slip(each.clinical.get(name), span)
    ][:_SLIPS_LISTED]


def _classes(column: Column, values: Sequence[Value]) -> tuple[list[str], list[str]]:
    if not column.holds_classes and len(set(values)) != 2:
        return [], []
    common, rare = inputs.common_and_rare(values)
    if len(common) < 2:
        raise RefusedError(f"predicting {column.name} needs two of its values, with {LEAST_PER_CLASS} patients each")
    return common, [f"too rare to learn, so never predicted: {', '.join(rare[:10])}"] * bool(rare)


def _sought(recipe: Recipe, classes: Sequence[str], targets: Sequence[Value]) -> str | None:
    if not classes and (recipe.detect or recipe.sensitivity or recipe.specificity):
        raise UsageError(f"{recipe.column} holds numbers, which have no class to detect, sensitivity or specificity")
    if recipe.detect is None:
        positive = "yes" if "yes" in classes else "1" if classes == ["0", "1"] else None
        return positive or min(classes, key=list(targets).count, default=None)
    if found := next((each for each in classes if each.casefold() == recipe.detect.casefold()), None):
        return found
    raise UsageError(f"{recipe.detect!r} is not among the classes that can be learned: {', '.join(classes)}")
