"""Where a vessel is narrower than it should be, and which of those places are lesions.

Overlap, foreshortening and streaming contrast narrow a profile too. So each narrowing is judged by a logistic model,
from its depth, its vessel, and what the network makes of the place.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_closing, grey_opening, label
from scipy.special import expit

from precedent.descriptors.vessel import shipped
from precedent.descriptors.vessel.frame import at
from precedent.descriptors.vessel.network import Maps
from precedent.descriptors.vessel.tree import Narrowing, Tree
from precedent.records.arrays import Floats

_LONGEST, _BULGE, _BESIDE = 67, 13, 14  # In points: a lesion, a junction's swelling, and a healthy stretch.
_SHORTEST = 3
_HEALTHY = 0.93  # Of the envelope.
_LEAST_PERCENT = 20
_LEAST_REFERENCE = 4.0  # Pixels: about 1.2 mm.
_APART, _TIGHTER = 36, 10  # Pixels between two lesions; and the points by which a less likely dip takes over.
_DIFFUSE, _DIFFUSE_DIP = 151, 0.7  # The points of a long lesion, and how far under its vessel it must lie.


def lesions(tree: Tree, maps: Maps) -> list[Narrowing]:
    """The tightest first."""
    model, found = shipped.arrays("lesions"), narrowings(tree)
    return chosen(tree, found, expit(evidence(tree, found, maps) @ model["weights"]), float(model["threshold"]))


def narrowings(tree: Tree) -> list[Narrowing]:
    found = []
    for vessel in tree.vessels:
        profile = tree.diameters[vessel]
        envelope = _envelope(profile)
        ends = np.flatnonzero(np.diff(np.r_[False, profile < _HEALTHY * envelope, False])).reshape(-1, 2)
        # A dip at a tip is only the vessel fading from view.
        for start, stop in ends[(ends[:, 1] <= len(profile) - _SHORTEST) & (np.diff(ends)[:, 0] >= _SHORTEST)].tolist():
            point = start + int((profile / envelope)[start:stop].argmin())
            sides = [np.arange(max(start - _BESIDE, 0), start), np.arange(stop, min(stop + _BESIDE, len(profile)))]
            sides = [each for each in sides if len(each) >= _SHORTEST]
            healthy = [np.median(np.maximum(profile, envelope)[each]) for each in sides]
            reference = float(np.interp(point, [each.mean() for each in sides], healthy))
            first = vessel.start
            found.append(Narrowing(first + start, first + point, first + stop, float(profile[point]), reference))
    return [each for each in found if each.percent >= _LEAST_PERCENT and each.reference >= _LEAST_REFERENCE]


def evidence(tree: Tree, found: list[Narrowing], maps: Maps) -> Floats:
    """(narrowings, features)."""
    heat, main = at(maps.lesion, tree.points), at(maps.main, tree.points)
    rows = []
    for each in found:
        near = np.s_[max(each.point - 5, each.start) : min(each.point + 6, each.stop)]
        span = np.s_[each.start : each.stop]
        rows.append(
            [
                *(1, heat[near].max(), heat[span].mean(), expit(main[span]).mean(), tree.is_clear[near].mean()),
                *(min(each.percent, 70) / 10, np.log(each.reference), np.log(each.length)),
            ]
        )
    return np.array(rows, float).reshape(-1, 8)


def chosen(tree: Tree, found: list[Narrowing], chances: Floats, threshold: float) -> list[Narrowing]:
    """Dips that lie close together are one lesion, which is measured at the tightest of those along its vessel."""

    def is_near(one: Narrowing, other: Narrowing) -> bool:
        return bool(np.hypot(*(tree.points[one.point] - tree.points[other.point])) <= _APART)

    kept: list[Narrowing] = []
    for index in np.argsort(-chances)[: np.count_nonzero(chances > threshold)]:
        own = found[index]
        tandem = [
            each for each in found if is_near(own, each) and tree.vessel_of[each.point] == tree.vessel_of[own.point]
        ]
        tightest = max(tandem, key=lambda each: each.percent - _TIGHTER * (each is not own))
        if not any(is_near(one, each) for one in (own, tightest) for each in kept):
            kept.append(tightest)
    return sorted(kept, key=lambda each: -each.percent)


def _envelope(profile: Floats) -> Floats:
    """The profile with its dips filled. A step down, as after a branch, is no dip, and nor is the taper to a tip."""
    plain = grey_opening(gaussian_filter1d(profile, 1.5, mode="nearest"), (_BULGE,), mode="nearest")
    near, far = (grey_closing(np.pad(plain, span, mode="edge"), (span,))[span:-span] for span in (_LONGEST, _DIFFUSE))
    # A long lesion would be its own reference. Only a deep one is believed, as healthy vessels swell and shrink too.
    stretches, _ = label(near < _HEALTHY * far)
    return np.where(np.isin(stretches, stretches[near < _DIFFUSE_DIP * far]), far, near)
