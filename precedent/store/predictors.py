"""What has been learned to predict a column: its arrays in NumPy's format, and the rest as JSON."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from precedent.learning.prediction.fitted import Doubt, Fitted
from precedent.learning.prediction.gaps import Gaps
from precedent.learning.prediction.member import Member
from precedent.records.case import Column
from precedent.records.prediction import CLINICAL, Input, Recipe
from precedent.store.arrays import Packed, pack
from precedent.store.catalog import Transaction
from precedent.store.memo import remembered
from precedent.store.schema import cases, predictors

_CHECKED = 5000


@dataclass(frozen=True, kw_only=True)
class Predictor:
    kind: str
    recipe: Recipe
    inputs: Sequence[Input] = ()
    classes: Sequence[str] = ()
    """None for a number."""
    cutoff: tuple[str, float] | None = None
    bare_cutoff: float | None = None
    """The same for a scan with none of the labels."""
    day: str | None = None
    """None while it awaits training."""
    patients: int = 0
    generated: int = 0
    method: str | None = None
    """None if nothing beat guessing, or there was too little to learn from. Only the recipe is then of use."""
    skill: float | None = None
    bare_skill: float | None = None
    """For a scan with none of the labels. None if that does not beat guessing."""
    fingerprint: tuple[str, int] | None = None
    """The moment of training, and a checksum of the values that the cases of that time then had."""
    features: Mapping[str, float] = field(default_factory=dict)
    """The inputs that mattered most, with the skill that is lost without each."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def put(tx: Transaction, predictor: Predictor, fitted: Fitted | None) -> None:
    remove(tx, predictor.kind, predictor.recipe.column)
    parts = {"gaps": fitted.gaps, **{str(at): each for at, each in enumerate(fitted.members)}} if fitted else {}
    row = {
        "description": predictor.to_json() | {"features": list(predictor.features.items())},
        "doubt": asdict(fitted.doubt) if fitted else {},
        "npz": pack({f"{part}/{name}": array for part, own in parts.items() for name, array in vars(own).items()}),
    }
    tx.execute(predictors.insert().values(kind=predictor.kind, target=predictor.recipe.column, **row))


def remove(tx: Transaction, kind: str, column: str) -> bool:
    return bool(
        tx.execute(predictors.delete().where(predictors.c.kind == kind, predictors.c.target == column)).rowcount
    )


def checksum(tx: Transaction, predictor: Predictor, moment: str) -> int:
    """Of the target and the inputs that matter, in the cases that were there at a moment."""
    names = [
        predictor.recipe.column,
        *(each.name for each in predictor.inputs if each.sort == CLINICAL and each.name in predictor.features),
    ]
    values = sa.select(*(cases.c.clinical[name].as_string() for name in names), cases.c.excluded)
    then = (cases.c.kind == predictor.kind) & (cases.c.added <= datetime.fromisoformat(moment))
    first = tx.execute(values.where(then).order_by(cases.c.id).limit(_CHECKED))
    # The two databases spell a JSON value differently.
    return zlib.crc32(
        repr([[str(each).lower().replace("true", "1").replace("false", "0") for each in row] for row in first]).encode()
    )


def retire(tx: Transaction, columns: Sequence[Column]) -> None:
    """Forget those whose column has gone. One with an input that has gone, or is now an outcome, awaits training."""
    is_number = {each.name: each.type == "number" for each in columns if each.holds_classes or each.type == "number"}
    labels = {"age_months": True, "sex": False} | {
        each.name: is_number.get(each.name) for each in columns if each.role == "label"
    }
    for each in of(tx):
        if each.recipe.column not in is_number:
            remove(tx, each.kind, each.recipe.column)
        elif each.method and (
            (not is_number[each.recipe.column] and not each.classes)
            or any(labels.get(one.name) != bool(one.span) for one in each.inputs if one.sort == CLINICAL)
        ):
            using = each.recipe.using and [name for name in each.recipe.using if name in labels]
            put(tx, Predictor(kind=each.kind, recipe=replace(each.recipe, using=using)), None)


@remembered
def of(tx: Transaction, kind: str | None = None) -> list[Predictor]:
    query = sa.select(predictors.c.description).order_by(predictors.c.kind, predictors.c.target)
    return [_predictor(each) for each in tx.scalars(query.where(predictors.c.kind == kind) if kind else query)]


def fitted(tx: Transaction, predictor: Predictor) -> Fitted:
    this = (predictors.c.kind == predictor.kind) & (predictors.c.target == predictor.recipe.column)
    doubt, npz = tx.execute(sa.select(predictors.c.doubt, predictors.c.npz).where(this)).one()
    gaps, members = _parts(npz)
    return Fitted(gaps=gaps, members=members, doubt=Doubt(**doubt))


def _predictor(record: dict[str, Any]) -> Predictor:
    parts: dict[str, Any] = {
        "recipe": Recipe(**record["recipe"]),
        "inputs": [Input(**each) for each in record["inputs"]],
        "cutoff": record["cutoff"] and tuple(record["cutoff"]),
        "features": dict(record["features"]),
        "fingerprint": record["fingerprint"] and tuple(record["fingerprint"]),
    }
    return Predictor(**record | parts)


@lru_cache(16)
def _parts(npz: bytes) -> tuple[Gaps, list[Member]]:
    parts: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, array in Packed(npz).items():
        part, name = path.split("/")
        parts[part][name] = array
    return Gaps(**parts.pop("gaps")), [Member(**each) for each in parts.values()]
