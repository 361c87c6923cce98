"""Train the hierarchy's three boosting trees, each on what the levels before it propose."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from precedent.descriptors.vessel import shipped
from precedent.descriptors.vessel.frame import Frame, at, flatten
from precedent.descriptors.vessel.hierarchy import Hierarchy, trained
from precedent.descriptors.vessel.hierarchy.cross_segments import CrossSegments
from precedent.descriptors.vessel.hierarchy.edges import Edges
from precedent.descriptors.vessel.hierarchy.quadrilaterals import Quadrilaterals
from precedent.learning.boosting_tree import ProbabilisticBoostingTree
from precedent.records.arrays import Floats, Mask
from training import surgery, undrawn
from training.examples import Example, Layer, arcade, generated

_EVERY, _GENERATED, _SAMPLES = 5, 30, 150_000
_SLACK = 2.0  # How many pixels a border may be from the drawn one.
log = logging.getLogger(__name__)


class _Enough(Exception):  # noqa: N818
    """The level being trained has made its proposals."""


def train(data: Path) -> None:
    rng = np.random.default_rng(1)
    examples = arcade(data, "segments")[0][::_EVERY]
    for example in examples:
        undrawn.excuse_tubes(example)
    examples = [surgery.with_twigs(each, rng, 8) for each in examples]
    examples += [generated(rng) for _ in range(_GENERATED)]
    for level in ("edges", "cross_segments", "quadrilaterals"):
        features, labels = _proposals(level, examples)
        chosen = rng.permutation(len(labels))[:_SAMPLES]
        tree = ProbabilisticBoostingTree().fit(features[chosen], labels[chosen])
        np.savez_compressed(shipped.FOLDER / f"{level}.npz", **tree.to_arrays())
        shipped.arrays.cache_clear()
        log.info("%s: %d proposals in a frame, %.0f%% true", level, len(labels) / len(examples), 100 * labels.mean())


def _proposals(wanted: str, examples: Sequence[Example]) -> tuple[Floats, Mask]:
    found = []
    for example in examples:
        tree = example.mask(Layer.TREE).astype(np.uint8)
        inside, outside = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (tree, 1 - tree))
        depth = np.where(tree, inside - 0.5, 0.5 - outside)

        is_known = example.mask(Layer.TREE_WEIGHT)

        def judge(
            level: str, candidates: object, features: Floats, depth: Floats = depth, is_known: Mask = is_known
        ) -> Floats:
            if level != wanted:
                return trained(level, candidates, features)
            places, are_true = _judged(candidates, depth)
            kept = are_true | at(is_known, places)
            found.append((features.T[kept], are_true[kept]))
            raise _Enough

        frame = Frame.of(example.grey)
        with suppress(_Enough):
            Hierarchy.of(flatten(frame.grey, frame.field), frame.field, judge)
    features, labels = zip(*found, strict=True)
    return np.concatenate(features), np.concatenate(labels)


def _judged(candidates: object, depth: Floats) -> tuple[Floats, Mask]:
    """Where each is, and whether it is true. `depth` is how far each pixel lies within the tree."""
    match candidates:
        case Edges(points, normals):
            leads_out = at(depth, points - 2 * normals) > at(depth, points + 2 * normals)
            return points, (np.abs(at(depth, points)) <= _SLACK) & leads_out
        case CrossSegments(centres, normals, widths):
            ends = [at(depth, centres + side * normals * widths[:, None] / 2) for side in (1, -1)]
            return centres, (at(depth, centres) > widths / 8 - 0.6) & (np.abs(ends).max(axis=0) <= _SLACK + widths / 12)
        case Quadrilaterals():
            return candidates.thin.centres, candidates.along(depth).min(axis=0) > candidates.thin.widths / 8 - 0.6
    raise TypeError(candidates)
