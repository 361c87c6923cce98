"""Predictions on real tables, judged on people whom no part of the training saw."""

import sys
import time
from collections import defaultdict

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import real_data
from precedent.learning.prediction import contest
from tests.support import surveys

DRAWS = {150: 10, 500: 1, 5000: 1}


def trial(X, y, sets, train, test):
    """What the training reported; and each unseen person's loss under it and under scikit-learn's own defaults."""
    start = time.perf_counter()
    held = contest.hold(X[train], y[train], [[at] for at in range(X.shape[1])], sets)
    found = {"seconds": [time.perf_counter() - start], "beat guessing": [held.winner is not None]}
    found |= {f"  held-out skill, {name}": [each.skill.value] for name, each in held.scores.items()}
    is_number = y.dtype.kind == "f"
    line = RidgeCV(np.geomspace(0.1, 3000, 10)) if is_number else LogisticRegression(max_iter=1000)
    boosting = (HistGradientBoostingRegressor if is_number else HistGradientBoostingClassifier)(random_state=0)
    predicted = {"guessing": y[train].mean(), "chosen": y[train].mean()}
    for name, model in {"linear": make_pipeline(SimpleImputer(), StandardScaler(), line), "boosting": boosting}.items():
        model.fit(X[train], y[train])
        predicted[name] = model.predict(X[test]) if is_number else model.predict_proba(X[test])[:, 1]
    if held.fitted and is_number:
        low, predicted["chosen"], high = held.fitted.intervals(X[test]).T
        found["90% intervals cover"] = (low <= y[test]) & (y[test] <= high)
        blind = X[test].copy()
        blind[:, sets[0]] = np.nan
        low, _, high = held.fitted.intervals(blind).T
        found["the same without the best inputs"] = (low <= y[test]) & (y[test] <= high)
    elif held.fitted:
        chances = predicted["chosen"] = held.fitted.probabilities(X[test])[:, 1]
        found["calibration error"] = [
            np.abs(np.bincount((10 * chances).astype(int), chances - y[test])).sum() / len(test)
        ]
    return found, {name: (each - y[test]) ** 2 for name, each in predicted.items()}


def report(title, X, y, sets, splits):
    figures, losses = defaultdict(list), defaultdict(list)
    for split in splits:
        for pooled, own in zip((figures, losses), trial(X, y, sets, *split), strict=True):
            for name, values in own.items():
                pooled[name].append(np.asarray(values, float))
    print(f"\n{title}")
    for name, draws in figures.items():
        means = [each.mean() for each in draws]
        print(f"  {name:42}{np.concatenate(draws).mean():7.3f}   from {min(means):.3f} to {max(means):.3f}")
    guessing = np.concatenate(losses.pop("guessing")).mean()
    for name, draws in losses.items():
        gains = [(own - chosen) / guessing for own, chosen in zip(draws, losses["chosen"], strict=True)]
        # Across draws where there are several, since their unseen people overlap.
        gain = np.array([each.mean() for each in gains]) if len(gains) > 1 else gains[0]
        lead = f"   chosen leads by {gain.mean():+.3f} ± {2 * gain.std(ddof=1) / len(gain) ** 0.5:.3f}" * (
            name != "chosen"
        )
        print(f"  {'unseen skill, ' + name:42}{1 - np.concatenate(draws).mean() / guessing:7.3f}{lead}")


def main(seed):
    X, sets, bmd, is_osteopenic = surveys.nhanes(real_data())
    rng = np.random.default_rng(seed)
    print(f"NHANES: {len(X):,} adults, {X.shape[1]} inputs, {np.isnan(X).any(axis=1).mean():.0%} of people with a gap")
    for name, y in {"Spine BMD": bmd, "Osteopenia": is_osteopenic}.items():
        for size, draws in DRAWS.items():
            splits = [np.split(rng.permutation(len(y)), [size]) for _ in range(draws)]
            report(f"{name}, from {size:,} people", X, y, sets, splits)
    X, y = surveys.verse(real_data())
    report(
        f"VerSe T-score, {len(y)} people in ten folds",
        X,
        y,
        [[0], [1]],
        KFold(10, shuffle=True, random_state=seed).split(X),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2027)
