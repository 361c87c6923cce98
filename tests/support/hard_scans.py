"""One lopsided head and one angiogram, saved in every way that hospitals send them.

Each function fills a folder, and is marked with what must come of it.
"""

import shutil
import zipfile
from dataclasses import dataclass, replace
from functools import cache, partial

import cv2
import nibabel
import numpy as np
import pydicom
from pydicom import uid
from pydicom.fileset import FileSet
from scipy import ndimage
from scipy.spatial.transform import Rotation

from precedent.phantoms.dicom import write_run
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Angiogram
from tests.support import heads, recoding, vessels
from tests.support.recoding import edit


@dataclass(frozen=True)
class Right:
    like: str | None = "plain"
    """The input whose measurements it must give. None if it must give no case."""
    within: float = 0
    """As a share of each."""
    flag: str = ""
    rejects: str = ""
    """A pattern for the status and reason of the one thing that is rejected."""
    cases: int = 1


INPUTS = {}


def gives(*arguments, **right):
    def mark(write, name=None):
        INPUTS[name or write.__name__] = write, Right(*arguments, **right)
        return write

    return mark


def head():
    return heads.ct("coronal", 3, turn_degrees=10).volume


def series(folder, volume=None, **identity):
    return sorted(heads.save_series(volume or head(), folder, **{"patient_id": "778899001", **identity}).iterdir())


def reordered(volume, order, flips):
    """The same voxels in the same places, with the array's axes permuted and reversed."""
    hu, affine = volume.hu.transpose(order), volume.affine[:, [*order, 3]].copy()
    for axis in flips:
        hu = np.flip(hu, axis)
        affine[:, 3] += affine[:, axis] * (hu.shape[axis] - 1)
        affine[:, axis] *= -1
    return replace(volume, hu=np.ascontiguousarray(hu), affine=affine)


def nifti(file, volume, hu=None):
    image = nibabel.Nifti1Image(volume.hu if hu is None else hu, np.diag([-1, -1, 1, 1]) @ volume.affine)
    nibabel.save(image, file)
    return image


@gives()
def plain(folder):
    edit(series(folder), PatientName="Quixley^Zebedee")


def _tilted(degrees, tag, folder):
    """Each slice leans about the left-right axis, while the couch still steps straight along."""
    volume, lean = head(), np.eye(4)
    lean[0, 1] = np.tan(np.radians(degrees)) * volume.spacing_mm[1] / volume.spacing_mm[0]
    lean[0, 3] = -abs(reach := lean[0, 1] * volume.hu.shape[1]) * (reach > 0)
    shape = np.add(volume.hu.shape, [int(abs(reach)), 0, 0])
    hu = ndimage.affine_transform(volume.hu, lean, output_shape=shape, order=1, cval=-1000)
    edit(series(folder, replace(volume, hu=hu, affine=volume.affine @ lean)), GantryDetectorTilt=tag)


gives(within=0.015)(partial(_tilted, 20, None), "tilted_with_no_tag")
gives(within=0.015)(partial(_tilted, -15, 15), "tilted_against_its_tag")


@gives(within=0.015, flag="interpolated")
def uneven_and_missing_slices(folder):
    files = series(folder)
    for file in {*files[-30:-6:2], *files[40:42]}:
        file.unlink()


@gives(None, rejects="refused.*gap")
def wide_gap(folder):
    for file in series(folder)[45:58]:
        file.unlink()


@gives(within=0.005)
def shuffled_feet_first_and_prone(folder):
    files = series(folder, reordered(head(), (0, 1, 2), (0, 1)))
    edit(files, InstanceNumber=lambda at, _: 500 - at, PatientPosition="FFP", SpacingBetweenSlices=-1.8)
    for file, name in zip(files, np.random.default_rng(0).permutation(len(files)), strict=True):
        file.rename(folder / f"IM{name}")


