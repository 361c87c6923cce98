"""The probabilistic boosting tree (Tu 2005): a tree whose every node is a boosted classifier of two classes.

A node passes each sample on to the side that it finds likelier, or to both where it is unsure, so its children
specialise in its mistakes. It imports no scikit-learn, since it runs within queries.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from precedent.records.arrays import Floats

_BINS = 48
_UNSURE = 0.35  # A sample within this of even odds goes to both children.
_SHRINKAGE, _RIDGE = 0.6, 5.0


class ProbabilisticBoostingTree:
    """Nodes are numbered as in a heap. Each is `stumps` rounds of LogitBoost."""

    def __init__(self, depth: int = 3, stumps: int = 32) -> None:
        self.depth, self.stumps = depth, stumps

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        samples, labels = np.asarray(X, np.float32), np.asarray(y, bool)
        cuts = np.quantile(samples, np.arange(1, _BINS) / _BINS, axis=0).T.astype(np.float32)
        bins = np.array([np.searchsorted(*pair) for pair in zip(cuts, samples.T, strict=True)], np.uint8)
        shape = (2**self.depth - 1, self.stumps)
        self.features_, self.thresholds_ = np.zeros(shape, int), np.zeros(shape, np.float32)
        self.votes_, self.biases_ = np.zeros(shape, np.float32), np.zeros(shape[0], np.float32)
        reaching = {0: np.ones(len(labels))}
        for node in range(shape[0]):
            weights = reaching.pop(node)
            own = np.flatnonzero(weights)
            chance = np.zeros(len(labels))
            chance[own] = self._boost(node, bins[:, own], cuts, labels[own], weights[own])
            for child, share in ((2 * node + 1, 1 - chance), (2 * node + 2, chance)):
                reaching[child] = weights * share * (share > 0.5 - _UNSURE)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The chance of each class, the second being the positive one."""
        columns = np.asarray(X, np.float32).T
        nodes = zip(self.features_, self.thresholds_, self.votes_, self.biases_, strict=True)
        chances = [_chance(votes @ (columns[used] > cuts[:, None]) + bias) for used, cuts, votes, bias in nodes]
        for node in reversed(range(len(chances) // 2)):
            chances[node] = chances[node] * chances[2 * node + 2] + (1 - chances[node]) * chances[2 * node + 1]
        return np.stack([1 - chances[0], chances[0]], axis=1)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        nodes, stumps = arrays["votes_"].shape
        tree = cls(int(nodes).bit_length(), stumps)
        vars(tree).update(arrays)
        return tree

    def _boost(self, node: int, bins: NDArray[np.uint8], cuts: Floats, labels: NDArray[Any], weights: Floats) -> Floats:
        """Each round takes the Newton step of the stump that gains most. Returns the node's chance for its samples."""
        self.biases_[node] = np.log((weights @ labels + 1) / (weights @ ~labels + 1))
        odds = np.full(len(labels), self.biases_[node], float)
        for stump in range(self.stumps):
            chance = _chance(odds)
            sums = np.array(
                [
                    [np.bincount(column, each, _BINS).cumsum() for column in bins]
                    for each in (weights * (labels - chance), weights * chance * (1 - chance))
                ]
            )
            sides = np.array([sums[..., :-1], sums[..., -1:] - sums[..., :-1]])
            steps = sides[:, 0] / (sides[:, 1] + _RIDGE)
            feature, cut = np.unravel_index((steps * sides[:, 0]).sum(axis=0).argmax(), cuts.shape)
            below, above = _SHRINKAGE * steps[:, feature, cut]
            odds += np.where(bins[feature] > cut, above, below)
            self.features_[node, stump], self.thresholds_[node, stump] = feature, cuts[feature, cut]
            self.votes_[node, stump] = above - below
            self.biases_[node] += below
        return _chance(odds)


def _chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
