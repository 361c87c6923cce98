from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from precedent.descriptors import analyse
from precedent.descriptors.sampling import Sampler
from precedent.descriptors.skull import cranium, ct_landmarks
from precedent.descriptors.skull.measure import skew
from precedent.descriptors.skull.pose import Pose
from precedent.descriptors.skull.vault import Vault
from precedent.phantoms.skull.shapes import DIAGNOSES
from precedent.records.errors import RefusedError, SkippedError
from tests.support import heads
from tests.support.turning import turned_ct


def between(ct, low=-np.inf, high=np.inf):
    """The slices of an upright CT between two heights above its base plane."""
    volume = ct.volume
    z = volume.affine[2, 3] + volume.affine[2, 0] * np.arange(len(volume.hu)) - ct.landmarks["nasion"][2]
    kept = np.flatnonzero((low < z) & (z < high))
    affine = volume.affine.copy()
    affine[:, 3] = volume.affine @ [kept[0], 0, 0, 1]
    return replace(volume, hu=volume.hu[kept], affine=affine)


@pytest.mark.parametrize(("seed", "diagnosis"), list(enumerate(DIAGNOSES)))
def test_bone_lies_one_scalp_under_the_known_skin(seed, diagnosis):
    head, found = heads.head(diagnosis, seed), analyse(heads.ct(diagnosis, seed).volume)
    width, length = np.ptp(head.scalp.points, axis=(0, 1))[:2] - 2 * head.scalp_mm
    assert (found.measurements["head_width_mm"], found.measurements["head_length_mm"]) == pytest.approx(
        (width, length), abs=2
    )
    assert found.measurements["cephalic_index"] == pytest.approx(100 * width / length, abs=1)
    assert found.anatomy["scalp_mm"] == pytest.approx(head.scalp_mm, abs=1)
    assert (found.traits, found.flags) == ({"surface": "bone", "pose": "automatic"}, ())


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 0, 90), (0, 0, 180), (180, 0, 0), (45, 30, 0)])
def test_landmarks_are_found_however_the_child_lies(turn):
    ct, rotation = heads.ct("metopic", 2), Rotation.from_euler("xyz", turn, degrees=True)
    sampler = Sampler(turned_ct(ct.volume, rotation, 1.3), 1)
    found, true = ct_landmarks.find(sampler, cranium.find(sampler)), Pose.from_landmarks(ct.landmarks)
    assert np.linalg.norm(found.frame.origin - rotation.apply(true.frame.origin)) < 3
    assert np.degrees(Rotation.from_matrix(found.frame.axes @ rotation.as_matrix() @ true.frame.axes.T).magnitude()) < 4


def test_left_is_left():
    head = heads.head("coronal", 3)
    flat_on_left = head.scalp.fused == ("coronal_left",)
    assert (skew(Vault(analyse(heads.ct("coronal", 3).volume).anatomy["radii"])) < 0) == flat_on_left


def test_intracranial_volume_is_that_of_the_brain_and_its_fluid():
    head = heads.head("normal", 0)
    grid = np.mgrid[-90:90:2, -100:100:2, -50:130:2].reshape(3, -1).astype(np.float32) + 1
    hu = head.hu(grid, 0.01)
    inside = np.isclose(hu, 28) | (np.isclose(hu, 8) & ((grid[2] > 8) | (grid[1] > -30)))  # Fluid, but not the eyes'.
    assert analyse(heads.ct("normal", 0).volume).measurements["intracranial_volume_ml"] == pytest.approx(
        inside.sum() * 0.008, rel=0.04
    )


def test_no_skin_ear_or_eye_is_stored():
    head, found = heads.head("normal", 0), analyse(heads.ct("normal", 0).volume)
    points = np.argwhere(found.anatomy["voxels"]) * found.anatomy["voxel_mm"] + found.anatomy["voxel_origin_mm"]
    eye = np.array([head.orbit_spread, -0.76, -head.orbit_drop]) * head.face_mm
    assert points[:, 2].min() > 0
    assert np.abs(points[points[:, 2] < 20, 0]).max() < found.measurements["head_width_mm"] / 2 + 3
    assert np.linalg.norm(np.c_[np.abs(points[:, 0]), points[:, 1:]] - eye, axis=1).min() > 0.14 * head.face_mm


