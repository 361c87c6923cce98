"""Film a tree as contrast fills it and washes out. Rays are parallel, so every diameter in the picture is known."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from precedent.phantoms.vessel import chest
from precedent.phantoms.vessel.coronaries import STEP_MM, Artery, Coronaries, Stenosis, curve
from precedent.phantoms.vessel.tubes import Shadow
from precedent.records.arrays import Floats, Ints, Mask, unit
from precedent.records.scan import Angiogram

SIDE = 512
VIEWS: dict[Artery, dict[str, tuple[float, float]]] = {
    "LCA": {"RAO caudal": (-25, -25), "RAO cranial": (-15, 35), "LAO cranial": (40, 25), "LAO caudal": (45, -30)},
    "RCA": {"LAO": (40, 0), "LAO cranial": (20, 25), "RAO": (-30, 0)},
}
"""Degrees towards the patient's left, and towards the head."""
_CATHETER_MM = 1.9
_FILLED_MM = 260
"""Contrast that has run this far has reached every twig."""


@dataclass(frozen=True, kw_only=True)
class Exposure:
    angles: tuple[float, float]
    mm_per_pixel: float = 0.27
    iodine: float = 0.11
    """Attenuation in each millimetre of lumen."""
    blur: float = 0.8
    """In pixels."""
    noise: float = 0.012

    @classmethod
    def random(cls, rng: np.random.Generator, angles: tuple[float, float]) -> Self:
        primary, secondary = rng.normal(angles, 5).round().tolist()
        return cls(
            angles=(primary, secondary),
            mm_per_pixel=rng.uniform(0.23, 0.3),
            iodine=rng.uniform(0.07, 0.16),
            blur=rng.uniform(0.6, 1.1),
            noise=rng.uniform(0.006, 0.02),
        )

    def project(self, points: Floats) -> Floats:
        """To (x, y) in pixels about the origin."""
        a, b = np.radians(self.angles)
        right, down = (np.cos(a), np.sin(a), 0), (np.sin(a) * np.sin(b), -np.cos(a) * np.sin(b), -np.cos(b))
        return np.asarray(points @ np.transpose([right, down]) / self.mm_per_pixel)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A stenosis as the picture has it."""

    stenosis: Stenosis
    at: Floats
    is_clear: bool
    """No other vessel lies over it or leaves it, and it is seen from the side: a cardiologist would measure it."""


class Shoot:
    """A tree on the table. Its masks and points are true of the frame at `FULL`, where the heart is at rest."""

    FULL = 0.6

    def __init__(self, tree: Coronaries, exposure: Exposure, rng: np.random.Generator) -> None:
        self.coronaries, self.exposure, self._rng = tree, exposure, rng
        named = exposure.project(np.vstack([each.points for each in tree.branches if each.segments is not None]))
        self._shift = SIDE / 2 - (named.min(axis=0) + named.max(axis=0)) / 2 + rng.normal(0, 12, 2)
        self.tree: Mask = np.zeros((SIDE, SIDE), bool)
        self.segments: Ints = np.full((SIDE, SIDE), -1)
        """-1 outside the main branches."""
        self._lumen, self._arrival = np.zeros((2, SIDE, SIDE), np.float32)
        self._cast(tree)
        self.ostium = self.pixels(tree.ostium)
        self.stenoses = [self._sight(tree, *each) for each in tree.stenoses]
        self._still = chest.anatomy(rng, SIDE)
        self._catheter = self._cast_catheter(tree)

    def add(self, shadow: Floats) -> None:
        self._still = self._still + shadow

    def run(self, frames: int) -> Angiogram:
        """With one more than a multiple of 5 frames, one of them is at `FULL`."""
        pictures = np.array([self.frame(time) for time in np.linspace(0, 1, frames).tolist()])
        exposure = self.exposure
        return Angiogram(frames=pictures, mm_per_pixel=exposure.mm_per_pixel, angles=exposure.angles, is_declared=True)

    def frame(self, time: float) -> NDArray[np.uint8]:
        """From 0, before the injection, to 1, when it is washing out."""
        front = _FILLED_MM * (time - 0.1) / (self.FULL - 0.1)
        tail = _FILLED_MM * (time - self.FULL - 0.1) * 2
        filled = np.clip((front - self._arrival) / 30, 0, 1) * np.clip((self._arrival - tail) / 40, 0, 1)
        moving = self.exposure.iodine * self._lumen * filled + self._catheter
        beat = np.sin(2 * np.pi * (time - self.FULL)) ** 2
        squeeze = cv2.getRotationMatrix2D(tuple(self.ostium), 2 * beat, 1 - 0.06 * beat)
        light = np.exp(-self._still - cv2.warpAffine(moving.astype(np.float32), squeeze, (SIDE, SIDE)))
        light = cv2.GaussianBlur(light, (0, 0), self.exposure.blur)
        grain = cv2.GaussianBlur(self._rng.standard_normal(light.shape, np.float32), (0, 0), 0.6)
        return np.asarray((205 * (light + 2 * self.exposure.noise * np.sqrt(light) * grain)).clip(0, 255), np.uint8)

    def pixels(self, points: Floats) -> Floats:
        return np.asarray(self.exposure.project(points) + self._shift)

    def _side_on(self, points: Floats) -> Floats:
        """The share of each step's length that the picture shows."""
        steps = np.linalg.norm(np.gradient(self.pixels(points), axis=0), axis=1)
        return np.asarray(steps * self.exposure.mm_per_pixel / STEP_MM)

    def _cast(self, tree: Coronaries) -> None:
        mm = self.exposure.mm_per_pixel
        for branch in tree.branches:
            shadow = Shadow.of(self.pixels(branch.points), branch.diameters / mm, SIDE)
            depth = shadow.depth * mm / self._side_on(branch.points).clip(0.55)[shadow.nearest]
            before = self._lumen[shadow.where]
            # Crossing vessels add, but a branch shares its first millimetres with its parent.
            apart = np.clip(shadow.nearest * STEP_MM / 8 - 0.3, 0, 1)
            self._lumen[shadow.where] = np.maximum(before, depth) + apart * np.minimum(before, depth)
            self._arrival[shadow.where] = np.where(before, self._arrival[shadow.where], branch.arrival[shadow.nearest])
            self.tree[shadow.where] |= shadow.inside
            if branch.segments is not None:
                known = self.segments[shadow.where]
                is_new = shadow.inside & (known < 0)
                self.segments[shadow.where] = np.where(is_new, branch.segments[shadow.nearest], known)

    def _cast_catheter(self, tree: Coronaries) -> Floats:
        """Down the aorta, round its root and into the ostium."""
        inwards = unit(tree.branches[0].points[15] - tree.ostium)
        root = tree.ostium - inwards * self._rng.uniform(14, 24) + (0, 0, self._rng.uniform(-14, 4))
        arch = self._rng.normal([(-14, 0, 22), (-12, 4, 60), (4, 14, 130)], 4) + np.array([0, 0, root[2]])
        points = curve(np.array([tree.ostium + 3 * inwards, tree.ostium - 6 * inwards, root, *arch]))
        points = gaussian_filter1d(points, 6 / STEP_MM, axis=0, mode="nearest")
        mm = self.exposure.mm_per_pixel
        tube = Shadow.of(self.pixels(points), np.full(len(points), _CATHETER_MM / mm), SIDE)
        shadow = np.zeros((SIDE, SIDE), np.float32)
        shadow[tube.where] = tube.depth * mm * self.exposure.iodine * self._rng.uniform(0.8, 1.6)
        return shadow

    def _sight(self, tree: Coronaries, stenosis: Stenosis, point: Floats) -> Sighting:
        at, is_clear = self.pixels(point), True
        for branch in tree.branches:
            from_it = np.linalg.norm(branch.points - point, axis=1)
            is_own = (from_it < stenosis.length_mm) & (from_it.min() == 0)
            gap = np.linalg.norm(self.pixels(branch.points) - at, axis=1) * self.exposure.mm_per_pixel
            is_clear &= not (gap - branch.diameters / 2 < 3.5)[~is_own].any()
            is_clear &= not (self._side_on(branch.points)[is_own] < 0.6).any()
        return Sighting(stenosis, at, bool(is_clear and at.min() > 30 and at.max() < SIDE - 30))
