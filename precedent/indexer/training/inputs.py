"""Choosing what a column may be predicted from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

from precedent.descriptors.kind import Kind
from precedent.query.outcomes import PROCEDURE
from precedent.records.case import Column, Value, word
from precedent.records.errors import UsageError
from precedent.records.prediction import CLINICAL, Input, Recipe

Row = Mapping[str, Value]

LEAST_PER_CLASS = 5
FACTS = (Column("age_months", "label", "number"), Column("sex", "label", "category"))
_LEAST_KNOWN, _TELLING_ABSENCE = 0.25, 0.1  # Shares of the patients.
_MOST_LEVELS, _MOST_CLINICAL = 12, 100
_SAME, _SLIPS = 0.98, 0.05  # One column restates another if it agrees so well, but for this share of the patients.
_WILD = 3


def measured(kind: Kind, rows: Sequence[Row]) -> list[Input]:
    """Not the estimates, which were fitted to a column that may be the one to predict."""
    inputs, patterns = [], set[bytes]()
    for each in kind.measures:
        if not (each.error or each.circumstance) and (span := _span(each.name, rows)):
            absent = np.array([each.name not in row for row in rows])
            # A level that is out of view says nothing of the patient, but a lesion that is not there does.
            tells = not each.part and absent.mean() > _TELLING_ABSENCE and absent.tobytes() not in patterns
            patterns.add(absent.tobytes())
            inputs.append(Input(name=each.name, sort=each.unit, span=span, tells_by_absence=bool(tells)))
    return inputs


def clinical(
    recipe: Recipe, columns: Sequence[Column], rows: Sequence[Row], targets: Sequence[Value]
) -> tuple[list[Input], list[str]]:
    """The inputs, and notes on those that are left out."""
    inputs, notes, innocent = [], [], {each.name for each in FACTS}
    if any((each.name, each.role) == (recipe.column, "outcome") for each in columns):
        innocent.add(PROCEDURE)  # It comes before any outcome, however well it foretells one.
    for column in allowed(recipe, columns):
        if column.holds_classes:
            levels, rare = common_and_rare(row[column.name] for row in rows if column.name in row)
            found = Input(name=column.name, sort=CLINICAL, levels=levels, rare=rare) if len(levels) > 1 else None
        else:
            found = Input(name=column.name, sort=CLINICAL, span=span) if (span := _span(column.name, rows)) else None
        if found is None:
            notes += [f"{column.name} is left out: too few patients have it, or it never varies"] * bool(recipe.using)
        elif recipe.using is None and column.name not in innocent and _restates(found, rows, targets):
            notes.append(f"{column.name} is left out, as it gives {recipe.column} away; --using can name it")
        else:
            inputs.append(found)
    if len(inputs) > _MOST_CLINICAL:
        raise UsageError(
            f"{len(inputs)} clinical inputs are over the limit of {_MOST_CLINICAL}; name some with --using"
        )
    return inputs, notes


def allowed(recipe: Recipe, columns: Sequence[Column]) -> list[Column]:
    usable = {
        each.name: each
        for each in (*FACTS, *columns)
        if each.role == "label" and each.name != recipe.column and (each.holds_classes or each.type == "number")
    }
    for name in recipe.using or ():
        if name not in usable:
            is_outcome = any((each.name, each.role) == (name, "outcome") for each in columns)
            cause = "is an outcome, which is never an input" if is_outcome else "cannot be an input"
            raise UsageError(f"{name} {cause}; choose from {', '.join(usable)}")
    return [each for each in usable.values() if recipe.using is None or each.name in recipe.using]


def common_and_rare(values: Iterable[Value]) -> tuple[list[str], list[str]]:
    """The classes that enough patients have to be learned, and the others."""
    counts = Counter(map(word, values))
    common = sorted(name for name, count in counts.most_common(_MOST_LEVELS) if count >= LEAST_PER_CLASS)
    return common, sorted(counts.keys() - common)


def _span(name: str, rows: Sequence[Row]) -> tuple[float, ...]:
    values = [float(row[name]) for row in rows if name in row]
    is_enough = len(values) >= max(_LEAST_KNOWN * len(rows), 2 * LEAST_PER_CLASS) and min(values) < max(values)
    return believable(values) if is_enough else ()


def believable(values: Sequence[float]) -> tuple[float, float]:
    """The least and the greatest, but for any so far from the rest that it is likelier a slip of the keys."""
    low, high = np.percentile(values, (5, 95), method="nearest")
    sound = [each for each in values if low == high or abs(each - (low + high) / 2) <= (0.5 + _WILD) * (high - low)]
    return min(sound), max(sound)


def _restates(found: Input, rows: Sequence[Row], targets: Sequence[Value]) -> bool:
    """As a T-score restates a density, and a diagnosis restates both."""
    pairs = [
        (row[found.name], target) for row, target in zip(rows, targets, strict=True) if found.knows(row.get(found.name))
    ]
    own, target = (
        np.array([word(each) if isinstance(each, bool) else each for each in side]) for side in zip(*pairs, strict=True)
    )
    if len(set(target)) < 2:
        return False
    if not found.levels and target.dtype.kind != "U":
        ranks, others = stats.rankdata(own), stats.rankdata(target * np.sign(stats.spearmanr(own, target).statistic))
        closest = np.argsort(np.abs(ranks - others))[: int(np.ceil((1 - _SLIPS) * len(own)))]
        return bool(np.corrcoef(ranks[closest], others[closest])[0, 1] > _SAME)
    classes, source = (target, own) if target.dtype.kind == "U" else (own, target)
    X = (source[:, None] == np.unique(source)) if source.dtype.kind == "U" else source[:, None]
    leaves = max(len(set(classes)), X.shape[1])
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0).fit(X, classes)
    return bool(balanced_accuracy_score(classes, tree.predict(X)) > _SAME)
