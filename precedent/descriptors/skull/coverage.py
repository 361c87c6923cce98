"""Whether enough of the vault was seen for its measurements to be trusted."""

import numpy as np
from scipy.spatial import KDTree

from precedent.descriptors.skull.mending import Mended
from precedent.descriptors.skull.vault import SOLID_ANGLES
from precedent.records.arrays import Mask
from precedent.records.errors import RefusedError

# Where, as fractions of the height; then how wide a hole may be in mm before it is flagged, and refused. Length
# and width are measured around the side, and a fontanelle is on top.
_ZONES = {"top": ((0.7, 2), 60, 90), "side": ((0.14, 0.7), 25, 50)}
_FLAGGED_CUT_MM = 20
_LOWEST_MM = 40
_MOST_STRAY = 0.2
_LEAST_SEEN = 0.6


def check(mended: Mended, unscanned: Mask | None = None) -> list[str]:
    """Flags for what had to be filled in. Refuses a vault that is more guessed than seen."""
    points = mended.vault.points
    unseen = mended.missing | mended.stray
    if not mended.vault.height > _LOWEST_MM or unseen.all():
        raise RefusedError(
            "no vault was found above the base plane; check that the scan covers the head, and any landmarks"
        )
    widths = np.zeros(unseen.shape)
    widths[unseen] = 2 * KDTree(points[~unseen][::2]).query(points[unseen])[0]
    height = points[..., 2] / mended.vault.height
    flags: list[str] = []
    for zone, ((low, high), flagged_mm, refused_mm) in _ZONES.items():
        hole = np.unravel_index((widths * ((low <= height) & (height < high))).argmax(), widths.shape)
        width = widths[hole] * (low <= height[hole] < high)
        is_cut = unscanned is not None and bool(unscanned[hole])
        cause = "is outside the scan" if is_cut else "is missing" if mended.missing[hole] else "is not smooth"
        problem = f"the {zone} of the vault {cause} over {width:.0f} mm"
        if width > refused_mm:
            raise RefusedError(f"{'; '.join([*flags, problem])}: too much to fill in, so use a scan of the whole vault")
        if width > (_FLAGGED_CUT_MM if is_cut else flagged_mm):
            flags.append(problem)
    if (
        np.average(mended.stray, weights=SOLID_ANGLES) > _MOST_STRAY
        or np.average(~unseen, weights=SOLID_ANGLES) < _LEAST_SEEN
    ):
        raise RefusedError(
            "too little of the vault could be traced: hair, a dressing or metal may hide it, or the bone be too faint"
        )
    return [f"{problem}, and was filled in" for problem in flags]
