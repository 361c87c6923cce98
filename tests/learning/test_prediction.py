import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from precedent.learning.prediction import contest, cutoffs, genetic, translation
from precedent.learning.prediction.gaps import Gaps
from tests.support import surveys

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(2, 200, 4))
SIGNAL = X[:, 0] + X[:, 1] ** 2 + RNG.normal(0, 0.5, 200)


def hold(X, y, sets=None):
    each = [[at] for at in range(X.shape[1])]
    return contest.hold(X, y, each, sets or each[:2])


@pytest.mark.parametrize("cuts", [[1], [0, 2]])
@pytest.mark.parametrize(
    ("model", "read"),
    [
        (LogisticRegression(), translation.of_linear),
        (LinearDiscriminantAnalysis(), translation.of_linear),
        (GaussianNB(), translation.of_bayes),
        (GradientBoostingClassifier(n_estimators=20), translation.of_boosting),
    ],
)
def test_a_member_gives_the_probabilities_of_its_estimator(model, read, cuts):
    model.fit(X, np.digitize(SIGNAL, cuts))
    assert read(model).predict(NEW) == pytest.approx(model.predict_proba(NEW))


def test_trees_translate():
    boosting = GradientBoostingRegressor(n_estimators=20).fit(X, SIGNAL)
    assert translation.of_boosting(boosting).predict(NEW)[:, 0] == pytest.approx(boosting.predict(NEW))
    tree = DecisionTreeClassifier(max_depth=4).fit(X, SIGNAL > 1)
    assert (translation.of_tree(tree).predict(NEW).argmax(axis=1) == tree.predict(NEW)).all()


def test_a_gap_is_filled_from_its_neighbour_with_the_right_spread():
    pair = np.random.default_rng(1).multivariate_normal([10, 0], [[4, 1.6], [1.6, 1]], 3000)
    pair[::5, 1] = np.nan
    gaps, row = Gaps.fit(pair), np.array([[12, np.nan]])
    assert gaps.filled(row)[0] == pytest.approx([1, 0.8], abs=0.06)
    assert gaps.drawn(row).std(axis=0)[0] == pytest.approx([0, 0.6], abs=0.2)


def test_evolution_finds_a_planted_subset():
    planted = np.isin(np.arange(40), [3, 11, 12, 30, 39])
    assert (genetic.evolve(lambda chosen: (chosen != planted).sum(axis=1), 40) == planted).all()


def test_a_curve_is_won_by_trees_and_its_inputs_are_named():
    held = hold(X, SIGNAL)
    assert (held.winner, sorted(np.argsort(held.importances)[-2:])) == ("gradient boosting", [0, 1])


@pytest.mark.parametrize("y", [RNG.normal(size=200), RNG.integers(3, size=200)], ids=["number", "classes"])
def test_noise_is_not_predicted(y):
    held = hold(X, y)
    assert (held.winner, held.fitted) == (None, None)


def test_a_skewed_number_gets_a_skewed_interval():
    low, middle, high = hold(X, np.exp(4 + X[:, 0] / 2 + NEW[:, 0] / 2)).fitted.intervals(np.zeros((1, 4)))[0]
    assert [low, middle, high] == pytest.approx(np.exp(4 + np.array([-0.82, 0, 0.82])), rel=0.15)


def test_a_cutoff_meets_what_was_asked():
    chances, is_it = np.arange(10) / 10, np.array([0, 0, 1, 0, 0, 1, 0, 1, 1, 1], bool)
    found = [cutoffs.reaching(chances, is_it, **aim) for aim in ({"sensitivity": 0.8}, {"specificity": 1})]
    assert [(each.probability, each.sensitivity.value, each.specificity.value) for each in found] == [
        (0.5, 0.8, 0.8),
        (0.7, 0.6, 1),
    ]
    assert [cutoffs.reaching(chances, is_it, **aim) for aim in ({"specificity": 0.6}, {"sensitivity": 0.1})] == found


def test_on_real_people_intervals_and_probabilities_hold(real_data):
    X, sets, bmd, is_low = surveys.nhanes(real_data)
    train, test = np.split(np.random.default_rng(1).permutation(len(X)), [500])
    blind = X[test].copy()
    blind[:, sets[0]] = np.nan
    fitted = hold(X[train], bmd[train], sets).fitted
    for unseen in (X[test], blind):
        low, _, high = fitted.intervals(unseen).T
        # Three standard errors of one draw of 500.
        assert np.mean((low <= bmd[test]) & (bmd[test] <= high)) == pytest.approx(0.9, abs=0.04)
    chances = hold(X[train], is_low[train], sets).fitted.probabilities(X[test])[:, 1]
    for band in (chances < 0.2, chances > 0.6):
        assert chances[band].mean() == pytest.approx(is_low[test][band].mean(), abs=0.06)
