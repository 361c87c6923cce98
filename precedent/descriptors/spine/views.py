"""The bodies laid over other grids: the scan's own, and the few slices and coarse voxels that are kept."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from precedent.descriptors.sampling import AIR_HU, Sampler, bounds
from precedent.descriptors.spine.body import FORWARD, LEFT, UP, Body
from precedent.descriptors.spine.column import Column
from precedent.descriptors.spine.vertebra import TRABECULAR_MM
from precedent.descriptors.volume import voxels
from precedent.records.arrays import Floats, Mask
from precedent.records.findings import Anatomy

CORTEX, MARROW = 1, 2
_CORNER = np.array([UP[0], FORWARD[0], LEFT[0]])
_AROUND_MM = 50
_BEFORE_MM, _BEHIND_MM = np.array([0, 5, -20]), np.array([0, 25, -25])  # More for the aorta and the spinous processes.


def keep(sampler: Sampler, column: Column, bodies: Sequence[Body], contrast_hu: float | None) -> Anatomy:
    """Slices at a pixel to the millimetre, with their zones; and the spine's surroundings in coarse voxels."""
    centres = np.array([body.origin for body in bodies])
    low, high = centres.min(axis=0) - _AROUND_MM, centres.max(axis=0) + _AROUND_MM

    # The sagittal sheet bends from side to side with the spine, so that it passes through every body.
    z, y = np.arange(high[2] - 10, low[2] - 20, -1), np.arange(low[1], high[1] + 30)
    line = column.centres + 15 * column.axes[:, 1]
    x = np.interp(z, np.maximum.accumulate(line[:, 2]), line[:, 0])
    sheet = np.stack(np.broadcast_arrays(x[:, None], y, z[:, None]), axis=-1)
    forward, left = np.meshgrid(np.arange(32.0, -48, -1), np.arange(-40.0, 40), indexing="ij")
    axials = np.array(
        [body.origin + forward[..., None] * body.axes[1] + left[..., None] * body.axes[2] for body in bodies]
    )

    ticks = voxels.ticks(sampler, low - _BEFORE_MM, high + _BEHIND_MM)
    return {
        "sagittal": _whole(sum(sampler.at(sheet + np.array([aside, 0, 0])) for aside in (-1.5, 0, 1.5)) / 3),
        "sagittal_zones": np.max([_zones(body, sheet) for body in bodies], axis=0),
        "sagittal_places": np.column_stack([z[0] - centres[:, 2], centres[:, 1] - y[0]]),
        "axial": _whole(sampler.at(axials)),
        "axial_zones": np.array([_zones(body, points) for body, points in zip(bodies, axials, strict=True)]),
        **voxels.keep(sampler, np.zeros(3), np.eye(3), ticks),
        **(voxels.keep_enhancement(_in_front(column, bodies, ticks), contrast_hu) if contrast_hu else {}),
    }


def _in_front(column: Column, bodies: Sequence[Body], ticks: Sequence[Floats]) -> Mask:
    """Outside a tube that holds the bodies, measured or not, and of the processes and ribs, which slope back."""
    x, y, z = np.meshgrid(*ticks, indexing="ij", sparse=True)
    heights = [body.origin[2] for body in bodies]
    deep, wide = (
        np.interp(z, heights, [body.mask.any(axis=across).sum() / 2 for body in bodies]) for across in ((0, 2), (0, 1))
    )
    wall_x, wall_y = (np.interp(z, np.maximum.accumulate(column.centres[:, 2]), each) for each in column.centres.T[:2])
    forward = wall_y - deep - y
    aside = np.abs(x - wall_x)
    is_apart = (aside / (wide + 7)) ** 2 + (forward.clip(0) / (deep + 5)) ** 2 > 1
    return np.asarray(is_apart & (forward > -deep / 2 - 0.9 * (aside - wide).clip(0)))


def labels(bodies: Sequence[Body], numbers: Sequence[int], shape: tuple[int, ...], affine: Floats) -> NDArray[np.uint8]:
    """Each body's number in the voxels of a grid that it mostly fills."""
    grid = np.zeros(shape, np.uint8)
    for body, number in zip(bodies, numbers, strict=True):
        to_box = np.eye(4)
        to_box[:3] = np.column_stack([body.axes, -body.axes @ body.origin - _CORNER]) @ affine
        ends = bounds(np.array(body.mask.shape), np.linalg.inv(to_box))
        low, high = (np.rint(each).clip(0, shape).astype(int) for each in ends)
        if (high > low).all():
            inside = ndimage.affine_transform(
                body.mask.astype(np.float32), to_box[:3, :3], (to_box @ [*low, 1])[:3], tuple(high - low), order=1
            )
            grid[tuple(map(slice, low, high))][inside > 0.5] = number
    return grid


def _zones(body: Body, points: Floats) -> NDArray[np.uint8]:
    depth = ndimage.map_coordinates(
        body.depth, np.moveaxis((points - body.origin) @ body.axes.T - _CORNER, -1, 0), order=1
    )
    return np.select([depth > TRABECULAR_MM, depth > 0.25], [MARROW, CORTEX]).astype(np.uint8)


def _whole(hu: Floats | float) -> NDArray[np.int16]:
    return np.asarray(np.rint(np.nan_to_num(hu, nan=AIR_HU)), np.int16)
