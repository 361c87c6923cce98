"""Finding out what a PACS holds, without moving a pixel and without trusting it to tell everything at once."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Self

from pydicom import Dataset

from precedent.indexer.pacs.client import STORAGE_CLASSES, Level, Matches
from precedent.indexer.readers.dicom import patient
from precedent.indexer.readers.dicom.patient import text
from precedent.indexer.sheets.numbers import Listed
from precedent.records.errors import PacsError, RefusedError
from precedent.records.patient import Facts, Identity

Find = Callable[[Level, Mapping[str, str], tuple[str, ...]], Matches]

_OF_A_STUDY = (
    *("StudyInstanceUID", "StudyDate", "StudyDescription", "AccessionNumber", "ModalitiesInStudy"),
    *("PatientID", "IssuerOfPatientID", "PatientBirthDate", "PatientAge"),
)
"""The patient's name is never asked for."""
_OF_A_SERIES = (
    "SeriesInstanceUID",
    "Modality",
    "BodyPartExamined",
    "SeriesDescription",
    "NumberOfSeriesRelatedInstances",
)
_SECOND = timedelta(seconds=1)
_LEAST_CAP = 2
_AT_ONE_MOMENT = 25
"""So many studies in one second are more likely a cap, over times left at midnight, than all there is."""


@dataclass(frozen=True)
class Study:
    uid: str
    identity: Identity
    facts: Facts
    description: str
    modalities: str

    @classmethod
    def of(cls, match: Dataset) -> Self:
        with warnings.catch_warnings(action="ignore"):
            uid, description, modalities = (
                text(match, each) for each in ("StudyInstanceUID", "StudyDescription", "ModalitiesInStudy")
            )
            return cls(uid, patient.identity(match), patient.facts(match), description, modalities)


@dataclass(frozen=True)
class Series:
    uid: str
    modality: str
    body_part: str
    description: str
    images: int | None


@dataclass(frozen=True)
class _Window:
    """Whole days, or a part of one. Both ends are in it."""

    start: datetime
    end: datetime
    modality: str

    @property
    def matching(self) -> dict[str, str]:
        """Times are given only within one day: over several, servers apply them to each."""
        start, end = self.start, self.end
        days = {"StudyDate": "-".join(dict.fromkeys(f"{each:%Y%m%d}" for each in (start, end)))}
        days["ModalitiesInStudy"] = self.modality
        return days | ({"StudyTime": f"{start:%H%M%S}-{end:%H%M%S}.999999"} if self._length < timedelta(1) else {})

    def halves(self) -> list["_Window"]:
        days, seconds = self._length.days, int(self._length.total_seconds())
        middle = self.start + (timedelta(days // 2) if days > 1 else seconds // 2 * _SECOND)
        return [replace(self, end=middle - _SECOND), replace(self, start=middle)] if seconds > 1 else []

    @property
    def _length(self) -> timedelta:
        return self.end - self.start + _SECOND


class Survey:
    """A PACS may cut its answers short and say nothing, at a size that it does not tell.

    But an answer smaller than another that it has given was not cut. Any other is asked again in two halves.
    """

    def __init__(self, find: Find) -> None:
        self._find, self._largest = find, 0  # Learned afresh by each pull, as the cap may be lowered.
        self.cut_days: list[date] = []
        """Those that could not be listed whole, however they were divided."""

    def studies(self, first: date, last: date, modalities: Sequence[str]) -> list[Study]:
        found: dict[str, Study] = {}
        for modality in modalities:  # One at a time, as not every server matches a list.
            window = _Window(datetime.combine(first, time.min), datetime.combine(last, time(23, 59, 59)), modality)
            answer, is_cut = self._studies(window.matching)
            found |= self._whole(window, answer, is_cut=is_cut)
        # A study with no date matches every window, and a careless server ignores the window.
        return [each for each in found.values() if first <= (each.facts.study_date or first) <= last]

    def study(self, uid: str) -> Study | None:
        return self._studies({"StudyInstanceUID": uid})[0].get(uid)

    def listed(self, wanted: Listed) -> list[Study]:
        """By its number as written, or else with the leading zeros that a spreadsheet may have dropped."""
        keyword, bare = {"mrn": "PatientID", "accession": "AccessionNumber"}[wanted.kind], wanted.number.lstrip("0")

        def own(study: Study) -> str:
            return study.identity.patient_id if wanted.kind == "mrn" else study.identity.accession

        for pattern in (wanted.number, *[f"0*{bare}"] * wanted.number.isdigit()):
            matches, is_cut = self._studies({keyword: pattern})
            found = [each for each in matches.values() if own(each).lstrip("0").casefold() == bare.casefold()]
            if is_cut or len({(each.identity.issuer, each.identity.patient_id) for each in found}) > 1:
                raise RefusedError("the PACS has more than one patient under that number")
            if found:
                return found
        raise RefusedError("the PACS has nothing under that number")

    def series(self, study_uid: str) -> Iterator[Series]:
        matches = self._find("SERIES", {"StudyInstanceUID": study_uid}, _OF_A_SERIES)
        if matches.is_cut:
            raise PacsError("it would not list all the study's series")
        for match in matches.found:
            with warnings.catch_warnings(action="ignore"):
                uid, modality, body_part, description, count = (text(match, each) for each in _OF_A_SERIES)
            yield Series(uid, modality, body_part, description, int(count) if count.isdigit() else None)

    def images(self, study_uid: str, series_uid: str) -> tuple[set[str], int]:
        """Those that are read, and how many others there are. The list may be cut, so it is the least to expect."""
        matching = {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid}
        found = self._find("IMAGE", matching, ("SOPInstanceUID", "SOPClassUID")).found
        classes = {text(each, "SOPInstanceUID"): text(each, "SOPClassUID") for each in found}
        wanted = {uid for uid, sort in classes.items() if not sort or sort in STORAGE_CLASSES}
        return wanted, len(classes) - len(wanted)

    def _whole(self, window: _Window, found: dict[str, Study], *, is_cut: bool) -> dict[str, Study]:
        """All the studies in a window, given the PACS's answer for it."""
        if not is_cut and len(found) < max(self._largest, _LEAST_CAP):
            return found
        halves = [(half, *self._studies(half.matching)) for half in window.halves()]
        # Studies with no time are in every half, as all are if the server ignores times.
        if all(own.keys() == found.keys() for _, own, _ in halves):
            if is_cut or len(found) >= _AT_ONE_MOMENT:
                self.cut_days.append(window.start.date())
            return found
        for half, own, is_own_cut in halves:
            found = found | self._whole(half, own, is_cut=is_own_cut)
        return found

    def _studies(self, matching: Mapping[str, str]) -> tuple[dict[str, Study], bool]:
        matches = self._find("STUDY", matching, _OF_A_STUDY)
        found = {study.uid: study for study in map(Study.of, matches.found) if study.uid}
        self._largest = max(self._largest, len(found))
        return found, matches.is_cut