def test_a_grazed_vertex_is_flagged_and_a_lost_one_refused():
    ct, top = heads.ct("normal", 0, 0), heads.head("normal", 0).scalp.points[..., 2].max()
    whole, grazed = analyse(ct.volume), analyse(between(ct, high=top - 8))
    assert "top of the vault is outside the scan" in grazed.flags[0]
    assert grazed.measurements["cephalic_index"] == pytest.approx(whole.measurements["cephalic_index"], abs=0.5)
    assert grazed.quality < whole.quality
    with pytest.raises(RefusedError, match="top of the vault is outside the scan"):
        analyse(between(ct, high=top - 35))


@pytest.mark.parametrize("lowest_mm", [12, 20, 30])
def test_a_scan_that_starts_above_the_orbits_is_not_guessed_at(lowest_mm):
    with pytest.raises(RefusedError, match="reach down to the orbits"):
        analyse(between(heads.ct("normal", 0, 0), low=lowest_mm))


def test_a_scan_of_the_face_and_neck_is_skipped():
    with pytest.raises(SkippedError, match="no braincase"):
        analyse(between(heads.ct("normal", 0, 0), high=5))


def test_landmarks_override_the_automatic_pose():
    ct = heads.ct("normal", 0, 0)
    lowered = {name: (x, y, z - 8) for name, (x, y, z) in ct.landmarks.items()}
    true, low = (analyse(replace(ct.volume, landmarks=each)) for each in (ct.landmarks, lowered))
    assert low.measurements["vault_height_mm"] - true.measurements["vault_height_mm"] == pytest.approx(8, abs=0.7)
    assert low.traits["pose"] == "landmarks"


def test_noise_is_smoothed_away_until_there_is_too_much():
    volume = heads.ct("sagittal", 1).volume
    noise = np.random.default_rng(0).standard_normal(volume.hu.shape)
    clean, noisy = analyse(volume), analyse(replace(volume, hu=(volume.hu + 60 * noise).astype(np.int16)))
    assert noisy.measurements["cephalic_index"] == pytest.approx(clean.measurements["cephalic_index"], abs=0.7)
    with pytest.raises(RefusedError, match="too noisy"):
        analyse(replace(volume, hu=(volume.hu + 400 * noise).astype(np.int16)), "skull")


@pytest.mark.parametrize("hu", [110, 330])
def test_a_thick_rest_against_the_head_changes_nothing(hu):
    volume = heads.ct("metopic", 2).volume
    back = np.flatnonzero((np.abs(volume.hu - 30) < 40).sum(axis=(0, 2)) > 800)[-1]
    rested = volume.hu.copy()
    slab = rested[:, back : back + 8]
    slab[slab < -300] = hu
    assert analyse(replace(volume, hu=rested)).measurements == pytest.approx(
        analyse(volume).measurements, rel=0.02, abs=0.7
    )


def test_landmarks_turned_back_to_front_are_refused():
    ct = heads.ct("normal", 0, 0)
    middle = (np.array(ct.landmarks["tragus_left"]) + ct.landmarks["tragus_right"]) / 2
    turned = {name: middle + (point - middle) * [-1, -1, 1] for name, point in ct.landmarks.items()}
    with pytest.raises(RefusedError, match="back of the head"):
        analyse(replace(ct.volume, landmarks=turned))


def test_a_wrong_slice_spacing_is_refused():
    volume = heads.ct("normal", 0, 0).volume
    with pytest.raises(RefusedError):
        analyse(replace(volume, affine=volume.affine @ np.diag([0.55, 1, 1, 1])))
