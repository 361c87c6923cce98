"""The contract between a kind of case and the rest of Precedent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from precedent.records.arrays import Floats
from precedent.records.case import Case, Column
from precedent.records.errors import SkippedError, UsageError
from precedent.records.findings import Anatomy, Calibrated, Correction, Findings, Norm
from precedent.records.lumen import Lesion, Pixel, Trace
from precedent.records.model import Facet, Parameters
from precedent.records.patient import Facts
from precedent.records.scan import Scan


class OtherKindError(SkippedError):
    """The scan does not show what this kind measures."""


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    unit: str
    decimals: int
    headline: str | None = None
    """A short title, for the few measurements that a list of cases shows."""
    part: str | None = None
    """For a measurement that is made in each of several parts, such as vertebrae: which."""
    error: str | None = None
    """For an estimate from a calibration: the measurement that holds its standard error."""
    circumstance: bool = False
    """It tells of the scan, such as its tube voltage, and not of the patient."""

    def figure(self, measurements: Mapping[str, float]) -> str:
        """A case's value, and an estimate's error."""
        return " ± ".join(f"{measurements[name]:z.{self.decimals}f}" for name in (self.name, self.error) if name)

    def text(self, measurements: Mapping[str, float]) -> str:
        return self.figure(measurements) + self._suffix

    def show(self, value: float) -> str:
        return f"{value:z.{self.decimals}f}{self._suffix}"

    @property
    def _suffix(self) -> str:
        return f" {self.unit}" if self.unit.isalpha() or len(self.unit) > 1 else self.unit


class Learner(Protocol):
    """A facet that is fitted to an archive's cases, without their labels."""

    @property
    def name(self) -> str: ...

    def prepare(self, anatomy: Anatomy) -> Floats:
        """The little of a case that the facet is made from, as (views, ...)."""

    def fit(self, prepared: Floats) -> Parameters:
        """From many cases' prepared arrays."""

    def transform(self, parameters: Parameters, prepared: Floats) -> Floats:
        """(cases, views, width), scaled as the fixed facets are. No case's values depend on another's."""


class Calibrator(Protocol):
    """Estimates what another instrument would read, from a line fitted to a site's own pairs."""

    instrument: str

    def columns(self, columns: Sequence[Column]) -> list[str]:
        """Those whose headers say that they hold the instrument's readings."""

    def fit(self, cases: Sequence[Case], column: str) -> Calibrated: ...

    def estimated(self, case: Case, line: Mapping[str, float] | None) -> Case:
        """With this line's estimates in place of any earlier ones, or a flag that says why it gives none."""


class Tracer(Protocol):
    """Reads a stored tree of vessels. Points are (x, y) in the pixels of the scan."""

    def lesions(self, anatomy: Anatomy) -> list[Lesion]:
        """The tightest first."""

    def trace(self, anatomy: Anatomy, start: Pixel, end: Pixel) -> Trace: ...

    def draw(self, anatomy: Anatomy, trace: Trace) -> bytes:
        """A PNG of the trace on its frame, beside its profile."""


class Kind(ABC):
    """Importing a kind costs nothing: its methods import what they need."""

    name: str
    scans: tuple[type[Scan], ...]
    """What it can be found in."""
    analysis_version: int
    """Raised when findings change, so that the next ingest of a scan measures it again."""
    descriptor_version: int
    """Raised when vectors change, so that stored cases are embedded again from their anatomy."""
    measures: tuple[Measure, ...]
    traits: Mapping[str, tuple[str, ...]]
    trait_titles: Mapping[str, str]
    """For those whose names would tell a clinician little."""
    facets: tuple[Facet, ...]
    """Those that need no training."""
    facet_titles: Mapping[str, str]
    """Each facet of its own, in a clinician's words."""
    learners: tuple[Learner, ...] = ()
    comparisons: tuple[Learner, ...] = ()
    """Published descriptors that evaluation reports beside the facets."""
    label: str
    """The column to train on, if the user names none."""
    likeness: str
    """The fixed facet that is plain resemblance. Training must keep each class in about its order."""
    trained_weights: Mapping[str, float]
    """Every facet's weight once there is a learned one, named `LEARNED`."""

    calibrator: Calibrator | None = None
    tracer: Tracer | None = None
    remedy: str = "ingest a better scan"
    """For a wrong result, if the kind has no parts to correct."""

    @abstractmethod
    def analyse(self, scan: Any) -> Findings:
        """Of one of its `scans`. Raises OtherKindError if that shows something else, or else RefusedError."""

    def correct(self, anatomy: Anatomy, correction: Correction) -> Findings:
        """A stored case's findings as a user has corrected them. The corrections are kept in the anatomy."""
        raise UsageError(f"a {self.name} case has no parts to correct; {self.remedy}")

    def keep_corrections(self, old: Anatomy, new: Findings) -> Findings:
        """The findings from a new copy of a scan, with what users corrected in the old."""
        return new

    @abstractmethod
    def embed(self, anatomy: Anatomy) -> Mapping[str, Floats]:
        """Each facet as (views, width), scaled so that two cases picked at random lie about 1 apart."""

    @abstractmethod
    def compare(self, one: Anatomy, other: Anatomy) -> Mapping[str, object]:
        """What the kind's web page needs to show two cases together, beyond their renderings, as JSON would hold it."""

    def norms(self, measurements: Mapping[str, float], facts: Facts) -> Mapping[str, Norm]:
        """Reference values for those measurements that have one at the patient's age."""
        return {}


def of_the_whole(kind: Kind) -> list[Measure]:
    """The measurements by which two cases are set side by side: not those of one part, nor estimates."""
    return [each for each in kind.measures if not (each.part or each.error or each.circumstance)]


def headlines(kind: Kind, measurements: Mapping[str, float]) -> dict[str, str]:
    """The few measurements that stand for a case, in words, by name."""
    shown = [each for each in kind.measures if each.headline and each.name in measurements]
    return {each.name: f"{each.headline} {each.text(measurements)}" for each in shown}
