"""From an angiogram to its findings: key frame -> mask -> tree -> lesions."""

from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from precedent.descriptors.kind import OtherKindError
from precedent.descriptors.vessel import lettering, measures, measuring, narrowings, pictures
from precedent.descriptors.vessel.frame import Frame, at, on_input
from precedent.descriptors.vessel.key_frame import best_filled
from precedent.descriptors.vessel.placement import Placement
from precedent.descriptors.vessel.segmentation import Segmented
from precedent.descriptors.vessel.study import Study
from precedent.descriptors.vessel.tree import STEP, Tree
from precedent.records.arrays import Mask
from precedent.records.errors import RefusedError
from precedent.records.findings import Findings, Segmentation
from precedent.records.scan import Angiogram

_LEAST_SIDE, _COARSE_SIDE = 200, 400
_LEAST_GREYS, _LEAST_PICTURED = 24, 0.12
_LEAST_MAIN_LENGTH = 90  # Pixels: about 25 mm, as of a right coronary that is blocked after its first segment.
_LEAST_GRAIN, _HARD_EDGE, _MOST_EDGES = 0.002, 0.12, 0.01
_SURE, _SURER, _SUREST = 1.3, 2.4, 2.8  # Log odds.
_LINE_PIXELS = 21
_MAIN, _FINER = 255, 128
_FEW_FRAMES, _GLARE = 8, 1.5


def analyse(scan: Angiogram, kind: str) -> Findings:
    key, frame, segmented, tree = _find(scan)
    written = lettering.text(frame, segmented)
    # Lettering across a vessel looks like a gap in it.
    lesions = [each for each in narrowings.lesions(tree, segmented.maps) if not at(written, tree.points[each.point])]
    study = Study(tree, lesions, frame.placement, scan.mm_per_pixel and scan.mm_per_pixel / frame.placement.scale)
    picture, traits = lettering.without_text(frame, segmented.tree, written), measures.traits(study, scan.angles)
    title = ", ".join(traits[name] for name in ("injected", "projection") if name in traits)
    return Findings(
        kind=kind,
        measurements=measures.measurements(study, scan.angles, key),
        traits=traits,
        flags=_flags(scan, study, key, written),
        quality=0,  # A study's runs show different things, so none stands for another.
        renderings=pictures.renderings(study, picture, title[0].upper() + title[1:]),
        anatomy={**study.to_arrays(), "picture": picture},
        segmentation=Segmentation(None, partial(_labels, segmented.tree, segmented.main, frame.placement)),
    )


