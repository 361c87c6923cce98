"""One model of an ensemble, as plain arrays: a polynomial of the inputs, plus any number of decision trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from precedent.records.arrays import Floats, Ints, softmax


@dataclass(frozen=True, kw_only=True, eq=False)
class Member:
    """It gives one score, which is a number; or one for each class, which are logits."""

    columns: Ints
    bias: Floats
    linear: Floats
    quadratic: Floats
    """Both are (columns, scores)."""
    roots: Ints = field(default_factory=lambda: np.zeros(0, int))
    splits: Ints = field(default_factory=lambda: np.zeros((0, 3), int))
    """Each node's column, and its children for values up to and over its cut. A leaf is its own child."""
    cuts: Floats = field(default_factory=lambda: np.zeros(0))
    leaves: Floats = field(default_factory=lambda: np.zeros(0))

    def scores(self, X: Floats) -> Floats:
        own = X[:, self.columns]
        scores: Floats = self.bias + own @ self.linear + np.square(own) @ self.quadratic
        if not len(self.roots):
            return scores
        own, nodes = own.astype(np.float32), np.tile(self.roots, (len(X), 1))  # As scikit-learn's trees round them.
        while True:
            is_over = np.take_along_axis(own, self.splits[nodes, 0], axis=1) > self.cuts[nodes]
            before, nodes = nodes, self.splits[nodes, 1 + is_over]
            if (before == nodes).all():
                return np.asarray(scores + self.leaves[nodes].sum(axis=1))

    def predict(self, X: Floats) -> Floats:
        scores = self.scores(X)
        return scores if scores.shape[1] == 1 else softmax(scores)


def vote(members: Sequence[Member], X: Floats) -> Floats:
    return np.asarray(np.mean([each.predict(X) for each in members], axis=0))
