"""Fit the model that says which narrowings are lesions, on frames that the network has not seen."""

import logging
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression

from precedent.descriptors.vessel import measuring, narrowings, shipped
from precedent.descriptors.vessel.frame import Frame, at
from precedent.descriptors.vessel.segmentation import Segmented
from precedent.records.arrays import Floats, Ints
from training.examples import Layer, arcade, generated

HIT_PIXELS = 10
_GENERATED, _GENERATED_WEIGHT = 60, 0.5
log = logging.getLogger(__name__)


def train(data: Path) -> None:
    rng = np.random.default_rng(2)
    examples = arcade(data, "stenosis")[1] + [generated(rng) for _ in range(_GENERATED)]
    frames, labels, weights = [], [], []
    for example in examples:
        frame = Frame.of(example.grey)
        segmented = Segmented.of(frame)
        if segmented.main.any() and (tree := measuring.measure(frame, segmented)):
            found = narrowings.narrowings(tree)
            marks = cv2.connectedComponents(example.layers[..., Layer.LESION])[1]
            away = distances(tree.points[[each.point for each in found]], marks)
            frames.append((tree, found, narrowings.evidence(tree, found, segmented.maps), marks, example.is_real))
            labels += (away <= HIT_PIXELS / 2).any(axis=0).tolist()
            weights += [1 if example.is_real else _GENERATED_WEIGHT] * len(found)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(np.vstack([evidence for _, _, evidence, _, _ in frames]), labels, weights)

    def score(threshold: float) -> float:
        counts = []
        for tree, found, evidence, marks, is_real in frames:
            if is_real and found:
                kept = narrowings.chosen(tree, found, model.predict_proba(evidence)[:, 1], threshold)
                counts.append(hits(tree.points[[each.point for each in kept]], marks))
        return f1(counts)

    thresholds = np.arange(0.15, 0.75, 0.025)
    scores = [score(each) for each in thresholds]
    # The top of a parabola is steadier than the best of so few frames' scores.
    threshold = thresholds[np.polyval(np.polyfit(thresholds, scores, 2), thresholds).argmax()]
    log.info(
        "lesions: F1 %.2f on the tuning frames, at %.2f; weights %s",
        score(threshold),
        threshold,
        model.coef_[0].round(2),
    )
    np.savez_compressed(shipped.FOLDER / "lesions.npz", weights=model.coef_[0], threshold=threshold)


def distances(points: Floats, marks: Ints) -> Floats:
    """(lesions, points), where each lesion is one value of `marks`."""
    outside = [(marks != each).astype(np.uint8) for each in np.unique(marks[marks > 0])]
    rows = [at(cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), points) for each in outside]
    return np.reshape(rows, (len(outside), len(points)))


def hits(points: Floats, marks: Ints) -> tuple[int, int, int]:
    """How many are matched one to one; how many were reported; how many are marked."""
    is_near = distances(points, marks) <= HIT_PIXELS
    return int(is_near[linear_sum_assignment(is_near, maximize=True)].sum()), len(points), len(is_near)


def f1(counts: Sequence[tuple[int, int, int]]) -> float:
    matched, reported, marked = np.sum(counts, axis=0)
    return 2 * matched / (reported + marked)
