"""Decode compressed slices through SimpleITK."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import SimpleITK as sitk  # noqa: N813
from numpy.typing import NDArray
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from precedent.indexer.readers.dicom.instance import Pixels
from precedent.indexer.readers.guard import muted
from precedent.records.errors import RefusedError


def decompress(frames: list[bytes], pixels: Pixels) -> NDArray[Any]:
    """Return some frames' stored values, by (frame, row, column, sample). Colour comes as RGB.

    SimpleITK reads only whole files on disk, and gives every frame the first one's rescale. So it
    is handed a file that holds these frames and nothing else: no rescale, and no patient.
    """
    with TemporaryDirectory() as folder, muted():
        path = Path(folder, "slice.dcm")
        _bare_image(frames, pixels).save_as(path, enforce_file_format=True)
        try:
            image = sitk.ReadImage(path, imageIO="GDCMImageIO")
        except RuntimeError:
            raise RefusedError(
                f"its pixel data ({uid.UID(pixels.syntax).name}) cannot be decoded; export it uncompressed"
            ) from None
    stored: NDArray[Any] = sitk.GetArrayFromImage(image).reshape(len(frames), pixels.rows, pixels.columns, -1)
    return stored


def _bare_image(frames: list[bytes], pixels: Pixels) -> Dataset:
    image = Dataset()
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = uid.UID(pixels.syntax)
    image.SOPClassUID = uid.XRayAngiographicImageStorage
    image.SOPInstanceUID = uid.generate_uid()
    image.NumberOfFrames = len(frames)
    image.SamplesPerPixel, image.PlanarConfiguration = pixels.samples, pixels.planar
    image.PhotometricInterpretation = pixels.photometric if pixels.samples > 1 else "MONOCHROME2"
    image.Rows, image.Columns = pixels.rows, pixels.columns
    image.BitsAllocated, image.BitsStored = pixels.bits_allocated, pixels.bits_stored
    image.HighBit = pixels.bits_stored - 1
    image.PixelRepresentation = int(pixels.signed)
    image.PixelData = encapsulate(frames)
    return image
