"""Write a volume as a classic CT series, or a run as an XA file, so that a phantom enters as a patient does."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, XRayAngiographicImageStorage, generate_uid

from precedent.indexer.readers.dicom.instance import GENERATED_BY
from precedent.records.patient import DAYS_PER_MONTH, INFANCY_MONTHS, MONTHS_PER_UNIT, Facts, Identity, age_on
from precedent.records.scan import Angiogram, Volume

_DETECTOR_MM, _PATIENT_MM = 1050, 750
"""From the X-ray source."""


def write_series(volume: Volume, folder: Path, *, identity: Identity, facts: Facts) -> list[Path]:
    """Write one file per slice. The same identity and study always give the same UIDs."""
    image = _study(identity, facts)
    image.update(_series(volume, image.StudyInstanceUID))
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, hu in enumerate(volume.hu):
        image.SOPInstanceUID = _uid(image.SeriesInstanceUID, index)
        image.InstanceNumber = index + 1
        image.ImagePositionPatient = _decimals((volume.affine @ (index, 0, 0, 1))[:3])
        image.PixelData = hu.astype("<i2").tobytes()
        paths.append(folder / f"{index + 1:04}.dcm")
        image.save_as(paths[-1], enforce_file_format=True)
    return paths


def write_run(run: Angiogram, file: Path, *, identity: Identity, facts: Facts) -> Path:
    image = _study(identity, facts)
    image.set_pixel_data(run.frames.squeeze(), "MONOCHROME2", 8 * run.frames.itemsize)
    image.SOPClassUID, image.Modality = XRayAngiographicImageStorage, "XA"
    image.SeriesInstanceUID = _uid(image.StudyInstanceUID, "series")
    image.SOPInstanceUID = _uid(image.SeriesInstanceUID, file.name)
    image.SeriesNumber = image.InstanceNumber = 1
    image.ImageType = ["ORIGINAL", "PRIMARY", "SINGLE PLANE"]
    if run.angles:
        image.PositionerPrimaryAngle, image.PositionerSecondaryAngle = _decimals(run.angles)
    if run.mm_per_pixel:
        image.DistanceSourceToDetector, image.DistanceSourceToPatient = _DETECTOR_MM, _PATIENT_MM
        image.ImagerPixelSpacing = _decimals([run.mm_per_pixel * _DETECTOR_MM / _PATIENT_MM] * 2)
    file.parent.mkdir(parents=True, exist_ok=True)
    image.save_as(file, enforce_file_format=True)
    return file


def _study(identity: Identity, facts: Facts) -> Dataset:
    study = Dataset()
    study.file_meta = FileMetaDataset()
    study.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    study.SpecificCharacterSet = "ISO_IR 192"
    study.PatientName = ""
    study.PatientID = identity.patient_id
    study.IssuerOfPatientID = identity.issuer
    study.PatientSex = facts.sex
    study.PatientBirthDate = None
    study.AccessionNumber = identity.accession
    study.StudyInstanceUID = facts.study_uid or _uid(
        identity.issuer, identity.patient_id, identity.accession, facts.study_date
    )
    study.StudyDate = facts.study_date
    study.StudyTime = study.StudyID = study.ReferringPhysicianName = ""
    study.Manufacturer = GENERATED_BY if facts.generated else ""
    if facts.age_months is not None:
        study.PatientAge = _age_string(facts.age_months)
        if facts.study_date:
            study.PatientBirthDate = _birth_date(facts.age_months, facts.study_date)
    return study


def _series(volume: Volume, study_uid: str) -> Dataset:
    step, down, across = volume.affine[:3, :3].T / volume.spacing_mm[:, None]
    series = Dataset()
    series.SOPClassUID = CTImageStorage
    series.Modality = "CT"
    series.SeriesInstanceUID = _uid(study_uid, "series")
    series.FrameOfReferenceUID = _uid(study_uid, "frame of reference")
    series.SeriesNumber = series.AcquisitionNumber = 1
    series.PatientPosition = "HFS"
    series.PositionReferenceIndicator = None
    series.KVP = _decimals([volume.kvp]) if volume.kvp else None
    if volume.contrast_named:
        series.ContrastBolusAgent = "Iodinated contrast"
    series.ImageType = ["ORIGINAL", "PRIMARY", "AXIAL"]
    series.ImageOrientationPatient = _decimals([*across, *down])
    series.PixelSpacing = _decimals(volume.spacing_mm[1:])
    series.SliceThickness = _decimals([volume.spacing_mm[0] * abs(step @ np.cross(across, down))])
    series.Rows, series.Columns = volume.hu.shape[1:]
    series.SamplesPerPixel = 1
    series.PhotometricInterpretation = "MONOCHROME2"
    series.BitsAllocated = series.BitsStored = 16
    series.HighBit = 15
    series.PixelRepresentation = 1
    series.RescaleSlope, series.RescaleIntercept = 1, 0
    return series


def _birth_date(months: float, scanned: date) -> date:
    born = scanned - timedelta(round(months * DAYS_PER_MONTH))
    # Months of average length can fall a day or two short of as many by the calendar.
    while months >= INFANCY_MONTHS and (age_on(scanned, born=born) or months) < int(months):
        born -= timedelta(1)
    return born


def _age_string(months: float) -> str:
    """Days in infancy, then the finest unit whose count fits the three digits that DICOM allows."""
    counts = {unit: round(months / MONTHS_PER_UNIT[unit]) for unit in ("d" if months < INFANCY_MONTHS else "my")}
    return next(f"{count:03}{unit.upper()}" for unit, count in counts.items() if count < 1000)


def _decimals(values: Iterable[float]) -> list[str]:
    """Short enough for the 16 characters of a decimal string."""
    return [f"{value:.9g}" for value in values]


def _uid(*parts: object) -> str:
    return generate_uid(entropy_srcs=[repr(tuple(map(str, parts)))])
