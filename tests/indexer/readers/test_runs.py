"""Angiograms as DICOM, PNG and JPEG."""

import io

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from precedent.descriptors import drawing
from precedent.indexer.readers import find
from precedent.phantoms.dicom import write_run
from precedent.records.errors import RefusedError, SkippedError
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Angiogram

FRAMES = (np.indices((40, 240, 300)) * np.array([1, 0.5, 0.25])[:, None, None, None]).sum(axis=0).astype(np.uint8)


@pytest.fixture
def saved(tmp_path):
    """Writes a run, with its header changed, and returns what is found."""

    def save(change=lambda _: None, name="run.dcm", **tags):
        run = Angiogram(frames=FRAMES, mm_per_pixel=0.5, angles=(30, -20))
        file = write_run(run, tmp_path / name, identity=Identity(patient_id="7"), facts=Facts())
        header = pydicom.dcmread(file)
        header.update(tags)
        change(header)
        pydicom.dcmwrite(file, header)
        (found,) = find([file])
        return found

    return save


def _negative(header):
    header.set_pixel_data(255 - FRAMES, "MONOCHROME1", 8)


def _colour(header):
    header.set_pixel_data(np.stack([FRAMES] * 3, axis=-1), "RGB", 8)
    header.SOPClassUID = uid.MultiFrameTrueColorSecondaryCaptureImageStorage


def _planar(header):
    _colour(header)
    header.PlanarConfiguration, header.PixelData = 1, np.stack([FRAMES] * 3, axis=1).tobytes()


def _jpeg(header, mode="L"):
    files = [io.BytesIO() for _ in FRAMES]
    for frame, file in zip(FRAMES, files, strict=True):
        Image.fromarray(frame).convert(mode).save(file, "jpeg", quality=98, subsampling=1)
    header.PixelData = encapsulate([file.getvalue() for file in files], has_bot=False)
    header["PixelData"].is_undefined_length = True
    header.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit


def _colour_jpeg(header):
    _colour(header)
    _jpeg(header, "RGB")
    header.PhotometricInterpretation = "YBR_FULL_422"


def _deflated(header):
    header.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian


@pytest.mark.parametrize(
    "change", [_negative, _colour, _planar, _jpeg, _colour_jpeg, _deflated, lambda each: each.compress(uid.RLELossless)]
)
def test_every_encoding_gives_the_same_frames(saved, change):
    run = saved(change).read()
    assert np.abs(run.frames.astype(int) - FRAMES).max() <= 2
    assert (run.mm_per_pixel, run.angles) == (pytest.approx(0.5), (30, -20))


def test_twelve_bits_are_kept(saved):
    deep = FRAMES.astype(np.uint16) * 16 + 3
    assert np.array_equal(saved(lambda header: header.set_pixel_data(deep, "MONOCHROME2", 12)).read().frames, deep)


@pytest.mark.parametrize(
    ("tags", "mm", "doubt"),
    [
        ({"EstimatedRadiographicMagnificationFactor": 1.25}, 0.56, None),
        ({"EstimatedRadiographicMagnificationFactor": 1}, 0.5, None),
        ({"PixelSpacing": [0.7, 0.7]}, 0.5, None),
        ({"PixelSpacing": [0.45, 0.45]}, 0.45, None),
        (
            {"PixelSpacing": [0.4, 0.4], "ImagerPixelSpacing": None, "PixelSpacingCalibrationType": "FIDUCIAL"},
            0.4,
            None,
        ),
        ({"PixelSpacing": [0.4, 0.4], "ImagerPixelSpacing": None}, None, "magnification"),
        ({"DistanceSourceToPatient": 0}, None, "magnification"),
        ({"DistanceSourceToPatient": None}, None, "magnification"),
        ({"FieldOfViewDimensions": [420, 420]}, None, "field of view"),
        ({"ImagerPixelSpacing": [0.02, 0.02]}, None, "field of view"),
        ({"ImagerPixelSpacing": [0, 0]}, None, None),
    ],
)
def test_pixel_size_is_that_at_the_heart_or_none(saved, tags, mm, doubt):
    run = saved(**tags).read()
    assert run.mm_per_pixel == (mm and pytest.approx(mm))
    assert [doubt in flag for flag in run.flags] == [True] * bool(doubt)


def test_an_enhanced_file_keeps_its_geometry_in_groups(saved):
    def enhance(header):
        header.SOPClassUID, group = uid.EnhancedXAImageStorage, Dataset()
        group.XRayGeometrySequence, group.PositionerPositionSequence = [Dataset()], [Dataset()]
        group.XRayGeometrySequence[0].update({"DistanceSourceToDetector": 1000, "DistanceSourceToIsocenter": 500})
        group.PositionerPositionSequence[0].update({"PositionerPrimaryAngle": -5, "PositionerSecondaryAngle": 12})
        del header.DistanceSourceToPatient, header.DistanceSourceToDetector, header.PositionerPrimaryAngle
        header.SharedFunctionalGroupsSequence = [group]

    run = saved(enhance).read()
    assert (run.mm_per_pixel, run.angles) == (pytest.approx(0.35), (-5, 12))


@pytest.mark.parametrize(
    ("tags", "status", "reason"),
    [
        ({"BodyPartExamined": "HEAD"}, "skipped", "only coronary"),
        ({"ImagerPixelSpacing": [0.3, 0.6]}, "refused", "not square"),
        ({"NumberOfFrames": 41}, "refused", "cut short"),
        ({"NumberOfFrames": 100_000}, "refused", "over the limit"),
    ],
)
def test_what_cannot_be_used_is_told_from_the_header(saved, tags, status, reason):
    found = saved(**tags)
    assert found.status == status
    assert reason in found.reason


def test_each_run_of_a_series_is_a_case(saved):
    first, second = saved(name="a.dcm"), saved(name="b.dcm")
    assert first.series_uid == second.series_uid
    assert first.key != second.key
    assert saved(name="a.dcm", change=_deflated).version == first.version


def _picture(file, image, **options):
    image.save(file, **options)
    (found,) = find([file])
    return found.read().frames[0]


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA", "LA", "I;16"])
def test_a_png_in_any_mode(tmp_path, mode):
    assert np.array_equal(_picture(tmp_path / "a.PNG", Image.fromarray(FRAMES[9]).convert(mode)), FRAMES[9])


def test_a_jpeg_is_turned_as_viewers_turn_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    read = _picture(tmp_path / "a.jpeg", Image.fromarray(np.rot90(FRAMES[9])), exif=exif, quality=98)
    assert np.abs(read.astype(int) - FRAMES[9]).max() <= 2


def test_pictures_that_are_not_x_rays(tmp_path):
    with pytest.raises(SkippedError, match="in colour"):
        _picture(tmp_path / "face.jpg", Image.fromarray(np.dstack([FRAMES[9], FRAMES[9, ::-1], FRAMES[0, :, ::-1]])))
    with pytest.raises(RefusedError, match="over the limit"):
        _picture(tmp_path / "vast.png", Image.new("1", (20_000, 20_000)))
    (tmp_path / "ours.png").write_bytes(drawing.png(Image.fromarray(FRAMES[9])))
    with pytest.raises(SkippedError, match="Precedent drew"):
        next(find([tmp_path / "ours.png"])).read()
    (tmp_path / "cut.png").write_bytes((tmp_path / "ours.png").read_bytes().replace(b"tEXt", b"zzzz")[:300])
    with pytest.raises(RefusedError, match="damaged"):
        next(find([tmp_path / "cut.png"])).read()
