"""Studies as a hospital holds them, with patients whose names, numbers and birth dates can be searched for."""

import io
from copy import deepcopy
from datetime import date, timedelta

import pydicom
from pydicom import uid

from precedent.demo import CLINICS
from precedent.store import cases, models, vectors

TODAY = date.today()
SECRETS = ("Quixley", "Zebedee", "77889900", "ACC55443", "19470629", "1947-06-29")


def write_studies(folder):
    """A head, a spine and an angiogram, of three patients, scanned in the last three days."""
    for number, kind in enumerate(CLINICS):
        for file in CLINICS[kind](1)[0].write(folder).iterdir():
            image = pydicom.dcmread(file)
            image.update(_header(number, TODAY - timedelta(number), "093000"))
            image.BodyPartExamined = {"skull": "HEAD", "spine": "ABDOMEN", "vessel": "HEART"}[kind]
            image.StudyDescription = f"Routine {image.BodyPartExamined.lower()}"
            image.save_as(file)
    return folder


def images(folder):
    return [pydicom.dcmread(file) for file in sorted(folder.rglob("*.dcm"))]


def another(study, number, day, time="093000", **tags):
    """The same images as a study of patient `number`."""
    copies = deepcopy(study)
    study_uid, series_uid = uid.generate_uid(), uid.generate_uid()
    for image in copies:
        uids = {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid, "SOPInstanceUID": uid.generate_uid()}
        image.update(_header(number, day, time) | uids | tags)
        image.file_meta.MediaStorageSOPInstanceUID = image.SOPInstanceUID
    return copies


def encoded(image):
    image.save_as(content := io.BytesIO())
    return content.getvalue()


def contents(archive):
    """All that is stored of each case. Archives that share a key can be compared by it."""
    with archive.catalog.reading() as tx:
        return {
            case.id: (
                case.to_json(),
                cases.renderings(tx, case.id),
                {name: each.tobytes() for name, each in cases.anatomy(tx, case.id).items()},
                vectors.views(tx, models.required(tx, case.kind), case.id).tobytes(),
            )
            for case in cases.matching(tx, [])
        }


def every_byte(*folders):
    return b"".join(file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())


def leaked(content, secrets=SECRETS):
    lowered = content.lower()
    return [each for each in secrets if each.lower().encode() in lowered]


def _header(number, day, time):
    return {
        "PatientName": "Quixley^Zebedee",
        "PatientID": f"0077889900{number}",
        "PatientBirthDate": "19470629",
        "AccessionNumber": f"ACC55443{number}",
        "StudyDate": f"{day:%Y%m%d}",
        "StudyTime": time,
    }
