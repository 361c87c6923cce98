"""Where a file's pixels lie, and the values stored there."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, FileDataset, dcmread, uid
from pydicom.dataelem import RawDataElement
from pydicom.encaps import get_frame
from pydicom.filereader import data_element_generator
from pydicom.pixels.decoders.base import get_decoder

from precedent.indexer.readers import limits
from precedent.indexer.readers.dicom.instance import Pixels
from precedent.indexer.readers.files import File
from precedent.indexer.readers.guard import damaged
from precedent.records.errors import RefusedError

_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
"""By (implicit VR, little endian), for a file that does not name its own."""


def locate(header: FileDataset, file: File, stream: BinaryIO, size: int) -> Pixels:
    """From a stream that the header has just been read from."""
    implicit, little = cast(tuple[bool, bool], header.original_encoding)
    syntax = header.file_meta.get("TransferSyntaxUID") or _SYNTAXES[implicit, little]
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        stream = cast(BinaryIO, header.buffer)
        size = len(header.buffer.getvalue())  # type: ignore[union-attr]
    # Deferring the value steps over it, and fails on compressed data whose end is missing.
    element = cast(RawDataElement | None, next(data_element_generator(stream, implicit, little, defer_size=0), None))
    if element is None:
        raise RefusedError("it has no pixels: it is a header alone, or is cut short; export it again with its images")
    pixels = Pixels(
        file=file,
        offset=element.value_tell,
        syntax=str(syntax),
        frames=int(header.get("NumberOfFrames") or 1),
        rows=int(header.Rows),
        columns=int(header.Columns),
        bits_allocated=int(header.BitsAllocated),
        bits_stored=int(header.BitsStored),
        signed=bool(header.PixelRepresentation),
        photometric=str(header.get("PhotometricInterpretation") or "MONOCHROME2"),
        samples=int(header.get("SamplesPerPixel") or 1),
        planar=int(header.get("PlanarConfiguration") or 0),
        padding=_padding(header),
    )
    count = pixels.frames * pixels.rows * pixels.columns
    limits.check_voxels(count)
    present = min(element.length, size - pixels.offset)
    if count <= 0 or (not syntax.is_compressed and present < pixels.frames * _frame_bytes(pixels)):
        raise damaged("DICOM file")
    return pixels


def _padding(header: Dataset) -> tuple[int, int] | None:
    ends = [header.get(keyword) for keyword in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    # Some scanners write a signed value as unsigned: 63536 for -2000.
    stored = np.array([end for end in ends if isinstance(end, int)], int)
    stored = stored.astype(np.int16 if header.PixelRepresentation else np.uint16)
    return (int(stored.min()), int(stored.max())) if stored.size else None


def seekable(pixels: Pixels, stream: BinaryIO) -> BinaryIO:
    """The stream in which `pixels.offset` counts, made cheap to seek in."""
    if pixels.syntax == uid.DeflatedExplicitVRLittleEndian:
        return cast(BinaryIO, dcmread(stream, stop_before_pixels=True, force=True).buffer)
    return BytesIO(stream.read()) if pixels.file.within else stream


def read(pixels: Pixels, indices: Sequence[int], stream: BinaryIO) -> NDArray[Any]:
    """Some consecutive frames, by (frame, row, column, sample). Colour comes as RGB."""
    syntax = uid.UID(pixels.syntax)
    if syntax.is_compressed:
        from precedent.indexer.readers.dicom.codecs import decompress

        stream.seek(pixels.offset)
        return decompress([get_frame(stream, index, number_of_frames=pixels.frames) for index in indices], pixels)
    stream.seek(pixels.offset + indices[0] * _frame_bytes(pixels))
    options: dict[str, Any] = {
        "rows": pixels.rows,
        "columns": pixels.columns,
        "bits_allocated": pixels.bits_allocated,
        "bits_stored": pixels.bits_stored,
        "pixel_representation": int(pixels.signed),
        "number_of_frames": len(indices),
        "samples_per_pixel": pixels.samples,
        "planar_configuration": pixels.planar,
        "photometric_interpretation": pixels.photometric,
        "pixel_keyword": "PixelData",
    }
    values, _ = get_decoder(syntax).as_array(stream.read(len(indices) * _frame_bytes(pixels)), **options)
    return values.reshape(len(indices), pixels.rows, pixels.columns, -1)


def _frame_bytes(pixels: Pixels) -> int:
    samples = 2 if pixels.photometric == "YBR_FULL_422" else pixels.samples  # Two pixels share their colour.
    return pixels.rows * pixels.columns * samples * pixels.bits_allocated // 8
