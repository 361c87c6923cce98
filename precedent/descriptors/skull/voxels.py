"""Which voxels of a head CT are kept. Nothing of the face is among them: no skin, ears or orbits."""

import numpy as np

from precedent.descriptors.sampling import Sampler
from precedent.descriptors.skull.mending import over_eyes
from precedent.descriptors.skull.pose import Frame
from precedent.descriptors.skull.vault import AZIMUTHS, DIRECTIONS, ELEVATIONS, VERTICES, Vault
from precedent.descriptors.volume import voxels
from precedent.records.findings import Anatomy

_MARGIN_MM, _LOWEST_MM = 2, 1


def keep(sampler: Sampler, frame: Frame, vault: Vault) -> Anatomy:
    low, high = vault.points.min(axis=(0, 1)) - _MARGIN_MM, vault.points.max(axis=(0, 1)) + _MARGIN_MM
    low[2] = _LOWEST_MM
    ticks = voxels.ticks(sampler, low, high)
    x, y, z = np.meshgrid(*ticks, indexing="ij", sparse=True)
    rows = np.rint(np.arctan2(z, np.hypot(x, y)) / np.float32(ELEVATIONS[1])).astype(np.int32)
    columns = np.rint(np.arctan2(x, -y) / AZIMUTHS[1]).astype(np.int32) % VERTICES
    reach = np.square((vault.radii + _MARGIN_MM) * np.where(over_eyes(DIRECTIONS), 0.5, 1), dtype=np.float32)
    origin = frame.to_scan(np.zeros(3))
    kept = x**2 + y**2 + z**2 < reach.take(rows * VERTICES + columns)
    return voxels.keep(sampler, origin, frame.to_scan(np.eye(3)) - origin, ticks, kept)
