"""The key frame, the tree over it, and a vessel's diameter along its length."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from precedent.descriptors import drawing
from precedent.descriptors.drawing import INK, MARGIN, PAPER
from precedent.descriptors.vessel import tracing
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.study import Study
from precedent.records.arrays import Floats
from precedent.records.lumen import Lesion, Trace

_WHITE, _MARK, _GRID, _LUMEN = (255, 255, 255), (255, 82, 66), (224, 226, 228), (42, 120, 142)
_COLOURS = cv2.applyColorMap(np.linspace(50, 255, 256, dtype=np.uint8), cv2.COLORMAP_VIRIDIS).reshape(-1, 3)[:, ::-1]
_WIDEST_MM, _WIDEST_PIXELS = 5, 20
_PLOT = (52, 76, SIDE - 20, SIDE - 56)
_BITS = 4
_QUICK = 1  # Grain hardly compresses, however hard it is tried.


def renderings(study: Study, picture: NDArray[np.uint8], title: str) -> dict[str, bytes]:
    frame = Image.fromarray(picture)
    _caption(frame, study, title, "blurred away from the tree", 255)
    principal = tracing.principal(study)
    way = f"Down to the {principal.lesions[0].site} and beyond" if principal.lesions else "Down the greatest vessel"
    images = {"frame": frame, "tree": _tree(study, picture), "profile": _profile(principal, way)}
    return {role: drawing.png(image, effort=_QUICK) for role, image in images.items()}


def traced(study: Study, picture: NDArray[np.uint8], trace: Trace) -> bytes:
    points = study.placement.to_grid(np.array(trace.points))
    canvas = _dimmed(picture)
    _paint(canvas, study, points, np.array(trace.diameters) / study.per_pixel)
    image = _annotated(canvas, study, trace.lesions, "Traced vessel")
    _label(image, points[0] + (0, -22), "start", _WHITE, "mm")
    sheet = Image.new("RGB", (2 * SIDE, SIDE))
    sheet.paste(image)
    sheet.paste(_profile(trace, "Along the traced vessel"), (SIDE, 0))
    return drawing.png(sheet, effort=_QUICK)


def _tree(study: Study, picture: NDArray[np.uint8]) -> Image.Image:
    tree, canvas = study.tree, _dimmed(picture)
    for vessel in reversed(tree.vessels):
        _paint(canvas, study, tree.points[vessel], tree.diameters[vessel])
    return _annotated(canvas, study, [study.lesion(each) for each in study.narrowings], "Tree by diameter")


def _dimmed(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(picture, alpha=0.7), cv2.COLOR_GRAY2RGB), np.uint8)


def _widest(study: Study) -> float:
    """The top of the colour scale, in the grid's pixels."""
    return _WIDEST_MM / study.mm_per_pixel if study.mm_per_pixel else _WIDEST_PIXELS


def _paint(canvas: NDArray[np.uint8], study: Study, points: Floats, diameters: Floats) -> None:
    """As wide as it was measured, less the half pixel that smoothing adds."""
    colours = _COLOURS[(255 * diameters / _widest(study)).clip(0, 255).astype(int)].tolist()
    radii = (np.maximum(diameters / 2 - 0.6, 0.4) * 2**_BITS).astype(int).tolist()
    for centre, radius, colour in zip((points * 2**_BITS).astype(int).tolist(), radii, colours, strict=True):
        cv2.circle(canvas, centre, radius, colour, -1, cv2.LINE_AA, _BITS)


def _annotated(canvas: NDArray[np.uint8], study: Study, lesions: Sequence[Lesion], title: str) -> Image.Image:
    centres = [study.placement.to_grid(np.array([each.x, each.y])) for each in lesions]
    for centre in centres:
        cv2.circle(canvas, centre.round().astype(int).tolist(), 15, _MARK, 2, cv2.LINE_AA)
    canvas[SIDE - 22 : SIDE - MARGIN, SIDE - 128 - MARGIN : SIDE - MARGIN] = _COLOURS[::2]
    image = Image.fromarray(canvas)
    for lesion, (x, y) in zip(lesions, centres, strict=True):
        side = -1 if x > SIDE - 70 else 1
        _label(
            image, (x + 19 * side, max(y - 12, 12)), f"{lesion.stenosis_pct:.0f}%", _WHITE, "lm" if side > 0 else "rm"
        )
    _label(image, (SIDE - 128 - MARGIN, SIDE - 26), "0", _WHITE, "ls")
    _label(image, (SIDE - MARGIN, SIDE - 26), f"{_widest(study) * study.per_pixel:.0f} {study.unit}", _WHITE, "rs")
    _caption(image, study, title, "", _WHITE)
    return image


