"""A name, a colour and an opacity for each cluster."""

import numpy as np

from precedent.descriptors.volume.histogram import Cluster
from precedent.records.view import Tissue, Zone

DENSE_HU = 100
_VEIL = 0.2
_SOFT = ((-300, "air", "#8fb8d8"), (-30, "fat", "#e6c878"), (DENSE_HU, "soft tissue", "#c98f78"))
"""Up to so many HU: the name and the colour."""
_DENSE: dict[Zone, tuple[str, str, float]] = {
    "all": ("bone", "#efe4cd", 1),
    "spine": ("bone", "#efe4cd", 1),
    "vessels": ("contrast", "#d8452f", 1),
    "organs": ("enhanced organs", "#c98070", _VEIL),
}


def styled(cluster: Cluster, zone: Zone, *, is_densest: bool) -> Tissue:
    """Soft tissue would hide what is in it, so it waits to be shown, and then as a veil."""

    def material(hu: float) -> tuple[str, str, float]:
        return next(((name, colour, _VEIL) for most, name, colour in _SOFT if hu < most), _DENSE[zone])

    (outer, _, _), (inner, colour, opacity) = material(cluster.low_hu), material(cluster.high_hu)
    return Tissue(
        name=f"{inner}, beside {outer}" if inner != outer else f"within {inner}",
        low_hu=round(cluster.low_hu),
        high_hu=round(cluster.high_hu),
        colour=colour,
        opacity=1 if is_densest and zone == "all" else opacity,
        shown=is_densest or opacity > _VEIL,
        polygon=np.round(cluster.polygon, 3).tolist(),
        zone=zone,
    )
