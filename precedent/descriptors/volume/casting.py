"""Casting parallel rays through the volume, a slice at a time, and shading each surface that they enter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from precedent.records.arrays import Floats, Ints, unit

_HALF = 110  # Of a field's 255: a little under, so that a thin wall has no holes.
_STEP = 0.5  # Slices. With longer steps a slanting ray would slip through a thin wall.
_SPENT = 0.04  # A ray with less of its light left goes no further.
_LIGHT = unit(np.array([0, -0.45, -0.9]))  # From above the viewer, and not aside, which would fake asymmetry.
_AMBIENT, _DIFFUSE, _SHINE, _FAR_DIMMING = 0.3, 0.75, 0.14, 0.4
BACKGROUND = (16, 20, 26)


@dataclass(frozen=True, eq=False)
class Layer:
    field: NDArray[np.uint8]
    colour: tuple[int, ...]
    opacity: float


def axes(turn: float, tilt: float) -> Floats:
    """Rows: to the right, down and away, for a viewer who has gone from the front to the left, and upwards."""
    (sin, up), (cos, level) = np.sin(np.radians([turn, tilt])), np.cos(np.radians([turn, tilt]))
    return np.array([[cos, sin, 0], [sin * up, -cos * up, -level], [-sin * level, cos * level, -up]])


def cast(
    layers: Sequence[Layer], gradient: Floats, view: Floats, pixels_per_voxel: float, size: int
) -> NDArray[np.uint8]:
    image, light = np.zeros((size * size, 3), np.float32), np.ones(size * size, np.float32)
    hits = [(at, *each) for at, layer in enumerate(layers) for each in _entries(layer, view, pixels_per_voxel, size)]
    if hits:
        owners = np.concatenate([np.full(len(pixels), at) for at, pixels, _ in hits])
        pixels, points = np.concatenate([each[1] for each in hits]), np.hstack([each[2] for each in hits])
        depths = view[2] @ points
        order = np.lexsort((depths, pixels))
        pixels, owners, points, depths = pixels[order], owners[order], points[:, order], depths[order]
        ranks = np.arange(len(pixels)) - np.searchsorted(pixels, pixels)
        colours, opacities = np.array([each.colour for each in layers]), np.array([each.opacity for each in layers])
        dimming = 1 - _FAR_DIMMING * (depths - depths.min()) / (np.ptp(depths) + 1)
        for rank in range(ranks.max() + 1):
            own = np.flatnonzero((ranks == rank) & (light[pixels] > _SPENT))
            normals = view @ [ndimage.map_coordinates(each, points[:, own], order=1) for each in gradient]
            facing = np.abs(_LIGHT @ normals) / (np.linalg.norm(normals, axis=0) + 1e-6)
            shaded = (
                colours[owners[own]] * (_AMBIENT + _DIFFUSE * facing)[:, None] + 255 * _SHINE * facing[:, None] ** 24
            )
            taken = light[pixels[own]] * opacities[owners[own]]
            image[pixels[own]] += shaded * (taken * dimming[own])[:, None]
            light[pixels[own]] -= taken
    return np.asarray((image + light[:, None] * BACKGROUND).clip(0, 255).astype(np.uint8).reshape(size, size, 3))


def _entries(layer: Layer, view: Floats, scale: float, size: int) -> Iterator[tuple[Ints, Floats]]:
    """Where rays enter a layer, as pixels and voxel coordinates. The slices are those that most nearly face them."""
    main = int(np.abs(view[2]).argmax())
    others, centre = [each for each in range(3) if each != main], (np.array(layer.field.shape) - 1) / 2
    slices, along = np.ascontiguousarray(np.moveaxis(layer.field, main, 0)), view[2] / view[2, main]
    # From a pixel to the point of its ray in slice 0; each slice further on adds `along`.
    start = np.column_stack([view[:2].T / scale, centre - view[:2].sum(axis=0) * (size - 1) / 2 / scale])
    start -= np.outer(along, start[main])
    forward = 1 if view[2, main] > 0 else -1
    before, light = np.zeros(size * size, np.uint8), np.ones(size * size, np.float32)
    is_open = np.ones(size * size, bool)
    for at in np.arange(0, len(slices) - 1, _STEP)[::forward]:
        placing = (start + np.outer(along, [0, 0, at]))[others[::-1]]
        plane = cv2.addWeighted(slices[int(at)], 1 - at % 1, slices[int(at) + 1], at % 1, 0)
        now = cv2.warpAffine(plane, placing, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP).ravel()
        pixels = np.flatnonzero((now > _HALF) & (before <= _HALF) & is_open)
        if len(pixels):
            back = (now[pixels] - _HALF) / (now[pixels] - before[pixels])
            rows, columns = np.divmod(pixels, size)
            yield pixels, start @ [columns, rows, np.ones(len(pixels))] + np.outer(along, at - forward * _STEP * back)
            light[pixels] *= 1 - layer.opacity
            is_open[pixels] = light[pixels] > _SPENT
        before[:] = now
