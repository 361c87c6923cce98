"""What an X-ray header says of the beam: its direction, and the size of a pixel at the heart."""

import math

from pydicom import Dataset

from precedent.records.errors import RefusedError

_MAGNIFICATIONS = (1.05, 3.0)  # Makers write 0 or 1 where they do not know.
_FIELDS_MM = (60, 450)
"""The width that a picture of a heart can span."""
_SAME = 0.02
_RESIZED = 1.45  # A field's stated size may be its diagonal. Beyond this, the picture was resized and its header not.


def angles(header: Dataset) -> tuple[float, float] | None:
    primary, secondary = (_number(header, f"Positioner{which}Angle") for which in ("Primary", "Secondary"))
    # In a rotational run they are only those of the first frame.
    is_known = abs(primary) <= 180 and abs(secondary) <= 90 and header.get("PositionerMotion") != "DYNAMIC"
    return (primary, secondary) if is_known else None


def mm_per_pixel(header: Dataset) -> tuple[float | None, str | None]:
    """Or why there is none. The rules are those of DICOM PS3.3, section 10.7.1."""
    stated, detector = (_spacing(header, keyword) for keyword in ("PixelSpacing", "ImagerPixelSpacing"))
    _spacing(header, "PixelAspectRatio")
    is_corrected = header.get("PixelSpacingCalibrationType") or abs(stated / detector - 1) > _SAME
    spacing = _spacing(header, "ObjectPixelSpacingInCenterOfBeam")
    if math.isnan(spacing):
        spacing = stated if is_corrected else detector / _magnification(header)
    if math.isnan(spacing):
        is_magnified = stated > 0 or detector > 0
        return None, "its pixel size is not corrected for magnification" if is_magnified else None
    side = max(header.Rows, header.Columns)
    is_resized = abs(math.log(side * detector / _largest(header, "FieldOfViewDimensions"))) > math.log(_RESIZED)
    if is_resized or not _FIELDS_MM[0] < side * spacing < _FIELDS_MM[1]:
        return None, "its pixel size does not fit its field of view"
    return spacing, None


def _magnification(header: Dataset) -> float:
    detector = _number(header, "DistanceSourceToDetector")
    guesses = [
        _number(header, "EstimatedRadiographicMagnificationFactor"),
        *(detector / (_number(header, f"DistanceSourceTo{place}") or math.nan) for place in ("Patient", "Isocenter")),
    ]
    return next((each for each in guesses if _MAGNIFICATIONS[0] <= each <= _MAGNIFICATIONS[1]), math.nan)


def _spacing(header: Dataset, keyword: str) -> float:
    """NaN if it is not stated, as are the other numbers here."""
    sides = _numbers(header, keyword)
    if not sides or min(sides) <= 0:
        return math.nan
    if max(sides) > (1 + _SAME) * min(sides):
        raise RefusedError("its pixels are not square, so widths would depend on direction; export the original run")
    return sides[0]


def _largest(header: Dataset, keyword: str) -> float:
    return max(_numbers(header, keyword), default=0) or math.nan


def _number(header: Dataset, keyword: str) -> float:
    return next(iter(_numbers(header, keyword)), math.nan)


def _numbers(header: Dataset, keyword: str) -> list[float]:
    if keyword not in header or header[keyword].is_empty:
        return []
    element = header[keyword]
    return [float(each) for each in (element.value if element.VM > 1 else [element.value])]
