"""Pixels or a surface in patient space: x to the patient's left, y to the back, z to the head (LPS)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from precedent.records.arrays import Floats, Ints
from precedent.records.errors import RefusedError

Point = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class _Scan:
    sort: ClassVar[str]
    landmarks: Mapping[str, Point] = field(default_factory=dict)
    """Named points that the user placed, in the scan's own space."""
    flags: tuple[str, ...] = ()
    """What the reader had to mend or leave out, in words."""
    is_declared: bool = False
    """Its header, or the user, says what it shows. A plain picture could be of anything."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Volume(_Scan):
    """A CT on an evenly spaced grid, which gantry tilt may have sheared."""

    sort = "a CT"
    hu: NDArray[np.int16]
    """Hounsfield units by (slice, row, column)."""
    affine: Floats
    """4 x 4, from (slice, row, column, 1) to patient space in mm."""
    slice_step_mm: float
    """The widest step between the slices as scanned: the grid's own may be finer."""
    kvp: float | None = None
    """The tube voltage, if the header gives one."""
    contrast_named: bool = False
    """The header names a contrast agent. Many that do not are enhanced all the same."""

    def __post_init__(self) -> None:
        if self.hu.ndim != 3 or min(self.hu.shape) < 2:
            raise RefusedError(f"a volume needs three dimensions, but its shape is {self.hu.shape}")
        if not np.isfinite(self.affine).all() or abs(np.linalg.det(self.affine)) < 1e-6:
            raise RefusedError("the voxel spacing or orientation is missing or zero; export the scan again")

    @property
    def spacing_mm(self) -> Floats:
        """The distance between neighbouring slices, rows and columns."""
        spacing: Floats = np.linalg.norm(self.affine[:3, :3], axis=0)
        return spacing


@dataclass(frozen=True, kw_only=True, eq=False)
class Surface(_Scan):
    """A triangle mesh. Mesh files state no unit or pose, so the kind that knows the anatomy settles both."""

    sort = "a mesh"
    vertices: Floats
    faces: Ints

    def __post_init__(self) -> None:
        if len(self.faces) == 0:
            raise RefusedError("the file holds no triangles; export a surface, not a point cloud")
        if self.faces.min() < 0 or self.faces.max() >= len(self.vertices):
            raise RefusedError("its triangles name vertices that the file lacks; export the mesh again")
        if not np.isfinite(self.vertices).all():
            raise RefusedError("some vertices are not finite numbers; export the mesh again")


@dataclass(frozen=True, kw_only=True, eq=False)
class Angiogram(_Scan):
    """An X-ray cine run, or one frame of it, as the screen shows it."""

    sort = "a flat picture"
    frames: NDArray[Any]
    """Grey levels on any scale, by (frame, row, column). Pixels are square."""
    mm_per_pixel: float | None = None
    """At the heart, with the magnification taken out."""
    angles: tuple[float, float] | None = None
    """Where the detector stood: degrees towards the patient's left (LAO), and towards the head (cranial)."""

    def __post_init__(self) -> None:
        if self.frames.ndim != 3 or not self.frames.size:
            raise RefusedError(f"a run needs frames, rows and columns, but its shape is {self.frames.shape}")


Scan = Volume | Surface | Angiogram
