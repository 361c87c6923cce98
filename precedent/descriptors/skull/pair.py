"""Two vaults as surfaces with corresponding vertices, so that one can be taken from the other."""

import numpy as np

from precedent.descriptors.skull.vault import DIRECTIONS, PLANES, Vault
from precedent.records.findings import Anatomy

_GRID = np.s_[::3, ::2]  # Every 6 degrees up, and every 3.6 around.


def side_by_side(one: Anatomy, other: Anatomy) -> dict[str, object]:
    """Bone is set beside skin with its scalp added. `sizes` are the cube roots of the volumes."""
    is_mixed = bool(one["scalp_mm"]) != bool(other["scalp_mm"])
    vaults = [Vault(each["radii"].astype(float) + is_mixed * each["scalp_mm"]) for each in (one, other)]
    return {
        "scalp_added": is_mixed,
        "directions": DIRECTIONS[_GRID].round(4).tolist(),
        "radii": [each.radii[_GRID].round(1).tolist() for each in vaults],
        "sizes": [each.volume_ml ** (1 / 3) for each in vaults],
        "outlines": {
            name: [each.outlines[at, ::2].round(1).tolist() for each in vaults] for at, name in enumerate(PLANES)
        },
    }
