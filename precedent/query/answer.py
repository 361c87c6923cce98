"""A question and its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from precedent.query.outcomes import Procedure
from precedent.records.case import Case
from precedent.records.errors import UsageError
from precedent.records.findings import Anatomy, Norm
from precedent.records.prediction import Prediction
from precedent.store import pictures

MOST_RESULTS = 1000
_MOST_DRAWN = 20


@dataclass(frozen=True, kw_only=True)
class Question:
    k: int = 10
    where: Sequence[str] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    like: Sequence[str] = ()
    unlike: Sequence[str] = ()
    include_same_patient: bool = False
    given: Sequence[str] = ()
    """Clinical values for the predictions, such as `hb=11`."""

    def __post_init__(self) -> None:
        for name in ("where", "like", "unlike", "given"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, [one])
        if not 1 <= self.k <= MOST_RESULTS:
            raise UsageError(f"k must be from 1 to {MOST_RESULTS}, not {self.k}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Example:
    """What is asked about: a stored case, or a scan that was analysed for the question and is not kept."""

    source: str
    case: Case
    patients: frozenset[str]
    """Every name that the catalog may have for its patient."""
    renderings: Mapping[str, bytes] = field(repr=False)
    anatomy: Anatomy | None = field(default=None, repr=False)
    """None for a stored case, which has its vectors."""


@dataclass(frozen=True, kw_only=True)
class Precedent:
    rank: int
    case: Case
    distance: float
    similarity: float | None
    """The share of the archive's pairs of patients that are less alike, from 0 to 1."""
    shares: Mapping[str, float]
    """Each facet's share of the squared distance."""
    why: Mapping[str, Sequence[str]]
    renderings: Mapping[str, Path]
    after_surgery: Sequence[Case]
    """The same patient's later scans."""

    def to_json(self) -> dict[str, object]:
        return {
            "rank": self.rank,
            **self.case.to_json(),
            "distance": self.distance,
            "similarity": self.similarity,
            "shares": self.shares,
            "why": [f"{title}: {', '.join(parts)}" for title, parts in self.why.items()],
            "after_surgery": [case.to_json() for case in self.after_surgery],
            "renderings": [str(file) for file in self.renderings.values()],
        }


@dataclass(frozen=True, kw_only=True)
class Answer:
    example: Example
    norms: Mapping[str, Norm]
    weights: Mapping[str, float]
    close_precedent: bool | None
    """None if the archive is too small to tell."""
    label: str | None
    """The column of classes that the model goes by."""
    predicted: Mapping[str, Prediction]
    results: Sequence[Precedent]
    outcomes: Mapping[str, Procedure]
    notes: Sequence[str]

    def draw(self, file: Path | str) -> Path:
        """Write a PNG of the example above its precedents."""
        from precedent.query.plate import Row, plate

        rows = [
            Row(
                "Example: no close precedent" if self.close_precedent is False else "Example",
                self.example.case,
                self.example.renderings,
            )
        ]
        for result in self.results[:_MOST_DRAWN]:
            title = f"{result.rank}." + ("" if result.similarity is None else f"  Similarity {result.similarity:.1%}")
            rows.append(Row(title, result.case, {role: file.read_bytes() for role, file in result.renderings.items()}))
        return pictures.write(plate(rows), Path(file))

    def to_json(self) -> dict[str, object]:
        return {
            "example": self.example.source,
            "status": "ok",
            "kind": self.example.case.kind,
            "measurements": self.example.case.measurements,
            "flags": self.example.case.flags,
            "weights": self.weights,
            "close_precedent": self.close_precedent,
            "predicted": {label: asdict(each) for label, each in self.predicted.items()},
            "results": [result.to_json() for result in self.results],
            "outcomes": {name: asdict(each) for name, each in self.outcomes.items()},
            "notes": self.notes,
        }
