"""Sizes past which an input is refused unread. Each is well above clinical use."""

import math
from collections.abc import Sequence

from precedent.records.errors import RefusedError

MIB = 2**20
GIB = 2**30

MAX_VOXELS = 2**30
"""4,096 slices of 512 x 512: a whole adult at 0.5 mm, and 2 GiB in memory."""
MAX_VOLUME_BYTES = 8 * GIB
"""That many voxels in double precision."""
MAX_INFLATED_BYTES = 2 * GIB
"""That many voxels in one deflated DICOM file."""
MAX_MESH_BYTES = 512 * MIB
"""Ten million triangles of binary STL; a 3D photograph has well under one million."""
MAX_FRAME_PIXELS = 2**25
"""Eight times the largest angiography detector, and more than an 8K screen."""
MAX_PICTURE_BYTES = 128 * MIB
MAX_LANDMARK_BYTES = MIB
"""3D Slicer writes under 1 KiB a point."""
MAX_ZIP_BYTES = 64 * GIB
MAX_ZIP_FILES = 200_000
"""Both count what a zip unpacks to, inner zips included: some hundreds of studies."""
MAX_ZIP_DEPTH = 2
"""A zip of zips, as an export of several studies often is."""


def check_voxels(count: int) -> None:
    if count > MAX_VOXELS:
        raise RefusedError(f"it claims {count:,} voxels, over the limit of {MAX_VOXELS:,}; export a smaller region")


def check_frame(rows: int, columns: int) -> None:
    if rows * columns > MAX_FRAME_PIXELS:
        raise oversized_frame()


def oversized_frame() -> RefusedError:
    return RefusedError(f"it is over the limit of {MAX_FRAME_PIXELS:,} pixels in a frame; export a smaller one")


def check_volume(shape: Sequence[int], *, scalar: bool) -> None:
    """Judge a volume file by its header, before any memory is set aside for it."""
    check_voxels(math.prod(shape))
    if not scalar:
        raise RefusedError("it holds colours or vectors, not Hounsfield units; export the original CT")
    if len(shape) < 3 or math.prod(shape[3:]) > 1:
        raise RefusedError(f"it has {len(shape)} dimensions; export one three-dimensional volume")


def check_bytes(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise RefusedError(f"the {what} is over the size limit of {limit // MIB:,} MiB; export a smaller one")
