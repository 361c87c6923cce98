"""The methods for numbers: four linear ones that each keep part of the data, and two ensembles over them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from precedent.learning.prediction import translation
from precedent.learning.prediction.member import Member
from precedent.records.arrays import Floats

GUESSING = "guessing"
BOOSTING = {"subsample": 0.6, "max_features": 0.3, "learning_rate": 0.07, "min_samples_leaf": 5, "random_state": 0}
INNER_FOLDS = 5
_BAGS = 8
_PENALTIES = np.geomspace(0.1, 3000, 10)


def _pruned_ridge(X: Floats, size: int) -> Any:
    return make_pipeline(
        SelectFromModel(RidgeCV(_PENALTIES), threshold=-np.inf, max_features=size), RidgeCV(_PENALTIES)
    )


def _principal_components(X: Floats, size: int) -> Any:
    return make_pipeline(PCA(size, svd_solver="covariance_eigh"), RidgeCV(_PENALTIES))


def _principal_features(X: Floats, size: int) -> Any:
    """Inputs that load alike on the components are clustered, and the most central of each cluster is kept."""
    loadings = np.abs(PCA(size, svd_solver="covariance_eigh").fit(X).components_.T)
    centres = KMeans(size, n_init=1, random_state=0).fit(loadings).cluster_centers_
    kept = np.unique(pairwise_distances_argmin(centres, loadings))
    return make_pipeline(make_column_transformer(("passthrough", kept)), RidgeCV(_PENALTIES))


def _partial_least_squares(X: Floats, size: int) -> Any:
    return PLSRegression(size, scale=False)


_FAMILIES: dict[str, tuple[Callable[[Floats, int], Any], tuple[int, ...]]] = {
    "pruned ridge": (_pruned_ridge, (2, 5, 12, 40)),
    "principal components": (_principal_components, (3, 10, 40)),
    "principal features": (_principal_features, (3, 10, 30)),
    "partial least squares": (_partial_least_squares, (1, 2, 4, 10)),
}
"""Each with the numbers of features or components to try."""
_CHOICES = [(name, size) for name, (_, sizes) in _FAMILIES.items() for size in sizes]


def fit_all(X: Floats, y: Floats) -> dict[str, list[Member]]:
    held_out = np.zeros((len(y), len(_CHOICES)))
    for train, test in KFold(INNER_FOLDS, shuffle=True, random_state=0).split(X):
        held_out[test] = np.hstack([_fit(X[train], y[train], *each).predict(X[test]) for each in _CHOICES])
    errors = dict(zip(_CHOICES, np.square(held_out - y[:, None]).mean(axis=0), strict=True))
    best = [min((each for each in _CHOICES if each[0] == name), key=errors.__getitem__) for name in _FAMILIES]
    whole = {each: _fit(X, y, *each) for each in _CHOICES}
    bags = np.random.default_rng(0).integers(len(y), size=(_BAGS, len(y)))
    weights = LinearRegression(positive=True, fit_intercept=False).fit(held_out - y.mean(), y - y.mean()).coef_
    mean = translation.line(np.array([y.mean()]), np.zeros((X.shape[1], 1)))
    stacked = zip([*weights, 1 - weights.sum()], [*whole.values(), mean], strict=True)
    line = np.sum([weight * np.vstack([each.bias, each.linear]) for weight, each in stacked], axis=0)
    return {
        GUESSING: [mean],
        "linear model": [translation.of_linear(RidgeCV(_PENALTIES).fit(X, y))],
        "gradient boosting": [translation.of_boosting(GradientBoostingRegressor(**BOOSTING).fit(X, y))],
        **{each[0]: [whole[each]] for each in best},
        "bagged ensemble": [_fit(X[bag], y[bag], *each) for bag in bags for each in best],
        "metalearner ensemble": [translation.line(line[0], line[1:])],
    }


def _fit(X: Floats, y: Floats, family: str, size: int) -> Member:
    rank = int(np.linalg.matrix_rank(np.atleast_2d(np.cov(X.T)), hermitian=True))
    return translation.of_linear(_FAMILIES[family][0](X, max(min(size, rank), 1)).fit(X, y))
