"""A stored case, and the clinical columns that sheets add to it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from precedent.records.patient import Facts

Value = bool | int | float | str
"""One cell of a sheet. A date is its ISO text; a missing value is absent, never `None`."""

ColumnRole = Literal["label", "outcome"]
ColumnType = Literal["number", "boolean", "date", "category", "text"]


@dataclass(frozen=True)
class Column:
    name: str
    role: ColumnRole
    type: ColumnType
    levels: tuple[str, ...] = ()
    """A category's values, each in the one spelling that is stored."""

    @property
    def holds_classes(self) -> bool:
        return self.type in ("category", "boolean")


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    kind: str
    patient: str
    name: str | None
    """The file's name, for a scan that came without a DICOM header."""
    facts: Facts
    measurements: Mapping[str, float]
    traits: Mapping[str, str]
    flags: tuple[str, ...]
    labels: Mapping[str, Value]
    outcomes: Mapping[str, Value]
    stage: str = "unknown"
    """Whether the scan is from `before` or `after` the patient's surgery, if both dates are known."""
    subclass: str | None = None
    excluded: bool = False
    """An editor has said that it must not be offered as a precedent, nor learned from."""

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def clinical(self) -> Mapping[str, Value]:
        return {**self.labels, **self.outcomes}

    def to_json(self) -> dict[str, object]:
        facts = asdict(self.facts) | {"study_date": self.facts.study_date and self.facts.study_date.isoformat()}
        return {
            "case": self.id,
            "name": self.name,
            "patient": self.patient,
            "kind": self.kind,
            **facts,
            "stage": self.stage,
            "subclass": self.subclass,
            "excluded": self.excluded,
            "labels": self.labels,
            "outcomes": self.outcomes,
            "measurements": self.measurements,
            "traits": self.traits,
            "flags": self.flags,
        }


_UNIT = re.compile(r"(.+?)(?:_in)?_(g_cm2|ml|mm|cm|kg|g|min|minutes|hours|days|weeks|months|years)")
_WEIGHED = re.compile("weight|wt|bw|mass|bmc|mineral|loss|dose")


def word(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:.10g}"


def spoken(name: str, value: Value) -> str:
    """A label or an outcome as it is shown to people: `blood loss: 220 ml`."""
    title, unit = (name.replace("_", " "), "") if isinstance(value, bool | str) else title_and_unit(name)
    return f"{title}: {quantity(value, unit)}"


def quantity(value: Value, unit: str) -> str:
    return f"{word(value)} {unit.removesuffix('s') if value == 1 else unit}".rstrip()


def title_and_unit(name: str) -> tuple[str, str]:
    found = _UNIT.fullmatch(name)
    if found and found[2] == "g" and not _WEIGHED.search(name):  # It is as often a grade.
        found = None
    return (found[1] if found else name).replace("_", " "), found[2].replace("g_cm2", "g/cm²") if found else ""


def stem(name: str) -> str:
    """A file's name as people type it: in any letter case, with or without its ending."""
    typed = unicodedata.normalize("NFC", name).casefold()
    return re.sub(r"\.(nii\.gz|nii|nrrd|nhdr|mha|mhd|ply|stl|obj|png|jpe?g)$", "", typed)