def _find(scan: Angiogram) -> tuple[int, Frame, Segmented, Tree]:
    error = RefusedError if scan.is_declared else OtherKindError
    if min(scan.frames.shape[1:]) < _LEAST_SIDE:
        raise error(
            f"it is under {_LEAST_SIDE} pixels across, too small to measure vessels in; export it at its full size"
        )
    _, counts = np.unique(scan.frames[len(scan.frames) // 2, ::4, ::4], return_counts=True)
    if len(counts) < _LEAST_GREYS or np.sort(counts)[:-3].sum() < _LEAST_PICTURED * counts.sum():
        raise error(
            "it has too few shades of grey to be an X-ray: it is blank, a mask or a page of text; give the original"
        )
    whole = _without_glare(scan.frames)
    # Nothing in a picture's file says whether it is a negative, and some headers have it wrong.
    for negate in (False, True):
        frames = whole.max() - whole if negate else whole
        key = best_filled(frames)
        frame = Frame.of(frames[key])
        segmented = Segmented.of(frame)
        if _is_convincing(frame, segmented, is_declared=scan.is_declared, is_negative=negate) and (
            tree := _long_tree(frame, segmented)
        ):
            return key, frame, segmented, tree
    raise error("no coronary artery filled with contrast was found in it; give another run")


def _without_glare(frames: NDArray[Any]) -> NDArray[Any]:
    """A label that is burned in at the top of a 16-bit range would leave the picture itself black."""
    low, high = np.percentile(frames[len(frames) // 2, ::8, ::8], (0, 90))
    ceiling = int(high + _GLARE * (high - low))
    return np.minimum(frames, ceiling) if low < high and frames[len(frames) // 2].max() > 2 * ceiling else frames


def _is_convincing(frame: Frame, segmented: Segmented, *, is_declared: bool, is_negative: bool) -> bool:
    """The network finds tubes in anything, so a plain picture must also show their ostium, or look like an X-ray."""
    if not segmented.main.any():
        return False
    sureness = float(np.median(segmented.maps.main[segmented.main]))
    has_ostium = sureness + segmented.maps.ostium.max() > _SURE
    if is_negative or (not is_declared and _has_bright_lines(frame)):  # It may well be a slice of a CT.
        return bool(sureness > _SUREST and has_ostium)
    is_evident = is_declared or has_ostium
    return bool(sureness > _SURE and (is_evident or (sureness > _SURER and _looks_like_x_ray(frame, segmented))))


def _looks_like_x_ray(frame: Frame, segmented: Segmented) -> bool:
    """Grain everywhere, as no drawing has, and hardly a hard edge, as every photograph has."""
    detail = np.abs(frame.grey - cv2.blur(frame.grey, (7, 7)))[frame.field & ~segmented.tree]
    return bool(np.median(detail) > _LEAST_GRAIN and np.mean(detail > _HARD_EDGE) < _MOST_EDGES)


def _has_bright_lines(frame: Frame) -> bool:
    """More than dark ones, which is all that contrast, bone and metal make in an angiogram."""
    inner = cv2.erode(frame.field.astype(np.uint8), np.ones((_LINE_PIXELS,) * 2, np.uint8)) > 0
    lines = (cv2.blur(frame.grey, (3, 3)) - cv2.blur(frame.grey, (_LINE_PIXELS,) * 2))[inner]
    return bool(np.square(lines) @ lines > 0)


def _long_tree(frame: Frame, segmented: Segmented) -> Tree | None:
    tree = measuring.measure(frame, segmented)
    is_enough = tree and sum(each.stop - each.start for each in tree.main_stretches) * STEP >= _LEAST_MAIN_LENGTH
    return tree if is_enough else None


def _flags(scan: Angiogram, study: Study, key: int, written: Mask) -> tuple[str, ...]:
    flags = (
        [] if scan.mm_per_pixel else [f"no millimetres: {scan.flags[0] if scan.flags else 'it states no pixel size'}"]
    )
    if max(scan.frames.shape[1:]) < _COARSE_SIDE:
        flags.append("a small picture, so narrow vessels are measured roughly")
    tree = study.tree
    if len(scan.frames) > _FEW_FRAMES and key == len(scan.frames) - 1:
        flags.append("the run ends at its fullest frame, so the artery may not yet be filled")
    if at(written, tree.points[tree.is_main]).any():
        flags.append("lettering covers part of the artery, which is painted over there and was not assessed")
    pieces = [each for each, junction in zip(tree.vessels, tree.junctions, strict=True) if junction < 0]
    if sum(np.sum(tree.is_main[each]) * STEP > _LEAST_MAIN_LENGTH / 2 for each in pieces) > 1:
        flags.append("the tree is in pieces: look between them for a blockage, or a lesion too tight to follow")
    if not study.narrowings:
        flags.append("no lesion was marked, which does not rule one out: many are missed, and one view hides others")
    elif not study.tree.is_clear[study.narrowings[0].point]:
        flags.append("the tightest lesion lies at a junction or under another vessel, so its per cent is less sure")
    return tuple(flags)


def _labels(tree: Mask, main: Mask, placement: Placement) -> NDArray[Any]:
    return np.select([on_input(main, placement), on_input(tree, placement)], [_MAIN, _FINER]).astype(np.uint8)
