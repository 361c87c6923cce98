"""The picture that is kept, with no burned-in text: it is often the patient's name.

Text is painted out where the network sees it, and where fine strokes are too bright or black to be anatomy. In case
both miss some, everything away from the tree is blurred past reading.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from precedent.descriptors.vessel.frame import Frame, flatten
from precedent.descriptors.vessel.network import COARSE, large_text
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.segmentation import Segmented
from precedent.records.arrays import Floats, Mask

_DOUBT = -2.5  # Log odds: painting out too much costs little.
_STROKE, _STARK = 7, 0.3  # Pixels, and the share of the grey range.
_SHARP_PIXELS = 20
_SPECK = 24  # Coarse pixels. It is a marker or a kink, and could be no more than one small letter.
_ALONG_THE_LINE = (9, 31)  # Coarse pixels around a large letter, where its neighbours are.
_SMALL = SIDE // COARSE


def text(frame: Frame, segmented: Segmented) -> Mask:
    """On the coarse grid."""
    stroke = np.ones((_STROKE,) * 2, np.uint8)
    is_bright = cv2.morphologyEx(frame.grey, cv2.MORPH_TOPHAT, stroke) > _STARK
    is_bright &= cv2.dilate(frame.grey, stroke) > 0.97
    is_black = (cv2.morphologyEx(frame.grey, cv2.MORPH_BLACKHAT, stroke) > _STARK) & (frame.grey < 0.12)
    stark = _coarse(is_bright | (is_black & frame.field & ~segmented.tree)) > 0.1
    small = cv2.dilate((stark | (segmented.maps.text > _DOUBT)).astype(np.uint8), np.ones((3, 3), np.uint8))
    _, patches, sizes, _ = cv2.connectedComponentsWithStats(small)
    small = small * (sizes[:, cv2.CC_STAT_AREA] > _SPECK)[patches.astype(int)]
    large = (large_text(flatten(frame.grey, frame.field)) > 0) & (small == 0)
    large = cv2.morphologyEx(large.astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    return np.asarray((small > 0) | (cv2.dilate(large, np.ones(_ALONG_THE_LINE, np.uint8)) > 0))


def without_text(frame: Frame, tree: Mask, written: Mask) -> NDArray[np.uint8]:
    plain = _coarse(frame.field) * ~written
    ground = cv2.GaussianBlur(_coarse(frame.grey) * plain, (0, 0), 4) / (cv2.GaussianBlur(plain, (0, 0), 4) + 1e-6)
    hull = cv2.convexHull(np.argwhere(_coarse(tree) > 0)[:, ::-1])
    around = cv2.fillConvexPoly(np.zeros((_SMALL, _SMALL), np.uint8), hull, 1)
    away = cv2.distanceTransform(1 - around, cv2.DIST_L2, 3) * COARSE
    sharpness = np.clip(2 - 2 * away / _SHARP_PIXELS, 0, 1) * ~written
    blurred, share = (cv2.resize(each, (SIDE, SIDE)) for each in (ground, sharpness))
    return np.asarray(255 * (blurred + share * (frame.grey - blurred)).clip(0, 1) * frame.field, np.uint8)


def _coarse(image: Floats | Mask) -> Floats:
    return np.asarray(cv2.resize(image.astype(np.float32), (_SMALL, _SMALL), interpolation=cv2.INTER_AREA))
