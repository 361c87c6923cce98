"""A catalog's predictors: choosing their patients, and storing, renewing and forgetting them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

from precedent.indexer.sheets.headers import snake
from precedent.indexer.training import inputs
from precedent.indexer.training.predictor_fit import Learned, fit_predictor
from precedent.query import outcomes, overview
from precedent.records.case import Case, Column
from precedent.records.errors import ArchiveError, RefusedError, UsageError
from precedent.records.filter import KIND, Field, Filter, matchable
from precedent.records.prediction import Recipe
from precedent.store import cases, clinical, predictors
from precedent.store.catalog import Catalog, Transaction
from precedent.store.predictors import Predictor

MOST_PATIENTS = 5000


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
    learned, fitted = fit_predictor(kind, recipe, column, columns, found, advance)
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