gives(within=0.005)(lambda folder: series(folder, reordered(head(), (2, 0, 1), (1,))), "sagittal_stack")
gives(within=0.005)(lambda folder: series(folder, reordered(head(), (1, 0, 2), (1,))), "coronal_stack")


@gives(flag="3 stray")
def localizer_report_and_stray(folder):
    first = series(folder)[0]
    strays = (
        {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]},
        {"SOPClassUID": uid.SecondaryCaptureImageStorage, "ImagePositionPatient": None},
        {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1]},
    )
    for at, tags in enumerate(strays):
        edit([shutil.copy(first, folder / f"stray{at}")], SOPInstanceUID=uid.generate_uid(), **tags)


@gives(flag="duplicate")
def exported_twice(folder):
    series(folder / "first")
    edit(series(folder / "again"), SOPInstanceUID=lambda *_: uid.generate_uid())


@gives(cases=2, within=0.01, flag="of 2")
def two_phases(folder):
    series(folder / "plain")
    later = series(folder / "enhanced", replace(head(), hu=head().hu + 8))
    edit(later, SOPInstanceUID=lambda *_: uid.generate_uid(), AcquisitionNumber=2)


@gives()
def scattered_among_clutter(folder):
    for at, file in enumerate(series(folder)):
        (folder / f"part{at % 3}").mkdir(exist_ok=True)
        pydicom.dcmwrite(folder / f"part{at % 3}/{at}", pydicom.Dataset(pydicom.dcmread(file)), implicit_vr=True)
        file.unlink()
    for name in (".DS_Store", "part0/._0", "viewer.exe", "AUTORUN.INF"):
        (folder / name).write_bytes(b"MZ\x90\0" * 99)


@gives(cases=2)
def two_patients_in_one_folder(folder):
    for at, file in enumerate(series(folder / "other", patient_id="2")):
        file.rename(folder / f"other{at}")
    series(folder)


@gives()
def a_disc_in_a_zip(folder):
    disc = FileSet()
    edit(files := series(folder / "loose"), StudyDate="20240101", StudyTime="0930", StudyID="1")
    for file in files:
        disc.add(file)
    disc.write(folder / "loose/disc")
    shutil.make_archive(folder / "disc", "zip", folder / "loose/disc")
    shutil.rmtree(folder / "loose")


gives()(lambda folder: recoding.enhance(series(folder)), "enhanced")
gives(None, rejects="refused.*position")(
    lambda folder: edit([recoding.enhance(series(folder))], PerFrameFunctionalGroupsSequence=None), "enhanced_unplaced"
)


@gives(within=0.002)
def unsigned_rescaled_and_padded(folder):
    def stored(at, image):
        pixels = image.pixel_array + 3000 + at
        pixels[:9, :9] = pixels[-9:, -9:] = 0
        return pixels.astype("<u2").tobytes()

    edit(series(folder), PixelData=stored, PixelRepresentation=0, RescaleIntercept=lambda at, _: -3000 - at)


@gives()
def every_syntax(folder):
    syntaxes = (
        uid.JPEGLosslessSV1,
        uid.JPEG2000Lossless,
        uid.RLELossless,
        uid.DeflatedExplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
    )
    for at, file in enumerate(series(folder)[30::3]):
        recoding.rewrite(file, syntaxes[at % len(syntaxes)])


gives(within=0.005)(lambda folder: nifti(folder / "a.nii.gz", reordered(head(), (2, 1, 0), (0, 2))), "nifti")
gives(None, rejects="refused.*mask")(
    lambda folder: nifti(folder / "a.nii", head(), (head().hu > 200).astype("u1")), "mask"
)
gives(None, rejects="refused.*Hounsfield")(lambda folder: nifti(folder / "a.nii", head(), head().hu + 1024), "not_hu")


@gives(None, rejects="refused.*left and right")
def qform_against_sform(folder):
    image = nifti(folder / "a.nii", head())
    image.set_qform(np.diag([-1, 1, 1, 1]) @ image.affine, 1, update_affine=False)
    nibabel.save(image, folder / "a.nii")


