"""Generated angiograms, whose trees and stenoses are known."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from precedent.descriptors import analyse, kind_named
from precedent.descriptors.vessel import shipped
from precedent.phantoms.vessel import chest
from precedent.records.errors import RefusedError, SkippedError, UsageError
from precedent.records.scan import Angiogram
from tests.support import vessels

TRACER = kind_named("vessel").tracer


@pytest.fixture(scope="module")
def shoot():
    return vessels.shoot(1, percent=65)


@pytest.fixture(scope="module")
def frame(shoot):
    return shoot.frame(shoot.FULL)


@pytest.fixture(scope="module")
def findings(shoot, frame):
    return vessels.of_frame(frame, mm_per_pixel=shoot.exposure.mm_per_pixel, angles=(35, -20))


def test_the_models_are_small():
    assert 0 < sum(file.stat().st_size for file in shipped.FOLDER.iterdir()) < 5e6


@pytest.mark.parametrize(("artery", "injected"), [("LCA", "left coronary"), ("RCA", "right coronary")])
def test_the_tree_is_found_among_ribs_wires_and_the_catheter(artery, injected):
    shoot = vessels.shoot(4, artery=artery)
    shoot.add(chest.metal(np.random.default_rng(1), 512) + chest.metal(np.random.default_rng(2), 512))
    findings = vessels.of_frame(shoot.frame(shoot.FULL))
    labels = findings.segmentation.labels()
    assert set(np.unique(labels)) == {0, 128, 255}
    assert vessels.dice(labels == 255, shoot.segments >= 0) > 0.85
    assert vessels.centreline_rates(labels > 0, shoot.tree)[1] < 0.14
    assert np.hypot(*(findings.anatomy["points"][0] - shoot.ostium)) < 15
    assert findings.traits["injected"] == injected


def test_stenoses_are_measured_to_a_few_points():
    errors = []
    for seed, percent in enumerate(range(50, 81, 3)):
        shoot = vessels.shoot(500 + seed, percent)
        lesion = vessels.lesion_at(vessels.of_frame(shoot.frame(shoot.FULL)), shoot.stenoses[0].at)
        errors.append(abs(lesion.stenosis_pct - percent) if lesion else np.inf)
    assert np.median(errors) < 3
    assert np.mean(np.array(errors) <= 5) > 0.8


def test_a_healthy_tree_is_never_called_free_of_stenosis():
    shoot = vessels.shoot(3)
    findings = vessels.of_frame(shoot.frame(shoot.FULL))
    assert not {"max_stenosis_pct", "lesion_count"} & set(findings.measurements)
    assert any("does not rule one out" in flag for flag in findings.flags)


def test_millimetres_come_only_with_a_scale(shoot, frame, findings):
    (lesion,) = vessels.lesions(findings)
    assert lesion.site == shoot.stenoses[0].stenosis.segment.words
    assert lesion.reference_diameter_mm == pytest.approx(
        lesion.reference_diameter_px * shoot.exposure.mm_per_pixel, 0.02
    )
    first = shoot.coronaries.branches[0].diameters[:60].mean()
    assert findings.measurements["proximal_diameter_mm"] == pytest.approx(first, abs=0.2)
    assert findings.traits["projection"] == "LAO caudal"
    plain = vessels.of_frame(frame)
    assert not [name for name in plain.measurements if name.endswith("_mm")]
    assert vessels.lesions(plain)[0].minimal_diameter_mm is None
    assert "no millimetres" in plain.flags[0]


def _captured(frame):
    """On a wide black screen, beside some text."""
    screen = np.zeros((700, 1000), np.uint8)
    screen[100:612, 300:812] = frame
    return cv2.putText(screen, "CORONARY 15 fps", (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 255)


@pytest.mark.parametrize(
    ("saved", "scale", "corner"),
    [
        (lambda frame: 255 - frame, 1, (0, 0)),
        (lambda frame: frame.astype(np.uint16) * 16 + 100, 1, (0, 0)),
        (lambda frame: cv2.resize(frame, (1024, 1024), interpolation=cv2.INTER_CUBIC), 2, (0, 0)),
        (lambda frame: cv2.resize(frame, (750, 750), interpolation=cv2.INTER_CUBIC), 750 / 512, (0, 0)),
        (lambda frame: frame * np.pad(np.ones((470, 470), bool), 21), 1, (0, 0)),
        (_captured, 1, (300, 100)),
    ],
    ids=["negative", "12 bit", "1024", "750", "collimated", "captured"],
)
def test_however_the_frame_was_saved_the_tree_is_the_same(frame, findings, saved, scale, corner):
    other = vessels.of_frame(saved(frame))
    (lesion,), (again,) = vessels.lesions(findings), vessels.lesions(other)
    assert again.stenosis_pct == pytest.approx(lesion.stenosis_pct, abs=3)
    assert (np.array([again.x, again.y]) - corner) / scale == pytest.approx([lesion.x, lesion.y], abs=5)
    assert again.reference_diameter_px / scale == pytest.approx(lesion.reference_diameter_px, rel=0.05)
    labels, side = other.segmentation.labels(), round(512 * scale)
    assert labels.shape == saved(frame).shape
    back = cv2.resize(labels[corner[1] :, corner[0] :][:side, :side], (512, 512), interpolation=cv2.INTER_NEAREST_EXACT)
    assert vessels.dice(back > 0, findings.segmentation.labels() > 0) > 0.9


def test_the_best_filled_frame_of_a_run_is_used(shoot):
    run = shoot.run(21)
    assert 9 <= analyse(run).measurements["key_frame"] <= 15
    with pytest.raises(RefusedError, match="no coronary artery filled with contrast"):
        analyse(replace(run, frames=run.frames[:2]))


@pytest.mark.parametrize("ink", [255, 200, 0])
def test_no_burned_in_text_is_kept(shoot, frame, ink):
    middle = np.argwhere(shoot.tree).mean(axis=0).astype(int)
    for place in ((10, 20), (middle[1] - 60, middle[0]), tuple(shoot.stenoses[0].at.astype(int) - (40, -40))):
        cover = chest.lettering("DOE^JANE 1950-03-04", place, 512)
        findings = vessels.of_frame((frame + cover * (ink - frame.astype(float))).astype(np.uint8))
        rendered = np.asarray(Image.open(io.BytesIO(findings.renderings["frame"])))
        near = cv2.dilate(cover, np.ones((5, 5))) > 0
        strokes = (cover - cv2.blur(cover, (5, 5)))[near]
        for picture in (findings.anatomy["picture"], rendered)[: 1 + (place[1] > 50)]:
            # How much of the letters' contrast is left, by regression.
            left = (picture - cv2.blur(picture.astype(float), (5, 5)))[near] @ strokes / (strokes @ strokes)
            assert abs(left) < 3


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (np.full((512, 512), 90, np.uint8), "shades of grey"),
        (np.random.default_rng(0).integers(256, size=(512, 512), dtype=np.uint8), "no coronary artery"),
        (np.random.default_rng(0).integers(256, size=(64, 900), dtype=np.uint8), "too small"),
    ],
)
def test_another_picture_is_skipped_unless_its_header_calls_it_an_angiogram(picture, reason):
    with pytest.raises(SkippedError, match=reason):
        analyse(Angiogram(frames=picture[None]))
    with pytest.raises(RefusedError, match=reason):
        analyse(Angiogram(frames=picture[None], is_declared=True))


def test_a_trace_follows_the_vessel_and_its_diameters(shoot, findings):
    branch = shoot.coronaries.branches[0]
    points = shoot.pixels(branch.points)
    trace = TRACER.trace(findings.anatomy, tuple(points[40]), tuple(points[-60]))
    nearest = np.linalg.norm(np.array(trace.points)[:, None] - points, axis=-1)
    assert np.percentile(nearest.min(axis=1), 95) < 2
    assert np.median(np.abs(trace.diameters - branch.diameters[nearest.argmin(axis=1)])) < 0.12
    length = np.hypot(*np.diff(points[40:-60], axis=0).T).sum() * shoot.exposure.mm_per_pixel
    assert (trace.unit, trace.distances[-1]) == ("mm", pytest.approx(length, rel=0.04))
    assert trace.lesions == vessels.lesions(findings)
    back = TRACER.trace(findings.anatomy, tuple(points[-60]), tuple(points[40]))
    assert back.diameters == trace.diameters[::-1]


@pytest.mark.parametrize("point", [(1, 510), (-40, 9000), (np.nan, 3)])
def test_a_trace_needs_points_on_a_vessel(shoot, findings, point):
    with pytest.raises(UsageError, match="no vessel was found at"):
        TRACER.trace(findings.anatomy, tuple(shoot.ostium), point)
