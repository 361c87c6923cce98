"""Every method against the others and against guessing, by nested cross-validation. A row is one patient."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn
from scipy import optimize, stats
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from precedent.learning import intervals
from precedent.learning.intervals import Estimate
from precedent.learning.prediction import FOLDS, classifiers, regressors
from precedent.learning.prediction.fitted import COVERAGE, Doubt, Fitted, over_gaps, tempered
from precedent.learning.prediction.gaps import Gaps
from precedent.learning.prediction.member import Member, vote
from precedent.learning.prediction.regressors import GUESSING
from precedent.records.arrays import Floats, Ints

_SKEWED, _WIDE = 1.0, 6
_BETTER_THAN_CHANCE = 0.05
_TEMPERATURES = (0.5, 4)
_MOST_GAP_WEIGHT = 4


@dataclass(frozen=True, kw_only=True)
class Score:
    skill: Estimate
    """The share of guessing's squared error that is removed: R², or the Brier skill score."""
    error: float | None = None
    """The mean absolute error of a number."""
    accuracy: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Contest:
    scores: Mapping[str, Score]
    winner: str | None
    """None if no method beat guessing."""
    is_logged: bool
    """A skewed number is learned, and its skill judged, as a logarithm."""
    fitted: Fitted | None = None
    held_out: Sequence[Floats] = ()
    """For classes, the winner's calibrated probabilities: with the charted columns, and without."""
    bare_skill: float | None = None
    """Without them. None if it then does not beat guessing."""
    importances: Sequence[float] = ()
    """For each input, the skill that is lost when it is shuffled among held-out patients."""


@dataclass(frozen=True, eq=False)
class _Fold:
    test: Ints
    gaps: Gaps
    methods: Mapping[str, Sequence[Member]]


def hold(
    X: Floats,
    y: Any,
    inputs: Sequence[Ints],
    sets: Sequence[Ints],
    charted: Sequence[int] = (),
    advance: Callable[[int], None] = lambda _: None,
) -> Contest:
    """`y` is floats, or classes numbered from 0. `inputs` and `sets` group the columns: by input, and by sort.

    The `charted` columns are those that a new patient's scan comes without.
    """
    is_number = y.dtype.kind == "f"
    is_logged = is_number and _is_multiplicative(y)
    target = np.log1p(y) if is_logged else y
    truth = target[:, None] if is_number else np.eye(y.max() + 1)[y]

    def fit(train: Ints, test: Ints) -> _Fold:
        gaps = Gaps.fit(X[train])
        whole, own = gaps.filled(X[train]), target[train]
        methods = regressors.fit_all(whole, own) if is_number else classifiers.fit_all(whole, own, sets)
        advance(1)
        return _Fold(test, gaps, methods)

    # Thousands of small fits: threads and checks cost more than they do, and each fold's result is judged anyway.
    with threadpool_limits(1), sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        with warnings.catch_warnings(action="ignore"):
            splitter = (KFold if is_number else StratifiedKFold)(FOLDS, shuffle=True, random_state=0)
            folds = [fit(train, test) for train, test in splitter.split(X, y)]
            final = fit(np.arange(len(y)), np.arange(0))
        held = {name: _held_out(X, folds, name)[0] for name in final.methods}
        losses = {name: np.square(mean - truth).sum(axis=1) for name, mean in held.items()}
        scores = {name: _score(losses[name], losses[GUESSING], held[name], y, is_logged=is_logged) for name in held}
        winner = max(scores, key=lambda name: np.nan_to_num(scores[name].skill.value, nan=-np.inf))
        if not _beats(losses[winner], losses[GUESSING]):
            return Contest(scores=scores, winner=None, is_logged=is_logged)
        doubt = _reach(X, truth, folds, winner, sets) if is_number else _temperature(held[winner], y)
        doubt = replace(doubt, is_logged=is_logged, least=0 if y.min() >= 0 else None, most=_ceiling(y))
        bare = _held_out(_without(X, charted), folds, winner)[0]
        bare_losses = np.square(bare - truth).sum(axis=1)
        return Contest(
            scores=scores,
            winner=winner,
            is_logged=is_logged,
            fitted=Fitted(gaps=final.gaps, members=final.methods[winner], doubt=doubt),
            held_out=() if is_number else [tempered(each, doubt.temperature) for each in (held[winner], bare)],
            bare_skill=float(1 - bare_losses.sum() / losses[GUESSING].sum())
            if _beats(bare_losses, losses[GUESSING])
            else None,
            importances=(_shuffled(X, truth, folds, winner, inputs) / losses[GUESSING].sum()).tolist(),
        )


