"""A mid-sagittal view, and an axial view of each level, with the measured regions and the names drawn on."""

import cv2
import numpy as np
from PIL import Image

from precedent.descriptors import drawing
from precedent.descriptors.drawing import MARGIN, SIZE
from precedent.descriptors.spine.reading import Level, Reading
from precedent.descriptors.spine.views import CORTEX, MARROW
from precedent.records.arrays import Floats, Ints, Mask
from precedent.records.findings import Anatomy

_WINDOW_HU = (-150, 600)
_SAGITTAL_PIXELS_PER_MM = 1.15  # T10 to S2 just fit.
_NAMES_WIDTH = 190
_LETTERS, _BODY, _MEASURED, _LEFT_OUT = (245, 245, 245), (240, 200, 70), (70, 190, 250), (255, 120, 90)


def draw(anatomy: Anatomy, reading: Reading, *, is_estimated: bool) -> dict[str, bytes]:
    mark = "?" if is_estimated else ""
    images = {
        "sagittal": _sagittal(anatomy, reading, mark),
        **{level.name.lower(): _axial(anatomy, level, mark) for level in reading.levels},
    }
    return {role: drawing.png(image) for role, image in images.items()}


def _sagittal(anatomy: Anatomy, reading: Reading, mark: str) -> Image.Image:
    hu, scale = anatomy["sagittal"], _SAGITTAL_PIXELS_PER_MM
    spare = SIZE - scale * len(hu)
    corner = np.array([_NAMES_WIDTH, min(spare / 2, spare)])  # If it must be cut, the sacrum stays.
    image = _overlaid(hu, anatomy["sagittal_zones"], scale, corner)
    for level in reading.levels:
        at = corner[0] - 6, corner[1] + scale * anatomy["sagittal_places"][level.row, 0]
        drawing.write(image, at, _words(level, mark), _LETTERS if level.is_used else _LEFT_OUT, "rm")
    drawing.caption(image, "From the left", scale, _LETTERS)
    return image


def _axial(anatomy: Anatomy, level: Level, mark: str) -> Image.Image:
    hu = anatomy["axial"][level.row]
    image = _overlaid(hu, anatomy["axial_zones"][level.row], SIZE / len(hu), np.zeros(2))
    drawing.caption(image, _words(level, mark), SIZE / len(hu), _LETTERS if level.is_used else _LEFT_OUT)
    drawing.name_sides(image, "R", "L", SIZE / 2, _LETTERS)
    drawing.write(image, (SIZE - MARGIN, SIZE - MARGIN - 18), "body", _BODY, "rs")
    drawing.write(image, (SIZE - MARGIN, SIZE - MARGIN), "trabecular", _MEASURED, "rs")
    return image


def _words(level: Level, mark: str) -> str:
    return f"{level.name}{mark}  {level.values['hu']:.0f} HU" + (f", {level.remark}" if level.remark else "")


def _overlaid(hu: Ints, zones: Ints, scale: float, corner: Floats) -> Image.Image:
    placing = np.column_stack([scale * np.eye(2), corner + (scale - 1) / 2])

    def placed(values: Floats | Mask) -> Floats:
        return np.asarray(
            cv2.warpAffine(values.astype(np.float32), placing, (SIZE, SIZE), flags=cv2.INTER_CUBIC), np.float32
        )

    canvas = np.repeat(placed(np.interp(hu, _WINDOW_HU, (0, 255))).clip(0, 255).astype(np.uint8)[..., None], 3, axis=-1)
    for zone, colour in ((CORTEX, _BODY), (MARROW, _MEASURED)):
        smooth = cv2.GaussianBlur(placed(zones >= zone), (0, 0), 0.6 * scale)
        edges, _ = cv2.findContours((smooth > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.polylines(canvas, edges, True, colour, 1, cv2.LINE_AA)
    return Image.fromarray(canvas)
