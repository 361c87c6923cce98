"""Learning to predict an imported column from a kind's measurements and the clinical data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime

import numpy as np

from precedent.descriptors import kind_named
from precedent.indexer.sheets.headers import snake
from precedent.indexer.training import inputs
from precedent.indexer.training.inputs import LEAST_PER_CLASS
from precedent.learning.prediction import contest, cutoffs
from precedent.learning.prediction.contest import Score
from precedent.learning.prediction.cutoffs import Cutoff
from precedent.learning.prediction.fitted import Fitted
from precedent.query import outcomes, overview
from precedent.records.arrays import Floats, Mask
from precedent.records.case import Case, Column, Value, word
from precedent.records.errors import ArchiveError, RefusedError, UsageError
from precedent.records.filter import KIND, Field, Filter, matchable
from precedent.records.prediction import Input, Recipe, inputs_of, is_slip
from precedent.store import cases, clinical, predictors
from precedent.store.catalog import Catalog, Transaction
from precedent.store.predictors import Predictor

LEAST_PATIENTS, MOST_PATIENTS = 20, 5000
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


def learn_each(catalog: Catalog, kinds: Sequence[str], recipe: Recipe, advance: Callable[[int], None]) -> list[Learned]:
    """For those of the kinds that have the column. It is an error only if none can learn it."""
    with catalog.reading() as tx:
        column = _target(recipe := _spelled(recipe), clinical.columns(tx))
        held = Field(column.name, "clinical", column.type)
        counts = {kind: cases.count(tx, [Filter(KIND, "=", (kind,))], having=held) for kind in kinds}
    learned, refusals = [], []
    for kind in [each for each in kinds if counts[each]] or kinds:
        try:
            learned.append(learn(catalog, kind, recipe, advance))
        except RefusedError as error:
            refusals.append(str(error))
    if not learned:
        raise RefusedError("; ".join(refusals))
    return [replace(learned[0], notes=[*learned[0].notes, *refusals]), *learned[1:]]


def forget(catalog: Catalog, kinds: Sequence[str], column: str) -> None:
    with catalog.writing() as tx:
        if not sum(predictors.remove(tx, kind, snake(column)) for kind in kinds):
            raise UsageError(f"{column!r} is not being predicted; `precedent status` says what is")


def learn(catalog: Catalog, kind: str, recipe: Recipe, advance: Callable[[int], None] = lambda _: None) -> Learned:
    """In place of whatever predicted the column before, unless this is another recipe, and fails."""
    with catalog.reading() as tx:
        columns = clinical.columns(tx)
        column = _target(recipe, columns)
        inputs.allowed(recipe, columns)
        found = _patients(tx, kind, column)
    learned, fitted = _fit(kind, recipe, column, columns, found, advance)
    with catalog.writing() as tx:
        if len(cases.get(tx, [each.id for each in found])) < len(found) or clinical.columns(tx) != columns:
            raise ArchiveError("a patient was erased, or a column changed, during the training; train again")
        if fitted is None and any(
            each.method and each.recipe.column == recipe.column and each.recipe != recipe
            for each in predictors.of(tx, kind)
        ):
            return replace(learned, notes=[*learned.notes[:-1], "no method beat guessing, so the earlier model stands"])
        now = datetime.now(UTC).isoformat()
        predictors.put(
            tx, replace(learned.predictor, fingerprint=(now, predictors.checksum(tx, learned.predictor, now))), fitted
        )
    return learned


def renew(catalog: Catalog, kind: str) -> list[Learned]:
    """Learn each of a kind's predictors again. One that can no longer be learned keeps only its recipe."""
    with catalog.reading() as tx:
        old = predictors.of(tx, kind)
    renewed = []
    for each in old:
        try:
            renewed.append(learn(catalog, kind, each.recipe))
        except (RefusedError, UsageError) as error:
            renewed.append(
                Learned(
                    predictor=Predictor(kind=kind, recipe=each.recipe, day=date.today().isoformat()), notes=[str(error)]
                )
            )
            with catalog.writing() as tx:
                predictors.put(tx, renewed[-1].predictor, None)
    return renewed


def _spelled(recipe: Recipe) -> Recipe:
    """Columns may be named as their sheet headed them."""
    using = recipe.using and [{"age": "age_months"}.get(snake(each), snake(each)) for each in recipe.using]
    return replace(recipe, column=snake(recipe.column), using=using)


def _target(recipe: Recipe, columns: Sequence[Column]) -> Column:
    usable = {each.name: each for each in columns if each.holds_classes or each.type == "number"}
    if recipe.column not in usable:
        raise UsageError(
            f"there is no column of numbers or classes {recipe.column!r}; there are: {', '.join(usable) or 'none'}"
        )
    return usable[recipe.column]


def _patients(tx: Transaction, kind: str, column: Column) -> list[Case]:
    """The soundest scan of each from before surgery, with the outcomes of later ones. A copy of a scan is dropped."""
    before = list(cases.matching(tx, matchable(kind)))
    later, best = overview.after_surgery(tx, before), dict[str, Case]()
    for case in sorted(before, key=lambda each: len(each.flags)):
        if column.name in (followed := outcomes.followed_up(case, later[case.id])).clinical:
            best.setdefault(case.patient, replace(case, outcomes={column.name: followed.clinical[column.name]}))
    distinct = {tuple(sorted(each.measurements.items())): each for each in best.values()}
    # Ids are keyed hashes, so the first are a random draw. The order is then one that no key changes.
    drawn = {each.id for each in sorted(distinct.values(), key=lambda each: each.id)[:MOST_PATIENTS]}
    return [each for _, each in sorted(distinct.items()) if each.id in drawn]


def _fit(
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
