"""A condition on cases, checked against the archive's fields and ready for the catalog."""

from dataclasses import dataclass
from typing import Literal

from precedent.records.case import ColumnType, Value

Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Place = Literal["fact", "measurements", "traits", "clinical", "stage", "subclass"]


@dataclass(frozen=True)
class Field:
    """Something that cases can be filtered by, and where a case keeps it."""

    name: str
    place: Place
    type: ColumnType
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Filter:
    """A case that has no value for the field passes no filter on it."""

    field: Field
    operator: Operator
    values: tuple[Value, ...]
    """Several values mean "any of" after `=`, and "none of" after `!=`."""


STAGE = Field("stage", "stage", "category", ("before", "after", "unknown"))
ID = Field("id", "fact", "text")
PATIENT = Field("patient", "fact", "text")
SUBCLASS = Field("subclass", "subclass", "category")
AGE = Field("age_months", "fact", "number")
KIND = Field("kind", "fact", "category")
NOT_AFTER_SURGERY = Filter(STAGE, "!=", ("after",))
NOT_EXCLUDED = Filter(Field("excluded", "fact", "boolean"), "=", (False,))

FACT_FIELDS = (
    STAGE,
    AGE,
    Field("sex", "fact", "category", ("F", "M")),
    Field("study_date", "fact", "date"),
    Field("generated", "fact", "boolean"),
    NOT_EXCLUDED.field,
    PATIENT,
    Field("name", "fact", "text"),
)


def matchable(kind: str) -> list[Filter]:
    """A kind's cases that can be precedents."""
    return [Filter(KIND, "=", (kind,)), NOT_AFTER_SURGERY, NOT_EXCLUDED]
