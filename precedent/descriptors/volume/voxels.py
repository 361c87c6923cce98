"""The coarse voxels that a CT case keeps, so that it can be drawn without its scan."""

import numpy as np

from precedent.descriptors.sampling import AIR_HU, Sampler
from precedent.records.arrays import Floats, Mask
from precedent.records.findings import Anatomy

_MOST_VOXELS = 800_000  # At a byte each, under a megabyte however badly they compress.
_FINEST_MM = 1.2
_HU_PER_LEVEL, _SOFT_HU = 12, 40
_PADDING = 3


def ticks(sampler: Sampler, low: Floats, high: Floats) -> list[Floats]:
    """Along each axis of a box, as finely as the scan and the budget allow."""
    sizes = [
        _FINEST_MM,
        *(np.cbrt(each) for each in (np.prod(high - low) / _MOST_VOXELS, abs(np.linalg.det(sampler.affine)))),
    ]
    return [np.arange(start, stop, max(sizes), dtype=np.float32) for start, stop in zip(low, high, strict=True)]


def keep(sampler: Sampler, origin: Floats, axes: Floats, along: list[Floats], kept: Mask | bool = True) -> Anatomy:
    """The axes point to the patient's left, back and top. A level of 0 is a voxel that is not kept."""
    corner, step = np.array([each[0] for each in along]), along[0][1] - along[0][0]
    hu = sampler.on_lattice(origin + corner @ axes, step * axes, [len(each) for each in along])
    levels = np.nan_to_num(np.rint((hu - AIR_HU) / _HU_PER_LEVEL).clip(0, 254) + 1) * kept
    return {"voxels": levels.astype(np.uint8), "voxel_mm": np.array(step), "voxel_origin_mm": corner}


def keep_enhancement(in_front: Mask, contrast_hu: float) -> Anatomy:
    """For a scan with contrast: where there is no bone to be taken for it, and how bright it is."""
    return {"voxels_in_front": in_front, "contrast_hu": np.array(contrast_hu)}


def hounsfield(anatomy: Anatomy) -> tuple[Floats, Mask]:
    """And which were kept. Soft tissue stands in for the rest, so that cut bone is closed and no false skin is seen."""
    scale = np.r_[_SOFT_HU, AIR_HU + _HU_PER_LEVEL * np.arange(255)].astype(np.float32)
    padded = np.pad(anatomy["voxels"], _PADDING)
    return scale[padded], padded > 0


def enhanced(anatomy: Anatomy) -> tuple[Mask | None, float]:
    if "contrast_hu" not in anatomy:
        return None, 0
    return np.pad(anatomy["voxels_in_front"], _PADDING, "edge"), float(anatomy["contrast_hu"])
