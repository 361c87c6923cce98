"""All that an angiogram shows besides the artery: the chest, metal, the collimator and lettering.

Shadows are in units of attenuation, so that they add.
"""

import string

import cv2
import numpy as np

from precedent.phantoms.vessel.coronaries import curve
from precedent.phantoms.vessel.tubes import Shadow
from precedent.records.arrays import Floats, Mask


def anatomy(rng: np.random.Generator, side: int) -> Floats:
    """Heart, diaphragm, spine, ribs and the mottle of the lungs."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].astype(np.float32)

    def within(depth: Floats, softness: float) -> Floats:
        return np.asarray((1 + np.tanh(depth / softness)) / 2)

    heart = np.hypot((x - rng.normal(0, 0.15)) / rng.uniform(0.7, 1), (y - rng.normal(0.1, 0.1)) / rng.uniform(0.7, 1))
    shadow = rng.uniform(0.1, 0.4) * within(1 - heart, 0.06)
    dome = y - rng.uniform(0.1, 0.9) - 0.35 * (x - rng.normal(0, 0.5)) ** 2
    shadow += rng.uniform(0.1, 0.5) * within(dome, 0.025)
    across = np.abs(x - rng.uniform(-0.9, 0.9) - rng.normal(0, 0.05) * y)
    discs = within(np.sin(y * 17 + rng.uniform(0, 6) + 3 * across) + 0.8, 0.2)
    shadow += rng.uniform(0.08, 0.3) * within(0.23 - across, 0.02) * (0.6 + 0.4 * discs)
    for slope in rng.normal(0, 0.5, 2).tolist():
        rib = np.sin((y + slope * x + 0.25 * x * x) * 13 + rng.uniform(0, 6))
        shadow += rng.uniform(0.01, 0.06) * (within(rib - 0.3, 0.1) + 0.6 * np.exp(-(((rib - 0.4) / 0.12) ** 2)))
    for cells, strength in ((6, 0.07), (24, 0.022), (64, 0.012)):
        mottle = rng.normal(0, strength * rng.uniform(0.4, 1.3), (cells, cells)).astype(np.float32)
        shadow += cv2.resize(mottle, (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(shadow, np.float32)


def metal(rng: np.random.Generator, side: int) -> Floats:
    """Loops of sternal wire, or a lead that crosses the picture."""
    shadow = np.zeros((side, side), np.float32)
    if rng.random() < 0.5:
        x, turn = rng.uniform(0.1, 0.9) * side, np.linspace(0, 8, 12)
        rings = np.c_[rng.uniform(15, 40) * np.cos(turn), rng.uniform(8, 25) * np.sin(turn)]
        lines = [rings + rng.normal((x, y), 3, rings.shape) for y in np.arange(rng.uniform(0, 90), side, 110)]
    else:
        line = np.c_[rng.uniform(0, side) + rng.normal(0, 60, 5).cumsum(), np.linspace(-20, side + 20, 5)]
        lines = [line[:, :: rng.choice([1, -1])]]
    width, density = rng.uniform(1.5, 4.5), rng.uniform(0.15, 0.7)
    for line in lines:
        points = curve(line)[::3]
        tube = Shadow.of(points, np.full(len(points), width), side)
        shadow[tube.where] += density * tube.depth / width
    return shadow


def collimator(rng: np.random.Generator, side: int) -> Mask:
    """Where the beam falls: a rectangle, perhaps within an image intensifier's circle."""
    y, x = np.ogrid[:side, :side]
    left, top, right, bottom = rng.uniform(0, 0.07, 4) * side
    lit = (x > left) & (y > top) & (x < side - right) & (y < side - bottom)
    radius = side * (rng.uniform(0.52, 0.6) if rng.random() < 0.4 else 1)
    return np.asarray(lit & (np.hypot(x - side / 2, y - side / 2) < radius))


def lettering(text: str, at: tuple[int, int], side: int, *, size: float = 0.5) -> Floats:
    """How much of each pixel some burned-in text covers."""
    ink = np.zeros((side, side), np.uint8)
    cv2.putText(ink, text, at, cv2.FONT_HERSHEY_SIMPLEX, size, 255, 1, cv2.LINE_AA)
    return ink.astype(np.float32) / 255


def gibberish(rng: np.random.Generator) -> str:
    alphabets = (string.ascii_uppercase, string.ascii_letters, string.digits + "-/.:")
    words = [rng.choice(list(alphabets[rng.integers(3)]), rng.integers(2, 10)) for _ in range(rng.integers(1, 4))]
    return " ".join(map("".join, words))
