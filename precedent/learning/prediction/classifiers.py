"""The methods for classes: an ensemble of (classifier, feature set) members that a genetic algorithm picks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from precedent.learning.prediction import genetic, translation
from precedent.learning.prediction.member import Member
from precedent.learning.prediction.regressors import BOOSTING, GUESSING, INNER_FOLDS
from precedent.records.arrays import Floats, Ints, Mask

_STRONGEST = (3, 10)  # Feature sets of so many inputs, by their F statistic.
_COST_OF_A_MEMBER = 0.3  # In nats over all the patients: a member must earn its place.


def fit_all(X: Floats, y: Ints, sets: Sequence[Ints]) -> dict[str, list[Member]]:
    counts = np.bincount(y)
    return {
        GUESSING: [translation.line(np.log(counts), np.zeros((X.shape[1], len(counts))))],
        "linear model": [translation.of_linear(LogisticRegression(max_iter=300).fit(X, y))],
        "gradient boosting": [translation.of_boosting(GradientBoostingClassifier(**BOOSTING).fit(X, y))],
        "genetic ensemble": _evolved(X, y, sets),
    }


def _evolved(X: Floats, y: Ints, sets: Sequence[Ints]) -> list[Member]:
    pool = _pool(X, y, sets)
    right = np.zeros((len(pool), len(y)))  # The chance that each member gives a held-out patient's true class.
    for train, test in StratifiedKFold(min(INNER_FOLDS, np.bincount(y).min()), shuffle=True, random_state=0).split(
        X, y
    ):
        right[:, test] = [
            each.predict(X[test])[np.arange(len(test)), y[test]] for each in _pool(X[train], y[train], sets)
        ]

    def cost(chosen: Mask) -> Floats:
        sizes = chosen.sum(axis=1)
        return np.asarray(_COST_OF_A_MEMBER * sizes - np.log(chosen @ right / sizes[:, None] + 1e-3).sum(axis=1))

    return list(compress(pool, genetic.evolve(cost, len(pool))))


def _pool(X: Floats, y: Ints, sets: Sequence[Ints]) -> list[Member]:
    with np.errstate(divide="ignore", invalid="ignore"):
        ranked = np.argsort(-np.nan_to_num(f_classif(X, y)[0]))
    classifiers: list[tuple[Any, Callable[[Any], Member]]] = [
        (LogisticRegression(max_iter=300), translation.of_linear),
        (LogisticRegression(C=0.05, max_iter=300), translation.of_linear),
        (LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1), translation.of_linear),
        (GaussianNB(var_smoothing=0.05), translation.of_bayes),
        (DecisionTreeClassifier(max_depth=4, min_samples_leaf=0.03, random_state=0), translation.of_tree),
    ]
    members = []
    for columns in (*sets, ranked, *(ranked[:count] for count in _STRONGEST)):
        # A set that is constant in a fold has nothing to fit, but must keep its place in the pool.
        used = columns if X[:, columns].std(axis=0).max() > 1e-6 else ranked
        members += [replace(read(each.fit(X[:, used], y)), columns=used) for each, read in classifiers]
    return members
