"""scikit-learn's fitted estimators as members, so that none is stored, and a query need not import it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from precedent.learning.prediction.member import Member
from precedent.records.arrays import Floats


def line(bias: Floats, slopes: Floats) -> Member:
    return Member(columns=np.arange(len(slopes)), bias=bias, linear=slopes, quadratic=np.zeros_like(slopes))


def of_linear(fitted: Any) -> Member:
    """Whatever is linear in its inputs, pipelines too, is known from its scores at the origin and along each axis."""
    scores = _scores(fitted, np.eye(fitted.n_features_in_ + 1, fitted.n_features_in_, -1))
    return line(scores[0], scores[1:] - scores[0])


def of_bayes(fitted: Any) -> Member:
    means, variances = fitted.theta_, fitted.var_
    bias = np.log(fitted.class_prior_) - (np.log(variances) + means**2 / variances).sum(axis=1) / 2
    return replace(line(bias, (means / variances).T), quadratic=-0.5 / variances.T)


def of_tree(fitted: Any) -> Member:
    """A leaf's shares are smoothed, so that none is certain."""
    tree = fitted.tree_
    return _forest(fitted, [tree], [np.log(tree.value[:, 0] * tree.n_node_samples[:, None] + 0.5)])


def of_boosting(fitted: Any) -> Member:
    origin = np.zeros((1, fitted.n_features_in_))
    (start,) = _scores(fitted, origin)
    trees = [each.tree_ for each in fitted.estimators_.flat]
    # Each round has a tree for each score, or only for the second of two.
    slots = np.tile(np.eye(len(start))[-fitted.estimators_.shape[1] :], (len(fitted.estimators_), 1))
    leaves = [fitted.learning_rate * tree.value[:, 0] * slot for tree, slot in zip(trees, slots, strict=True)]
    member = _forest(fitted, trees, leaves)
    return replace(member, bias=start - member.scores(origin)[0])


def _scores(fitted: Any, X: Floats) -> Floats:
    if not hasattr(fitted, "decision_function"):
        return np.reshape(fitted.predict(X), (-1, 1))
    logits = fitted.decision_function(X)
    return np.column_stack([np.zeros(len(X)), logits]) if logits.ndim == 1 else np.asarray(logits)


def _forest(fitted: Any, trees: Sequence[Any], leaves: Sequence[Floats]) -> Member:
    roots, width = np.cumsum([0] + [each.node_count for each in trees[:-1]]), leaves[0].shape[1]
    splits = []
    for root, tree in zip(roots, trees, strict=True):
        sides = (np.where(each < 0, np.arange(len(each)), each) for each in (tree.children_left, tree.children_right))
        splits.append(np.column_stack([tree.feature.clip(0), *(root + each for each in sides)]))
    return replace(
        line(np.zeros(width), np.zeros((fitted.n_features_in_, width))),
        roots=roots,
        splits=np.vstack(splits),
        cuts=np.concatenate([each.threshold for each in trees]),
        leaves=np.vstack(leaves),
    )
