"""A sample of the frames that no model was fitted to. `benchmarks.vessel_accuracy` scores them all."""

import cv2
import numpy as np
import pytest

from precedent import Archive
from precedent.descriptors import analyse
from precedent.records.errors import RefusedError
from precedent.records.scan import Angiogram
from tests.support import real, vessels
from training.examples import read_pairs
from training.lesions import f1, hits


@pytest.mark.parametrize(
    ("folder", "least", "dice"), [("vessel-arcade/segments-val", 255, 0.78), ("vessel-trees", 1, 0.76)]
)
def test_masks(real_data, folder, least, dice):
    pairs = read_pairs(real_data / folder)[::7]
    scores = [
        vessels.dice(vessels.of_frame(image, is_declared=True).segmentation.labels() >= least, drawn > 0)
        for image, drawn in pairs
    ]
    assert np.mean(scores) > dice


def test_a_picture_of_a_ct_slice_is_no_angiogram(real_data, tmp_path):
    hu = real.read(real_data / "spine-ct/scans/verse014.nii.gz").hu.clip(-1000, None).astype(np.float32)
    for at in range(len(hu) // 3, 3 * len(hu) // 4, 2):
        picture = cv2.normalize(cv2.resize(hu[at], (512, 512)), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        cv2.imwrite(str(tmp_path / f"{at}.png"), picture)
    assert {each.status for each in Archive.describe(tmp_path)} == {"skipped"}


def test_lesions(real_data):
    counts = [
        hits(np.reshape([(each.x, each.y) for each in vessels.reported(image) or []], (-1, 2)), marks)
        for image, marks in read_pairs(real_data / "vessel-arcade/stenosis-val")[::4]
    ]
    assert f1(counts) > 0.5


def test_a_real_run_without_a_pixel_size(real_data):
    run = real.read(real_data / "vessel-cine/rca-96-frames.dcm")
    findings = analyse(run)
    assert 40 <= findings.measurements["key_frame"] <= 92
    assert findings.measurements["primary_angle_deg"] == -32
    assert findings.traits["injected"] == "right coronary"
    assert not [name for name in findings.measurements if name.endswith("_mm")]
    assert not findings.segmentation.labels()[:60].any(), "only the catheter is up there"
    with pytest.raises(RefusedError, match="no coronary artery"):
        analyse(Angiogram(frames=run.frames[:6], is_declared=True))


def test_magnification_is_corrected(real_data):
    run = real.read(real_data / "vessel-cine/phantom-calibrated.dcm")
    assert run.mm_per_pixel == pytest.approx(0.390625 * 720 / 976, rel=1e-4)


def test_masks_beside_their_frames_are_not_cases(real_data):
    found = Archive.describe(
        [
            real_data / "vessel-trees" / folder / name
            for folder, name in (("images", "frame-001.jpg"), ("masks", "frame-001.png"))
        ]
    )
    assert [each.status for each in found] == ["ok", "skipped"]
