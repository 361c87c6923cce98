"""Hounsfield units at any point of patient space."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from precedent.records.arrays import Floats, Ints, Mask
from precedent.records.scan import Volume

AIR_HU = -1000
_WIDEST_SMOOTHED_MM = 1.8
_MOST_SMOOTHINGS = 3


class Sampler:
    """A volume with its voxels averaged up to about `voxel_mm`, and smoothed if it is noisier than `noise_hu`."""

    def __init__(self, volume: Volume, voxel_mm: float, noise_hu: float = np.inf) -> None:
        merged = np.clip(np.floor(voxel_mm / volume.spacing_mm + 0.05), 1, np.array(volume.hu.shape) // 2).astype(int)
        slices, rows, columns = volume.hu.shape // merged
        hu = volume.hu[: slices * merged[0], : rows * merged[1], : columns * merged[2]]
        if merged.max() > 1:
            slabs, hu = np.split(hu, slices), np.empty((slices, rows, columns), np.int16)
            for plane, slab in zip(hu, slabs, strict=True):
                plane[:] = cv2.resize(
                    slab.mean(axis=0, dtype=np.float32), (columns, rows), interpolation=cv2.INTER_AREA
                ).round()
        self.hu = hu
        self.affine = volume.affine @ _merging(merged)
        self.noise_hu = _noise(hu)
        fine = volume.spacing_mm * merged < _WIDEST_SMOOTHED_MM
        for _ in range(_MOST_SMOOTHINGS):
            if self.noise_hu > noise_hu:
                self.hu = _smoothed(self.hu, fine)
                self.noise_hu = _noise(self.hu)
        self._to_voxels = np.linalg.inv(self.affine)[:3].astype(np.float32)

    def at(self, points: Floats) -> Floats:
        """Interpolated at (..., 3) points; NaN outside the scan."""
        flat = points.reshape(-1, 3).astype(np.float32, copy=False)
        voxels = self._to_voxels[:, :3] @ flat.T + self._to_voxels[:, 3:]
        # The outermost voxels reach half a step beyond their centres.
        half = np.array(self.hu.shape, np.float32)[:, None] / 2
        inside = (np.abs(voxels + 0.5 - half) <= half).all(axis=0)
        values = np.full(len(flat), np.nan, np.float32)
        values[inside] = ndimage.map_coordinates(self.hu, voxels[:, inside], np.float32, order=1, mode="nearest")
        return values.reshape(points.shape[:-1])

    def on_grid(self, origin: Floats, axes: Floats, *ticks: Floats) -> Floats:
        """At every combination of distances from an origin along three axes."""
        a, b, c = (np.outer(along, axis).astype(np.float32) for along, axis in zip(ticks, axes, strict=True))
        return self.at((a + origin.astype(np.float32))[:, None, None] + b[:, None] + c)

    def on_lattice(self, corner: Floats, steps: Floats, shape: Sequence[int]) -> Floats:
        """The same for even steps, given as rows, in a fraction of the time."""
        matrix, offset = self._to_voxels[:, :3] @ steps.T, self._to_voxels @ [*corner, 1]
        values = np.empty(shape, np.float32)
        ndimage.affine_transform(self.hu, matrix, offset, output=values, order=1, cval=np.nan)
        return values

    def densest(self, block_mm: float, around: Floats | None = None, reach_mm: float = 0) -> tuple[Floats, Floats]:
        """The highest value in each block of about this size, so that thin bone survives, and the blocks' affine."""
        spacing = np.linalg.norm(self.affine[:3, :3], axis=0)
        merged = np.clip(np.rint(block_mm / spacing), 1, self.hu.shape).astype(int)
        blocks, corner = self.hu, np.zeros(3, int)
        if around is not None:
            middle = self._to_voxels @ [*around, 1]
            corner, far = ((middle + side * reach_mm / spacing).clip(0).astype(int) for side in (-1, 1))
            blocks = blocks[tuple(map(slice, corner, far))]
        for axis, size in enumerate(merged):
            along = np.moveaxis(blocks, axis, 0)
            end = len(along) // size * size
            blocks = np.moveaxis(np.maximum.reduce([along[start:end:size] for start in range(size)]), 0, axis)
        return blocks.astype(np.float32), self.affine @ _merging(merged, corner)


def bounds(far: Ints, affine: Floats) -> tuple[Floats, Floats]:
    """The least and greatest coordinates that an affine gives the box from the origin to `far`."""
    corners = np.array([(*each, 1) for each in itertools.product(*((0, end) for end in far))]) @ affine[:3].T
    return corners.min(axis=0), corners.max(axis=0)


def _smoothed(hu: NDArray[np.int16], axes: Mask) -> NDArray[np.int16]:
    """By a Gaussian of 0.6 voxels. OpenCV is several times as fast at this as SciPy, but knows only planes."""
    gaussian, none = cv2.getGaussianKernel(3, 0.6), np.ones(1)
    across, down, along = (gaussian if each else none for each in axes)
    smooth = cv2.sepFilter2D(hu.reshape(len(hu), -1), -1, none, across, borderType=cv2.BORDER_REFLECT).reshape(hu.shape)
    for plane in smooth:
        plane[:] = cv2.sepFilter2D(plane, -1, along, down, borderType=cv2.BORDER_REFLECT)
    return np.asarray(smooth, np.int16)


def _noise(hu: NDArray[np.int16]) -> float:
    """The standard deviation within soft tissue, from its quieter patches, which hold no edges."""
    sparse = hu[:: len(hu) // 16 + 1, ::2, ::2]  # Neighbours share their noise.
    slices, rows, columns = np.array(sparse.shape) // [1, 4, 4]
    patches = sparse[:, : 4 * rows, : 4 * columns].reshape(slices, rows, 4, columns, 4).astype(np.float32)
    spreads = patches.std(axis=(2, 4))[np.abs(patches.mean(axis=(2, 4)) - 60) < 80]
    return float(1.3 * np.percentile(spreads, 15)) if len(spreads) > 200 else 0


def _merging(voxels: Ints, corner: Ints | int = 0) -> Floats:
    """From the index of a block of voxels to the index of its middle."""
    affine = np.diag([*voxels, 1.0])
    affine[:3, 3] = corner + (voxels - 1) / 2
    return affine
