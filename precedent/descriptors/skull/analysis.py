"""From a scan to its findings: pose, radii, a whole vault, then measurements and pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from precedent.descriptors.kind import Kind
from precedent.descriptors.sampling import Sampler
from precedent.descriptors.skull import (
    bone_surface,
    coverage,
    cranium,
    mesh_surface,
    pictures,
    posing,
    voxels,
)
from precedent.descriptors.skull.measure import measure
from precedent.descriptors.skull.mending import mend
from precedent.descriptors.skull.mesh import Mesh
from precedent.descriptors.skull.vault import Vault
from precedent.records.errors import RefusedError
from precedent.records.findings import Anatomy, Findings
from precedent.records.scan import Surface, Volume

_VOXEL_MM = 1.0  # Finer than infant bone is thick.
_QUIET_HU = 18  # Noise must stay well under the 100 HU between brain and faint bone.
_COARSE_MM = 3.5
_LENGTH_MM, _NEWBORN_MM = (85, 260), 105
_FULLNESS = (0.47, 0.75)  # The share of its bounding box that a vault fills.
_TALLNESS = (0.52, 1.25)  # Height over the mean of length and width.


@dataclass(frozen=True, kw_only=True, eq=False)
class _Traced:
    vault: Vault
    surface: str
    scalp_mm: float
    flags: list[str]
    detail_mm: float = 0
    measurements: dict[str, float] = field(default_factory=dict)
    anatomy: Anatomy = field(default_factory=dict)


def analyse(scan: Volume | Surface, kind: Kind) -> Findings:
    traced = _trace_ct(scan) if isinstance(scan, Volume) else _trace_mesh(scan)
    values = measure(traced.vault) | traced.measurements
    flags = (*scan.flags, *traced.flags, *_check_size(values))
    return Findings(
        kind=kind.name,
        measurements={
            each.name: round(values[each.name], each.decimals) for each in kind.measures if each.name in values
        },
        traits={"surface": traced.surface, "pose": "landmarks" if scan.landmarks else "automatic"},
        flags=flags,
        quality=-traced.detail_mm - 2 * len(flags),
        renderings=pictures.draw(traced.vault, traced.surface),
        anatomy={
            "radii": traced.vault.radii.astype(np.float32),
            "scalp_mm": np.array(traced.scalp_mm, np.float32),
            **traced.anatomy,
        },
    )


def _trace_ct(volume: Volume) -> _Traced:
    sampler = Sampler(volume, _VOXEL_MM, _QUIET_HU)
    braincase = cranium.find(sampler)
    if sampler.noise_hu > cranium.NOISY_HU:
        raise RefusedError("it is too noisy for thin bone to be told from tissue; use a softer reconstruction")
    pose = posing.of_ct(sampler, braincase, volume.landmarks)
    bone = bone_surface.find(sampler, braincase, pose.frame)
    mended = mend(bone.radii, has_ears=False)
    flags = coverage.check(mended, bone.unscanned)
    detail_mm = max(volume.slice_step_mm, *volume.spacing_mm)
    if detail_mm > _COARSE_MM:
        flags.append(f"coarse scan: steps of up to {detail_mm:.1f} mm blur the vault by a millimetre or two")
    cavity = braincase.volume_ml
    return _Traced(
        vault=mended.vault,
        surface="bone",
        scalp_mm=bone.scalp_mm,
        flags=flags,
        detail_mm=detail_mm,
        measurements={} if cavity is None else {"intracranial_volume_ml": cavity},
        anatomy=voxels.keep(sampler, pose.frame, mended.vault),
    )


def _trace_mesh(surface: Surface) -> _Traced:
    mesh = Mesh.of(surface)
    pose, flags = posing.of_mesh(mesh, surface.landmarks)
    mended = mend(mesh_surface.radii(pose.frame.from_scan(mesh.vertices), mesh.faces), has_ears=not mesh.is_bone)
    return _Traced(
        vault=mended.vault,
        surface="bone" if mesh.is_bone else "skin",
        scalp_mm=bone_surface.USUAL_SCALP_MM if mesh.is_bone else 0,
        flags=flags + coverage.check(mended),
    )


def _check_size(values: Mapping[str, float]) -> list[str]:
    """A wrong unit or voxel spacing gives a head that no one has."""
    length, width, height = (values[name] for name in ("head_length_mm", "head_width_mm", "vault_height_mm"))
    if not (_LENGTH_MM[0] < length < _LENGTH_MM[1] and _TALLNESS[0] < height / np.sqrt(length * width) < _TALLNESS[1]):
        size = f"{length:.0f} x {width:.0f} x {height:.0f} mm"
        raise RefusedError(f"a vault of {size} is not a head's; check the file's units and voxel spacing")
    if not _FULLNESS[0] < 1000 * values["vault_volume_ml"] / (length * width * height) < _FULLNESS[1]:
        raise RefusedError("it is not the shape of a head; check the file's voxel spacing, and any landmarks")
    return ["smaller than a newborn's head: check the file's units and voxel spacing"] if length < _NEWBORN_MM else []
