"""Frames to learn from: ARCADE's training sets (Popov et al. 2024, CC0), and generated ones."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.segments import Segment
from precedent.phantoms.vessel import chest
from precedent.phantoms.vessel.c_arm import VIEWS, Exposure, Shoot
from precedent.phantoms.vessel.coronaries import Coronaries, Stenosis
from precedent.records.arrays import Floats, Ints, Mask

_VALUES = {
    Segment.PROXIMAL_RCA: [1],
    Segment.MID_RCA: [2],
    Segment.DISTAL_RCA: [3],
    Segment.POSTERIOR_DESCENDING: [4],
    Segment.POSTEROLATERAL: [20, 21, 22, 23],
    Segment.LEFT_MAIN: [5],
    Segment.PROXIMAL_LAD: [6],
    Segment.MID_LAD: [7],
    Segment.DISTAL_LAD: [8],
    Segment.DIAGONAL: [9, 10, 11, 12],
    Segment.PROXIMAL_CIRCUMFLEX: [13],
    Segment.MARGINAL: [14, 15, 17, 18, 24, 25],
    Segment.DISTAL_CIRCUMFLEX: [16, 19],
}  # As ARCADE's masks number them.
_KEPT_FOR_TUNING = {"segments": 60, "stenosis": 70}  # The last by number, so that a patient's frames stay together.
_UNMARKED_LESION_WEIGHT = 0.15  # The frames whose segments are drawn have lesions too, which nobody marked.


class Layer(IntEnum):
    """What is true of each pixel, and how far that is known, from 0 to 255."""

    MAIN = 0
    TREE = 1
    TREE_WEIGHT = 2
    LESION = 3


@dataclass(kw_only=True, eq=False)
class Example:
    grey: NDArray[np.uint8]
    layers: NDArray[np.uint8]
    segments: Ints | None = None
    """-1 outside the main branches. None if they were not drawn."""
    ostium: Floats | None = None
    lesion_weight: float = 1
    """How surely an unmarked place has no lesion."""
    is_real: bool = True

    def mask(self, layer: Layer) -> Mask:
        return self.layers[..., layer] > 127


def read_pairs(folder: Path) -> list[tuple[NDArray[np.uint8], NDArray[np.uint8]]]:
    """Each image with its mask, in the order of their numbers."""
    files = sorted((folder / "images").iterdir(), key=lambda file: (len(file.stem), file.stem))
    return [
        (
            cv2.imread(file, cv2.IMREAD_GRAYSCALE),
            cv2.imread(folder / "masks" / f"{file.stem}.png", cv2.IMREAD_GRAYSCALE),
        )
        for file in files
    ]


def arcade(data: Path, task: str) -> tuple[list[Example], list[Example]]:
    """A task's training frames: those to fit, and those to tune on."""
    make = _drawn if task == "segments" else _marked
    examples = [make(*pair) for pair in read_pairs(data / "vessel-arcade" / f"{task}-train")]
    return examples[: -_KEPT_FOR_TUNING[task]], examples[-_KEPT_FOR_TUNING[task] :]


def generated(rng: np.random.Generator) -> Example:
    artery = "LCA" if rng.random() < 0.6 else "RCA"
    tree = Coronaries.random(rng, artery)
    present = np.unique(np.concatenate([each.segments for each in tree.branches if each.segments is not None]))
    for segment in rng.choice(present, rng.integers(3), replace=False):
        tree = tree.narrowed(Stenosis(Segment(segment), rng.uniform(45, 85), rng.uniform(6, 16), rng.uniform(0.2, 0.8)))
    views = list(VIEWS[artery].values())
    shoot = Shoot(tree, Exposure.random(rng, views[rng.integers(len(views))]), rng)
    if rng.random() < 0.4:
        shoot.add(chest.metal(rng, SIDE))
    if rng.random() < 0.1:
        return empty(shoot.frame(0))
    lesions = np.zeros((SIDE, SIDE), np.uint8)
    for each in shoot.stenoses:
        reach = int(each.stenosis.length_mm / 2 / shoot.exposure.mm_per_pixel)
        cv2.circle(lesions, each.at.round().astype(int), reach, 1, -1)
    main = shoot.segments >= 0
    return Example(
        grey=shoot.frame(Shoot.FULL),
        layers=_layers(main, shoot.tree, main & (lesions > 0)),
        segments=shoot.segments.astype(np.int8),
        ostium=shoot.ostium,
        is_real=False,
    )


def empty(grey: NDArray[np.uint8]) -> Example:
    nothing, nowhere = np.zeros(grey.shape, bool), np.full(2, -10.0 * SIDE)
    layers = _layers(nothing, nothing, nothing)
    return Example(grey=grey, layers=layers, segments=nothing - 1, ostium=nowhere, is_real=False)


def _layers(main: Mask, tree: Mask, lesion: Mask) -> NDArray[np.uint8]:
    return np.stack([main, tree, np.ones_like(main), lesion], axis=-1).astype(np.uint8) * 255


def _drawn(grey: NDArray[np.uint8], values: NDArray[np.uint8]) -> Example:
    table = np.full(256, -1, np.int8)
    for segment, own in _VALUES.items():
        table[own] = segment
    segments = table[values]
    # Segments were drawn one by one, and some leave a hairline between them.
    main = cv2.morphologyEx((values > 0).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0
    return Example(
        grey=grey,
        layers=_layers(main, main, np.zeros_like(main)),
        segments=segments,
        ostium=_ostium(segments),
        lesion_weight=_UNMARKED_LESION_WEIGHT,
    )


def _marked(grey: NDArray[np.uint8], lesions: NDArray[np.uint8]) -> Example:
    return Example(grey=grey, layers=_layers(np.zeros(grey.shape, bool), lesions > 0, lesions > 0))


def _ostium(segments: Ints) -> Floats | None:
    """The end of the first segment that is farther from the next."""
    for first, following in (
        (Segment.LEFT_MAIN, (Segment.PROXIMAL_LAD, Segment.PROXIMAL_CIRCUMFLEX)),
        (Segment.PROXIMAL_RCA, (Segment.MID_RCA,)),
    ):
        own, beyond = segments == first, np.isin(segments, following)
        if own.any() and beyond.any():
            away = cv2.distanceTransform((~beyond).astype(np.uint8), cv2.DIST_L2, 5) * own
            return np.argwhere(away > max(away.max() - 5, 0)).mean(axis=0)[::-1]
    return None
