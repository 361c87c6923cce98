"""Pictures that are no angiogram. The network must find nothing in them, since a folder may hold anything."""

import cv2
import numpy as np
from numpy.typing import NDArray

from precedent.descriptors.vessel.placement import SIDE
from precedent.phantoms.skull import clinic as skulls
from precedent.phantoms.spine import clinic as spines
from training.examples import Example, empty

_PATIENTS, _SLICES, _DRAWINGS = 3, 25, 200


def pictures(rng: np.random.Generator) -> list[Example]:
    volumes = [clinic.visits(patient)[0].scan().hu for clinic in (skulls, spines) for patient in range(_PATIENTS)]
    slices = [_slice(hu, rng) for hu in volumes for _ in range(_SLICES)]
    return [empty(grey) for grey in (*slices, *(_drawing(rng) for _ in range(_DRAWINGS)))]


def _slice(hu: NDArray[np.int16], rng: np.random.Generator) -> NDArray[np.uint8]:
    axis = rng.choice([0, 0, 1, 2])
    cut = hu.take(int(rng.uniform(0.2, 0.8) * hu.shape[axis]), axis).astype(np.float32)
    cut = cv2.resize(cut, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) + rng.normal(0, rng.uniform(0, 20), (SIDE, SIDE))
    window = [(-160, 240), (-400, 1200), (-1200, 200)][rng.integers(3)]
    return np.interp(cut, window, rng.permutation([0, 255])).astype(np.uint8)


def _drawing(rng: np.random.Generator) -> NDArray[np.uint8]:
    """Shapes of all sizes that hide one another, which is much how photographs and screens are made up."""
    canvas = np.full((SIDE, SIDE), rng.integers(256), np.uint8)
    for _ in range(int(np.exp(rng.uniform(2, 7)))):
        size, shade = 3 / rng.uniform(0.012, 0.5), int(rng.integers(256))
        corners = (rng.uniform(0, SIDE, 2) + rng.normal(0, size, (3, 2))).astype(np.int32)
        outline = int(rng.choice([-1, -1, rng.integers(1, 14)]))
        if (shape := rng.integers(4)) == 0:
            cv2.rectangle(canvas, corners[0], corners[1], shade, outline)
        elif shape == 1:
            cv2.polylines(canvas, [corners], False, shade, abs(outline), cv2.LINE_AA)
        else:
            axes = (size * rng.uniform(0.3, 1, 2)).astype(int)
            cv2.ellipse(canvas, corners[0], axes, rng.uniform(0, 180), 0, 360, shade, outline, cv2.LINE_AA)
    soft = cv2.GaussianBlur(canvas.astype(np.float32), (0, 0), rng.uniform(0.3, 2))
    return (soft + rng.normal(0, rng.uniform(0, 5), soft.shape)).clip(0, 255).astype(np.uint8)
