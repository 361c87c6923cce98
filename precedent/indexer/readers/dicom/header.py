"""Read one DICOM header, once, stopping where the pixels start."""

import math
from typing import BinaryIO

from pydicom import Dataset, dcmread, uid
from pydicom.filereader import read_dataset, read_preamble

from precedent.indexer.readers import deflate, limits
from precedent.indexer.readers.dicom import patient, protocol, runs, stored
from precedent.indexer.readers.dicom.instance import Frame, Instance, Pixels
from precedent.indexer.readers.dicom.patient import text
from precedent.indexer.readers.files import File
from precedent.indexer.readers.guard import parsing
from precedent.indexer.readers.items import Item, Rejected
from precedent.records.errors import RefusedError, SkippedError

_CT_CLASSES = (uid.CTImageStorage, uid.EnhancedCTImageStorage, uid.LegacyConvertedEnhancedCTImageStorage)
_NOT_HU = ("OD", "MGML", "Z_EFF", "ED", "EDW", "HU_MOD", "PCT")
"""The standard's Rescale Types, less HU, and US (unspecified), which some scanners write for HU."""
_MACROS = (
    "PlanePositionSequence",
    "PlaneOrientationSequence",
    "PixelMeasuresSequence",
    "PixelValueTransformationSequence",
    "FrameContentSequence",
    "CTImageFrameTypeSequence",
    "CTXRayDetailsSequence",
    "ContrastBolusUsageSequence",
)
_UNIT_TOLERANCE = 0.01
"""How far direction cosines, often written to three places, may be from orthonormal."""
_META_BYTES = 4096
"""Longer than any file meta information."""
_CAPTURE = "it is a dose report, a screen capture or another record with no CT slices"


def read_header(file: File, stream: BinaryIO, size: int) -> Instance | Item | Rejected | None:
    """`None` for a DICOMDIR, which only lists files that the walk meets anyway."""
    with parsing("DICOM file"):
        _check_inflated_size(stream)
        header = dcmread(stream, stop_before_pixels=True, force=True)
        if text(header.file_meta, "MediaStorageSOPClassUID") == uid.MediaStorageDirectoryStorage:
            return None
        series_uid = text(header, "SeriesInstanceUID")
        if not series_uid and "SOPInstanceUID" in header and header.SOPClassUID not in _CT_CLASSES:
            raise SkippedError(_CAPTURE)
        identity, facts = patient.identity(header), patient.facts(header)
    if not series_uid:
        raise RefusedError("it is damaged, cut short or not DICOM: it names no series; export it again")
    if runs.is_one(header):
        return runs.item(header, file, stream, size)
    frames: tuple[Frame, ...] = ()
    fault = None
    try:
        with parsing("DICOM file"):
            _check_ct(header)
            frames = _frames(header, stored.locate(header, file, stream, size))
    except (RefusedError, SkippedError) as error:
        # A fresh one, since the traceback would keep the header alive.
        fault = type(error)(str(error))
    return Instance(file=file, series_uid=series_uid, identity=identity, facts=facts, frames=frames, fault=fault)


def _check_inflated_size(stream: BinaryIO) -> None:
    """pydicom inflates a deflated file whole, however large it turns out to be."""
    if uid.DeflatedExplicitVRLittleEndian.encode() in stream.read(_META_BYTES):
        stream.seek(0)
        read_preamble(stream, force=True)
        meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
        if meta.TransferSyntaxUID.is_deflated:
            deflate.check(stream, deflate.RAW, limits.MAX_INFLATED_BYTES)
    stream.seek(0)


def _check_ct(header: Dataset) -> None:
    modality = text(header, "Modality")
    is_ct_class = header.get("SOPClassUID") in _CT_CLASSES
    if modality == "SR":
        raise SkippedError(_CAPTURE)
    if modality != "CT" and (modality or not is_ct_class):
        shown = modality if modality.isalpha() and modality.isupper() else "not stated"
        raise SkippedError(f"its modality is {shown}, and only CT and XA are read")
    if "LOCALIZER" in text(header, "ImageType"):
        raise SkippedError("it is a localizer, not a stack of slices")
    is_placed = header.get("ImagePositionPatient") or "PerFrameFunctionalGroupsSequence" in header
    is_capture = not is_placed and (not is_ct_class or "SECONDARY" in text(header, "ImageType"))
    if is_capture or not header.get("PhotometricInterpretation", "MONO").startswith("MONO"):
        raise SkippedError(_CAPTURE)


def _frames(header: Dataset, pixels: Pixels) -> tuple[Frame, ...]:
    if "PerFrameFunctionalGroupsSequence" not in header and pixels.frames == 1:
        return (_frame(header, header, pixels, 0),)
    groups = header.get("PerFrameFunctionalGroupsSequence") or []
    if len(groups) != pixels.frames:
        raise _unplaced()
    shared = header.get("SharedFunctionalGroupsSequence") or []
    flat = (_flatten(header, *shared, group) for group in groups)
    return tuple(
        _frame(header, own, pixels, index)
        for index, own in enumerate(flat)
        if "LOCALIZER" not in text(own, "FrameType")
    )


def _flatten(header: Dataset, *groups: Dataset) -> Dataset:
    """Lay an enhanced frame's attributes out as a classic file has them. Later groups win."""
    flat = header.group_dataset(0x0028)
    for group in groups:
        for macro in _MACROS:
            for item in group.get(macro) or []:
                flat.update(item)
    return flat


def _frame(header: Dataset, own: Dataset, pixels: Pixels, index: int) -> Frame:
    if text(own, "RescaleType") in _NOT_HU:
        raise SkippedError("it is a material or density map, not in Hounsfield units")
    x, y, z = _numbers(own, "ImagePositionPatient", 3)
    orientation = _numbers(own, "ImageOrientationPatient", 6)
    spacing = _numbers(own, "PixelSpacing", 2)
    a, b, c, d, e, f = orientation
    normal = (b * f - c * e, c * d - a * f, a * e - b * d)
    if min(spacing) <= 0 or abs(math.hypot(*normal) - 1) > _UNIT_TOLERANCE:
        raise _unplaced()
    return Frame(
        uid=text(header, "SOPInstanceUID"),
        pixels=pixels,
        index=index,
        origin=(x, y, z),
        orientation=orientation,
        spacing_mm=spacing,
        depth_mm=x * normal[0] + y * normal[1] + z * normal[2],
        slope=float(own.get("RescaleSlope") or 1),
        intercept=float(own.get("RescaleIntercept") or 0),
        acquisition=(
            _count(own, "TemporalPositionIndex") or _count(header, "TemporalPositionIdentifier"),
            _count(own, "FrameAcquisitionNumber") or _count(header, "AcquisitionNumber"),
            text(header, "ConvolutionKernel") + text(header, "ContrastBolusAgent"),
        ),
        time=text(own, "FrameAcquisitionDateTime") or text(header, "AcquisitionDate") + text(header, "AcquisitionTime"),
        number=_count(header, "InstanceNumber"),
        kvp=protocol.kvp(own, header),
        contrast_named=protocol.contrast_named(header, own),
    )


def _numbers(header: Dataset, keyword: str, count: int) -> tuple[float, ...]:
    values = tuple(float(value) for value in header.get(keyword) or ())
    if len(values) != count or not math.isfinite(sum(values)):
        raise _unplaced()
    return values


def _count(header: Dataset, keyword: str) -> int:
    value = header.get(keyword)
    return int(value) if isinstance(value, int) else 0


def _unplaced() -> RefusedError:
    return RefusedError("its slices have no valid position, orientation or spacing; export the original series")
