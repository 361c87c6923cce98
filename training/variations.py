"""Each time that the network sees a frame, it sees another: moved, exposed differently, narrowed, or written on."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from precedent.descriptors.vessel.frame import field_of_view, flatten, stretch
from precedent.descriptors.vessel.placement import SIDE
from precedent.phantoms.vessel import chest
from precedent.records.arrays import Floats
from training import surgery
from training.examples import Example, Layer

COARSE = 4
_OSTIUM_SIGMA = 8


def vary(example: Example, rng: np.random.Generator, side: int) -> dict[str, Floats]:
    """The network's input and what it should make of it, for a square of this side."""
    if example.is_real and rng.random() < 0.35:
        example = surgery.narrowed(example, rng)
    if example.is_real and rng.random() < 0.3:
        example = surgery.with_twigs(example, rng, 3)
    elif example.is_real and example.segments is not None and rng.random() < 0.04:
        example = surgery.emptied(example, rng)
    move = _movement(example, rng, side)
    grey = cv2.warpAffine(example.grey.astype(np.float32) / 255, move, (side, side), flags=cv2.INTER_CUBIC)
    layers = cv2.warpAffine(example.layers, move, (side, side)).astype(np.float32) / 255
    field = field_of_view(grey.clip(0))
    if rng.random() < 0.15:
        field &= chest.collimator(rng, side)
    grey = _exposed(grey, rng)
    ink = _ink(rng, side)
    grey += ink * ((rng.uniform(0.8, 1.1) if rng.random() < 0.8 else 0) - grey)
    ostium = np.zeros((side // COARSE,) * 2, np.float32)
    if example.ostium is not None:
        across, down = np.arange(1.5, side, COARSE) - (move @ (*example.ostium, 1))[:, None]
        ostium += np.exp(-(across**2 + down[:, None] ** 2) / (2 * _OSTIUM_SIGMA**2))
    segments = np.full(ostium.shape, -1.0)
    if example.segments is not None:
        moved = cv2.warpAffine((example.segments + 1).astype(np.uint8), move, (side, side), flags=cv2.INTER_NEAREST)
        segments += moved[2::COARSE, 2::COARSE]
    lesion = _coarse(cv2.dilate(layers[..., Layer.LESION], np.ones((7, 7), np.uint8)))
    return {
        "input": flatten(stretch(grey, field), field)[None],
        "main": layers[..., Layer.MAIN] * field,
        "main_weight": np.full((1, 1), example.segments is not None),
        "tree": layers[..., Layer.TREE] * field,
        "tree_weight": layers[..., Layer.TREE_WEIGHT],
        "segments": segments,
        "lesion": lesion,
        "lesion_weight": np.maximum(lesion, example.lesion_weight),
        "text": _coarse(cv2.dilate(ink * field, np.ones((7, 7), np.uint8))) > 0.25,
        "ostium": ostium,
        "ostium_weight": np.full((1, 1), example.ostium is not None),
    }


def _coarse(image: Floats) -> Floats:
    return cv2.resize(image, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA)


def _movement(example: Example, rng: np.random.Generator, side: int) -> Floats:
    """Never a mirror image: which way the tree runs tells its segments."""
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 11), np.exp(rng.normal(0, 0.13)))[:, :2]
    linear = turn @ (np.eye(2) + rng.normal(0, 0.05, (2, 2)))
    marked = np.argwhere(example.layers[::8, ::8, Layer.TREE])[:, ::-1] * 8
    centre = marked.mean(axis=0) if len(marked) and side < SIDE else SIDE / 2
    centre = (centre + SIDE / 2) / 2 + rng.normal(0, 28, 2)
    return np.c_[linear, side / 2 - linear @ centre]


def _exposed(grey: Floats, rng: np.random.Generator) -> Floats:
    grey = grey.clip(0, 1) ** float(np.exp(rng.normal(0, 0.3)))
    shading = np.exp(rng.normal(0, 0.12, (4, 4))).astype(np.float32)
    grey *= cv2.resize(shading, grey.shape, interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.5:  # Softer or sharper, as makers' filters differ.
        grey += rng.uniform(-1, 0.8) * (grey - cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2)))
    if rng.random() < 0.3:
        grain = cv2.GaussianBlur(rng.standard_normal(grey.shape, np.float32), (0, 0), rng.uniform(0.3, 1))
        grey += rng.uniform(0, 0.03) * grain
    return grey


@cache
def _fonts() -> list[Path]:
    return sorted((Path(matplotlib.get_data_path()) / "fonts" / "ttf").glob("DejaVuS*[!y].ttf"))


def _ink(rng: np.random.Generator, side: int) -> Floats:
    page = Image.new("L", (side, side))
    for _ in range(rng.integers(1, 5) * (rng.random() < 0.25)):
        size = rng.integers(8, 24)
        font = ImageFont.truetype(rng.choice(_fonts()), size) if rng.random() < 0.8 else ImageFont.load_default(size)
        pen = ImageDraw.Draw(page)
        pen.fontmode = rng.choice(["1", "L"])
        lines = "\n".join(chest.gibberish(rng) for _ in range(rng.integers(1, 4)))
        pen.text(tuple(rng.uniform(-20, side - 30, 2)), lines, 255, font)
    return np.asarray(page, np.float32) / 255