def _beats(losses: Floats, guessing: Floats) -> bool:
    return bool(
        losses.sum() < guessing.sum()
        and stats.ttest_rel(losses, guessing, alternative="less").pvalue < _BETTER_THAN_CHANCE
    )


def _without(X: Floats, columns: Ints | Sequence[int]) -> Floats:
    return np.where(np.isin(np.arange(X.shape[1]), columns), np.nan, X)


def _ceiling(y: Floats) -> float | None:
    """Values pile up at the top of a scale, such as a grade or a saturation."""
    return float(y.max()) if np.sum(y == y.max()) > max(0.05 * len(y), 2) else None


def _is_multiplicative(y: Floats) -> bool:
    """As blood loss is: never negative, and with a long tail, or spread over several times its least."""
    low, middle, high = np.percentile(y, (10, 50, 90))
    return bool(y.min() >= 0 and middle >= 1 and (stats.skew(y) > _SKEWED or high + 1 > _WIDE * (low + 1)))


def _held_out(X: Floats, folds: Sequence[_Fold], method: str) -> Floats:
    """The mean and the variance for each row, from the fold that did not see it."""
    order = np.concatenate([each.test for each in folds]).argsort()
    return np.hstack([over_gaps(each.methods[method], each.gaps.drawn(X[each.test])) for each in folds])[:, order]


def _score(losses: Floats, guessing: Floats, predicted: Floats, y: Any, *, is_logged: bool) -> Score:
    def skill(rows: Ints) -> Floats:
        return np.array([1 - losses[rows].sum() / guessing[rows].sum()])

    (estimate,) = intervals.bootstrap(skill, np.arange(len(y)))
    if predicted.shape[1] > 1:
        return Score(skill=estimate, accuracy=float(np.mean(predicted.argmax(axis=1) == y)))
    return Score(
        skill=estimate, error=float(np.abs((np.expm1(predicted) if is_logged else predicted)[:, 0] - y).mean())
    )


def _reach(X: Floats, truth: Floats, folds: Sequence[_Fold], method: str, sets: Sequence[Ints]) -> Doubt:
    """A conformal interval, on errors that are scaled by how much their rows' gaps mattered.

    A new patient may lack a whole set of inputs, as no training case did, so the worst such loss is rehearsed.
    """

    def errors_without(columns: Ints) -> tuple[Floats, Floats]:
        mean, variance = _held_out(_without(X, columns), folds, method)
        return np.square(mean - truth), variance

    def covering(values: Floats) -> float:
        return float(np.sort(values, axis=None)[min(int(np.ceil(COVERAGE * (len(X) + 1))), len(X)) - 1])

    squares, variance = errors_without(np.arange(0))
    noise = max(float(np.mean(squares - variance)), float(squares.mean()) / 4, 1e-12)
    blind_squares, blind_variance = max(map(errors_without, sets), key=lambda each: each[1].mean())
    needed = (blind_squares / (covering(squares / (noise + variance)) + 1e-12) - noise) / (blind_variance + 1e-12)
    weight = float(np.clip(covering(needed), 1, _MOST_GAP_WEIGHT))
    return Doubt(noise=noise, gap_weight=weight, reach=covering(squares / (noise + weight * variance)) ** 0.5)


def _temperature(probabilities: Floats, y: Ints) -> Doubt:
    """Each outcome is taken as a little unsure, as Platt does, so that a few patients cannot teach certainty."""
    classes, slip = probabilities.shape[1], 1 / (len(y) + 2)
    truth = np.where(np.eye(classes)[y], 1 - slip, slip / (classes - 1))

    def surprise(temperature: float) -> float:
        return -float(np.sum(truth * np.log(tempered(probabilities, temperature))))

    return Doubt(temperature=float(optimize.minimize_scalar(surprise, bounds=_TEMPERATURES).x))


def _shuffled(X: Floats, truth: Floats, folds: Sequence[_Fold], method: str, inputs: Sequence[Ints]) -> Floats:
    rng, rises = np.random.default_rng(0), np.zeros(len(inputs))
    for fold in folds:
        whole, members = fold.gaps.filled(X[fold.test]), fold.methods[method]
        rises -= np.square(vote(members, whole) - truth[fold.test]).sum()
        for at, columns in enumerate(inputs):
            mixed = whole.copy()
            mixed[:, columns] = rng.permutation(whole[:, columns])
            rises[at] += np.square(vote(members, mixed) - truth[fold.test]).sum()
    return rises