@gives(within=0.02)
def metal_on_the_scalp(folder):
    hu = head().hu.copy()
    hu[-45:-43, 70:73, :8] = 3000
    series(folder, replace(head(), hu=hu))


gives(None, rejects="refused.*vault")(lambda folder: series(folder, replace(head(), hu=head().hu[:-17])), "cut_vertex")
gives(None, rejects="skipped.*no braincase")(lambda folder: series(folder, replace(head(), hu=head().hu[:14])), "neck")
gives(None, rejects="skipped.*MR")(lambda folder: edit(series(folder), Modality="MR"), "mr")
gives(None, rejects="refused.*limit")(
    lambda folder: edit(series(folder)[:], Rows=65535, Columns=65535), "claims_a_huge_size"
)


@gives(within=0.005, flag="damaged", rejects="refused.*cut short")
def one_file_cut_short(folder):
    file = series(folder)[50]
    file.write_bytes(file.read_bytes()[:9000])


@gives(rejects="refused.*zip")
def beside_a_loop_and_zips_too_deep(folder):
    series(folder / "ct")
    (folder / "ct/loop").symlink_to(folder)
    content = b""
    for _ in range(3):
        with zipfile.ZipFile(folder / "deep.zip", "w") as outer:
            outer.writestr("inner.zip", content)
        content = (folder / "deep.zip").read_bytes()


def _mesh(name, folder, *, scale=1, turn=(0, 0, 0), holes=False):
    surface, rotation = heads.vault_mesh(heads.head("coronal", 3).scalp), Rotation.from_rotvec(turn, degrees=True)
    faces = np.delete(surface.faces, np.s_[::97], axis=0) if holes else surface.faces
    landmarks = {own: tuple(scale * rotation.apply(point)) for own, point in surface.landmarks.items()}
    heads.save_mesh(
        replace(surface, vertices=scale * rotation.apply(surface.vertices), faces=faces, landmarks=landmarks),
        folder / name,
    )


gives("mesh")(partial(_mesh, "a.ply"), "mesh")
gives("mesh", within=0.002)(partial(_mesh, "a.stl", scale=0.001, turn=(70, -120, 40)), "mesh_in_metres_turned")
gives("mesh", within=0.005)(partial(_mesh, "a.obj", scale=0.1, holes=True), "mesh_in_centimetres_with_holes")


@cache
def frame():
    shoot = vessels.shoot(5, percent=60)
    return shoot.frame(shoot.FULL)


def _run(folder, frames, mm_per_pixel=0.3, **tags):
    run = Angiogram(frames=frames, mm_per_pixel=mm_per_pixel)
    edit([write_run(run, folder / "run", identity=Identity(patient_id="778899001"), facts=Facts())], **tags)


gives("run")(lambda folder: _run(folder, frame()[None]), "run")
gives("run", within=0.06)(
    lambda folder: _run(
        folder,
        16 * (255 - frame()[None].astype("u2")),
        PhotometricInterpretation="MONOCHROME1",
        BitsStored=12,
        HighBit=11,
    ),
    "monochrome1_in_12_bits",
)
gives("run", within=0.06)(
    lambda folder: _run(folder, cv2.resize(frame(), (1024, 1024), interpolation=cv2.INTER_CUBIC)[None], 0.15), "1024"
)
gives("run", within=0.06)(
    lambda folder: _run(folder, frame()[None] * np.pad(np.ones((480, 480), bool), 16)), "collimated"
)
gives("run", within=0.06, flag="no millimetres")(lambda folder: _run(folder, frame()[None], None), "no_pixel_spacing")
gives("run", within=0.06, flag="no millimetres")(
    lambda folder: cv2.imwrite(folder / "capture.png", np.dstack([frame()] * 3)), "rgb_capture"
)
gives(None, rejects="refused.*contrast")(
    lambda folder: _run(folder, vessels.shoot(5).frame(0)[None].repeat(3, 0)), "no_contrast"
)
