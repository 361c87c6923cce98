import numpy as np
import pytest

from precedent.learning.boosting_tree import ProbabilisticBoostingTree


def corner(count, seed):
    """A slope whose sign depends on another feature, which no sum of stumps can follow. Also the true chances."""
    rng = np.random.default_rng(seed)
    samples = rng.uniform(-1, 1, (count, 3))
    chances = 1 / (1 + np.exp(-np.where(samples[:, 0] > 0, 3 + 9 * samples[:, 1], -3 - 9 * samples[:, 1])))
    return samples, rng.random(count) < chances, chances


def test_a_tree_learns_chances_that_one_node_cannot():
    (samples, labels, _), (unseen, _, truth) = corner(6000, 0), corner(2000, 1)
    node, tree = (ProbabilisticBoostingTree(depth).fit(samples, labels).predict_proba(unseen) for depth in (1, 4))
    assert tree.sum(axis=1) == pytest.approx(1)
    assert np.abs(tree[:, 1] - truth).mean() < 0.7 * np.abs(node[:, 1] - truth).mean()
    assert np.mean((tree[:, 1] > 0.5) == (truth > 0.5)) > 0.85


def test_it_is_the_same_tree_from_its_arrays():
    samples, labels, _ = corner(500, 0)
    tree = ProbabilisticBoostingTree(2, 8).fit(samples, labels)
    again = ProbabilisticBoostingTree.from_arrays(tree.to_arrays())
    assert (again.depth, again.stumps) == (2, 8)
    assert np.array_equal(again.predict_proba(samples), tree.predict_proba(samples))
