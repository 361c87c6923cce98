"""X-ray angiograms. Each file is one injection seen from one side, and so a case, whatever else its series holds."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np
from pydicom import Dataset, FileDataset, uid

from precedent.indexer.readers import limits
from precedent.indexer.readers.dicom import c_arm, patient, stored
from precedent.indexer.readers.dicom.instance import Pixels
from precedent.indexer.readers.dicom.patient import text
from precedent.indexer.readers.files import File, Opener
from precedent.indexer.readers.grey import to_grey
from precedent.indexer.readers.guard import parsing
from precedent.indexer.readers.items import Item, Rejected, digest
from precedent.records.errors import RefusedError, SkippedError
from precedent.records.scan import Angiogram

_CLASSES = (uid.XRayAngiographicImageStorage, uid.EnhancedXAImageStorage)
_ELSEWHERE = (
    "HEAD",
    "BRAIN",
    "SKULL",
    "NECK",
    "CAROTID",
    "ABDOMEN",
    "PELVIS",
    "KIDNEY",
    "LIVER",
    "ARM",
    "LEG",
    "EXTREMITY",
)
_FRAMES_AT_ONCE = 32


def is_one(header: Dataset) -> bool:
    return header.get("SOPClassUID") in _CLASSES or text(header, "Modality") == "XA"


def item(header: FileDataset, file: File, stream: BinaryIO, size: int) -> Item | Rejected:
    series, facts = text(header, "SeriesInstanceUID"), patient.facts(header)
    try:
        with parsing("DICOM file"):
            _check(header)
            pixels = stored.locate(header, file, stream, size)
            limits.check_frame(pixels.rows, pixels.columns)
            beam = _flattened(header)
            spacing, doubt = c_arm.mm_per_pixel(beam)
            known = {"mm_per_pixel": spacing, "angles": c_arm.angles(beam), "flags": (doubt,) if doubt else ()}
    except (RefusedError, SkippedError) as error:
        return Rejected.because(
            error, str(file), series_uid=series, study_uid=facts.study_uid, identity=patient.identity(header)
        )
    return Item(
        source=str(file),
        key=f"{series}/{text(header, 'SOPInstanceUID')}",
        version=digest(pixels.frames, pixels.rows, pixels.columns, known),
        series_uid=series,
        identity=patient.identity(header),
        facts=facts,
        load=partial(_read, pixels, is_declared=header.get("SOPClassUID") in _CLASSES, **known),
    )


def _check(header: Dataset) -> None:
    if "Rows" not in header or header.get("SOPClassUID") == uid.XRay3DAngiographicImageStorage:
        raise SkippedError("it is a report or a reconstruction, not an angiographic run")
    if (part := text(header, "BodyPartExamined").upper()) in _ELSEWHERE:
        raise SkippedError(f"it is an angiogram of the {part.lower()}, and only coronary ones are read")
    if text(header, "PhotometricInterpretation") == "PALETTE COLOR":
        raise SkippedError("it is a picture in colour, not an X-ray")


def _flattened(header: Dataset) -> Dataset:
    """With an enhanced file's attributes, as of its first frame, laid out as a classic file has them."""
    flat = Dataset(dict(header))
    for keyword in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for group in (header.get(keyword) or [])[:1]:
            for macro in group:
                for own in macro.value if macro.VR == "SQ" else ():
                    flat.update(own)
    return flat


def _read(pixels: Pixels, **known: Any) -> Angiogram:
    with parsing("pixel data"), Opener() as opener, opener.open(pixels.file) as opened:
        stream, indices = stored.seekable(pixels, opened), range(pixels.frames)
        parts = [indices[start : start + _FRAMES_AT_ONCE] for start in indices[::_FRAMES_AT_ONCE]]
        frames = np.concatenate([to_grey(stored.read(pixels, part, stream)) for part in parts])
    return Angiogram(frames=np.invert(frames, out=frames) if pixels.photometric == "MONOCHROME1" else frames, **known)