def _label(
    image: Image.Image, at: Sequence[float] | Floats, text: str, fill: int | tuple[int, int, int], anchor: str
) -> None:
    """With a dark rim, since a frame may be light or dark anywhere."""
    rim = {"stroke_width": 2, "stroke_fill": "#202020"}
    ImageDraw.Draw(image).text((at[0], at[1]), text, fill, drawing.font(16), anchor, **rim)  # type: ignore[arg-type]


def _caption(image: Image.Image, study: Study, title: str, remark: str, fill: int | tuple[int, int, int]) -> None:
    _label(image, (MARGIN, MARGIN), title, fill, "la")
    _label(image, (SIDE - MARGIN, SIDE - MARGIN), remark, fill, "rs")
    right, y = MARGIN + (20 / study.mm_per_pixel if study.mm_per_pixel else 0), SIDE - MARGIN
    if study.mm_per_pixel:
        ImageDraw.Draw(image).rectangle((MARGIN - 1, y - 5, right + 1, y - 1), fill, "#202020")
    _label(image, (right + 6, y), "20 mm" if study.mm_per_pixel else "no scale", fill, "ls")


def _profile(trace: Trace, title: str) -> Image.Image:
    left, top, right, bottom = _PLOT
    distances, diameters = np.array(trace.distances), np.array(trace.diameters)
    levels = _ticks(max(1.15 * diameters.max(), _WIDEST_MM if trace.unit == "mm" else 0))
    highest = levels[-1] + levels[1]

    def place(distance: Floats | float, diameter: Floats | float) -> Floats:
        x, y = np.interp(distance, (0, distances[-1]), (left, right)), np.interp(diameter, (0, highest), (bottom, top))
        return np.array([x, y]).T

    canvas, line = np.full((SIDE, SIDE, 3), PAPER, np.uint8), place(distances, diameters)
    cv2.fillPoly(canvas, [np.vstack([line, (right, bottom), (left, bottom)]).round().astype(np.int32)], (214, 232, 236))
    for level in levels:
        canvas[round(place(0, level)[1]), left:right] = _GRID if level else INK
    cv2.polylines(canvas, [(line * 2**_BITS).astype(np.int32)], False, _LUMEN, 2, cv2.LINE_AA, _BITS)
    image = Image.fromarray(canvas)
    pen = ImageDraw.Draw(image)
    for lesion in trace.lesions:
        at = int(np.hypot(*(np.array(trace.points) - (lesion.x, lesion.y)).T).argmin())
        (x, low), (_, high) = (
            place(distances[at], diameters[at] / share) for share in (1, 1 - lesion.stenosis_pct / 100)
        )
        pen.line([(x, low), (x, high), (x - 8, high), (x + 8, high)], _MARK, 2)
        drawing.write(image, (x, low + 6), f"{lesion.stenosis_pct:.0f}%", (190, 40, 30), "ma")
    for level in levels:
        drawing.write(image, (left - 8, place(0, level)[1]), f"{level:g}", INK, "rm")
    for distance in _ticks(distances[-1]):
        drawing.write(image, (place(distance, 0)[0], bottom + 6), f"{distance:g}", INK, "ma")
    pen.text((MARGIN, MARGIN), title, INK, drawing.font(16))
    drawing.write(image, (MARGIN, top - 12), f"Diameter, {trace.unit}", INK, "ls")
    drawing.write(image, ((left + right) / 2, SIDE - MARGIN), f"Distance along the vessel, {trace.unit}", INK, "ms")
    return image


def _ticks(most: float) -> list[float]:
    """A few round numbers from 0."""
    decade = 10.0 ** math.floor(math.log10(most / 6))
    step = next(decade * each for each in (1, 2, 5, 10) if decade * each >= most / 6)
    return [round(step * index, 6) for index in range(int(most / step) + 1)]
