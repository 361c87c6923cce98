import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from precedent.descriptors import analyse
from precedent.descriptors.sampling import Sampler
from precedent.descriptors.volume import voxels
from precedent.descriptors.volume.scene import Scene
from precedent.records.scan import Volume
from precedent.records.view import View
from precedent.store.arrays import pack
from tests.support import real

AIR, SOFT, CONTRAST, BONE = -1000, 80, 400, 1200


def four_materials(noise_hu):
    """A ball in air. It holds a large ball of bone on the patient's left, and a small one of contrast on the right."""
    x, y, z = np.ogrid[-60:60, -60:60, -60:60]
    balls = [(x - at) ** 2 + y**2 + z**2 < radius**2 for at, radius in ((24, 20), (-24, 16), (0, 52))]
    hu = ndimage.gaussian_filter(np.select(balls, [BONE, CONTRAST, SOFT], AIR).astype(float), 0.8)
    hu += np.random.default_rng(0).normal(0, noise_hu, hu.shape)
    sampler = Sampler(Volume(hu=hu.round().astype(np.int16), affine=np.eye(4), slice_step_mm=1), 1)
    return Scene(voxels.keep(sampler, np.zeros(3), np.eye(3), voxels.ticks(sampler, np.zeros(3), np.full(3, 119))))


@pytest.fixture(scope="module")
def scene():
    return four_materials(10)


def drawn(scene, **view):
    return np.asarray(Image.open(io.BytesIO(scene.draw(View(**{"turn": 0, "tilt": 0, "size": 300} | view)))), int)


def solid(image):
    """Away from the lettering."""
    return image[30:-40, 30:-30].max(axis=-1) > 45


@pytest.mark.parametrize("noise_hu", [0, 10, 30])
def test_each_boundary_is_one_cluster_at_its_two_materials(noise_hu):
    found = [(each.low_hu, each.high_hu) for each in four_materials(noise_hu).tissues]
    assert np.array(found) == pytest.approx(np.array([(SOFT, BONE), (SOFT, CONTRAST), (AIR, SOFT)]), rel=0.05)


@pytest.mark.parametrize(("turn", "side"), [(0, 1), (40, 1), (180, -1)])
def test_left_is_left_and_a_ball_is_round_and_to_scale(scene, turn, side):
    rows, columns = np.nonzero(
        solid(drawn(scene, turn=turn, tissues=[replace(each, shown=not at) for at, each in enumerate(scene.tissues)]))
    )
    radius = np.sqrt(len(rows) / np.pi)
    assert [(np.ptp(each) + 1) / 2 for each in (rows, columns)] == pytest.approx([radius] * 2, rel=0.04)
    assert (columns.mean() - 119.5) / radius == pytest.approx(side * 24 / 20 * abs(np.cos(np.radians(turn))), abs=0.08)


def test_a_tissue_can_be_recoloured_veiled_and_reshaped(scene):
    bone, contrast, skin = scene.tissues
    red, green, _ = drawn(scene, tissues=[replace(bone, colour="#00ff00")])[150, 200]
    assert green > 3 * red
    veiled = drawn(scene, tissues=[bone, replace(skin, shown=True, colour="#0000ff", opacity=0.3)])
    assert veiled[150, 200, 0] > 100 > veiled[100, 150, 0]
    assert veiled[100, 150, 2] > 50
    moved = drawn(scene, tissues=[replace(bone, polygon=contrast.polygon)])
    assert (moved[150, 100].max() > 150, moved[150, 200].max() < 45) == (True, True)


def test_on_a_real_scan_the_aorta_stands_out_from_bone(real_data):
    anatomies = [analyse(each.read()).anatomy for each in real.find([real_data / "spine-ct/scans/hcc015"])]
    for anatomy in anatomies:
        assert len(pack({name: each for name, each in anatomy.items() if name.startswith("voxel")})) < 1e6
        front, back = (drawn(Scene(anatomy), turn=turn)[90:210, 110:190] for turn in (0, 180))
        assert np.mean(front[..., 0] > 2 * front[..., 1]) > 0.25
        assert np.mean(back.min(axis=-1) > 60) > 0.5
