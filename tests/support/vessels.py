"""Angiograms with known answers, and how findings are scored against them."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from precedent.descriptors import analyse, kind_named
from precedent.descriptors.vessel.segments import Segment
from precedent.phantoms.vessel.c_arm import VIEWS, Exposure, Shoot
from precedent.phantoms.vessel.coronaries import Coronaries, Stenosis
from precedent.records.errors import SkippedError
from precedent.records.scan import Angiogram

NEAR_PIXELS = 2
_SITES = {
    "LCA": [Segment.PROXIMAL_LAD, Segment.MID_LAD, Segment.PROXIMAL_CIRCUMFLEX, Segment.MARGINAL],
    "RCA": [Segment.PROXIMAL_RCA, Segment.MID_RCA, Segment.DISTAL_RCA],
}


def shoot(seed, percent=None, artery=None):
    """A healthy tree, or one with a stenosis that can be seen from the side with nothing over it."""
    rng = np.random.default_rng([seed, 77])
    artery = artery or ("LCA", "RCA")[seed % 2]
    while True:
        tree, views = Coronaries.random(rng, artery), list(VIEWS[artery].values())
        if percent:
            site = Segment(rng.choice(_SITES[artery]))
            tree = tree.narrowed(Stenosis(site, percent, rng.uniform(7, 15), rng.uniform(0.3, 0.7)))
        made = Shoot(tree, Exposure.random(rng, views[rng.integers(len(views))]), rng)
        if all(each.is_clear for each in made.stenoses):
            return made


def of_frame(frame, **known):
    return analyse(Angiogram(frames=frame[None], **known))


def lesions(findings):
    return kind_named("vessel").tracer.lesions(findings.anatomy)


def reported(image):
    """None if no tree is found."""
    try:
        return lesions(of_frame(image))
    except SkippedError:
        return None


def lesion_at(findings, point, reach=15):
    return next((each for each in lesions(findings) if np.hypot(*(point - (each.x, each.y))) < reach), None)


def dice(found, drawn):
    return 2 * (found & drawn).sum() / (found.sum() + drawn.sum())


def centreline_rates(found, drawn, least_width=0):
    """The share of the drawn centreline that is near the found tree, and of the found one far from the drawn."""

    def depth(mask):
        return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    def near(line, mask):
        return np.mean(depth(~mask)[line] <= NEAR_PIXELS) if line.any() else 0

    return near(skeletonize(drawn) & (2 * depth(drawn) - 1 >= least_width), found), 1 - near(skeletonize(found), drawn)
