"""The archive as one signed-in user reads it. Nothing is handed over until the audit trail has it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from precedent.descriptors import kind_named
from precedent.descriptors.kind import of_the_whole
from precedent.indexer import edits, embedding, examples, tracing
from precedent.indexer.readers import Rejected
from precedent.query import atlas, gallery, lookup, overview, predictions, volumes
from precedent.query.answer import Answer, Example, Question
from precedent.query.cohort import Cohort
from precedent.records.case import Case, Column
from precedent.records.errors import NotFoundError, UsageError
from precedent.records.findings import Anatomy
from precedent.records.lumen import Pixel, Trace
from precedent.records.model import Model
from precedent.records.prediction import Input
from precedent.records.user import User
from precedent.store import cases, clinical, history, models, predictors
from precedent.store.catalog import Catalog
from precedent.team.office import Office

if TYPE_CHECKING:
    from precedent.descriptors.volume.scene import Scene


@dataclass(frozen=True, kw_only=True)
class Chart:
    detail: overview.Detail
    roles: Sequence[str]
    cohort: Mapping[str, Sequence[float]]
    """Each measurement's values in a sample of the archive."""
    history: Sequence[history.Edit]
    editable: Sequence[Column]
    usual: Collection[str]
    """The columns that cases of its kind have."""


@dataclass(frozen=True)
class Desk:
    """A `key` is a stored case's id, or the ticket of one of this user's uploads."""

    office: Office
    user: User
    address: str

    @property
    def catalog(self) -> Catalog:
        return self.office.archive.catalog

    def record(self, action: str, detail: str = "", seen: Iterable[Case] = ()) -> None:
        self.office.audit.record(self.user.name, self.address, action, detail, [case.id for case in seen])

    def gallery(self, where: Sequence[str], page: int) -> gallery.Gallery:
        with self.catalog.reading() as tx:
            found = gallery.gallery(tx, self.office.counts, where, page)
        self.record("browse", "; ".join([*_fields(where), f"page {page}"]), found.cases)
        return found

    def choices(self, where: Sequence[str]) -> dict[str, dict[str, int]]:
        with self.catalog.reading() as tx:
            return gallery.choices(tx, self.office.counts, where)[1]

    def columns(self) -> list[Column]:
        with self.catalog.reading() as tx:
            return clinical.columns(tx)

    def inputs(self, kind: str) -> list[Input]:
        with self.catalog.reading() as tx:
            return list(predictions.clinical_inputs(predictors.of(tx, kind)).values())

    def model(self, kind: str) -> Model:
        embedding.ensure_model(self.catalog, kind_named(kind))
        with self.catalog.reading() as tx:
            return models.required(tx, kind)

    def look_up(self, typed: str) -> list[Case]:
        """What was typed is not recorded."""
        pseudonyms = self.office.archive.pseudonyms
        with self.catalog.reading() as tx:
            found = lookup.looked_up(tx, pseudonyms, typed)
        self.record("look up", "", found)
        return found

    def chart(self, key: str) -> Chart:
        example = self.example(key)
        case, model = example.case, self.model(example.case.kind)
        with self.catalog.reading() as tx:
            cohort = Cohort.draw(tx, model)
            found = Chart(
                detail=overview.detail(tx, None, case, example.anatomy),
                roles=list(example.renderings),
                cohort={each.name: cohort.values(each.name) for each in of_the_whole(kind_named(case.kind))},
                history=history.of(tx, case.id),
                editable=edits.editable(tx, case.kind),
                usual=edits.usual(tx, case, cohort.cases),
            )
        self.record("view", _spoken(key), [case, *found.detail.same_patient])
        return found

    def roles(self, shown: Iterable[Case]) -> dict[str, list[str]]:
        with self.catalog.reading() as tx:
            return cases.roles(tx, [case.id for case in shown])

    def picture(self, key: str, role: str) -> bytes:
        if is_upload(key):
            png = self.example(key).renderings.get(role)
        else:
            with self.catalog.reading() as tx:
                png = cases.rendering(tx, key, role) if (key + role).isprintable() else None
            if png and not self.office.audit.has_just_shown(self.user.name, key):
                self.office.audit.record(self.user.name, self.address, "view picture", key, [key])
        if png is None:
            raise NotFoundError("there is no such picture")
        return png

    def upload(self, folder: Path) -> tuple[dict[str, Example], list[Rejected]]:
        """The scans that could be measured, by their tickets, and the others."""
        read = self.office.uploads.read(folder)
        held = {self.office.examples.put(self.user.name, each): each for each in read if isinstance(each, Example)}
        self.record("upload", f"{len(held)} of {len(read)} scans measured")
        return held, [each for each in read if isinstance(each, Rejected)]

    def example(self, key: str) -> Example:
        """Unrecorded: it is for a caller that goes on to search or compare."""
        if is_upload(key):
            return self.office.examples.get(self.user.name, key)
        with self.catalog.reading() as tx:
            case = lookup.case_with_id(tx, key)
        return examples.stored(self.catalog, key, case)

    def search(self, key: str, example: Example, question: Question) -> Answer:
        answer = self.office.archive.answer(example, question, files=False)
        found = [case for each in answer.results for case in (each.case, *each.after_surgery)]
        self.record("search", "; ".join([_spoken(key), *_fields(question.where)]), [example.case, *found])
        return answer

    def atlas(self, kind: str, key: str | None, question: Question) -> tuple[atlas.Atlas, Answer | None]:
        example = self.example(key) if key else None
        answer = self.office.archive.answer(example, question, files=False) if example else None
        kind = example.case.kind if example else kind
        self.model(kind)
        with self.catalog.reading() as tx:
            found = atlas.atlas(tx, kind, example, [each.case.id for each in answer.results] if answer else [])
        self.record("map", kind, [*found.cases, *([example.case] if example else [])])
        return found, answer

    def compare(self, one: str, other: str) -> tuple[list[Example], Mapping[str, object]]:
        pair = [self._with_anatomy(key) for key in (one, other)]
        (first, a), (second, b) = pair
        if first.case.kind != second.case.kind:
            raise UsageError(f"a {first.case.kind} case cannot be compared with a {second.case.kind} case")
        self.record("compare", f"{_spoken(one)} with {_spoken(other)}", [first.case, second.case])
        return [first, second], kind_named(first.case.kind).compare(a, b)

    def trace(self, key: str, start: Pixel, end: Pixel) -> Trace:
        example, anatomy = self._with_anatomy(key)
        self.record("trace", _spoken(key), [example.case])
        return tracing.trace(example.case.kind, anatomy, start, end, None)

    def scene(self, key: str) -> "Scene":
        """Turning it is one look, not many."""
        example, anatomy = self._with_anatomy(key)
        if not (is_upload(key) or self.office.audit.has_just_shown(self.user.name, key)):
            self.record("view picture", key, [example.case])
        return volumes.scene(anatomy)

    def status(self) -> overview.Status:
        """A refused file's name may be a patient's, so it is for those who can act on it."""
        status = self.office.archive.status()
        self.record("status")
        return (
            status
            if self.user.may("editor")
            else replace(status, latest_refusals=[replace(each, name=None) for each in status.latest_refusals])
        )

    def _with_anatomy(self, key: str) -> tuple[Example, Anatomy]:
        example = self.example(key)
        with self.catalog.reading() as tx:
            return example, example.anatomy or cases.anatomy(tx, key)


def is_upload(key: str) -> bool:
    return key.startswith("u-")


def _spoken(key: str) -> str:
    return "an upload" if is_upload(key) else key


def _fields(where: Sequence[str]) -> list[str]:
    """Of filters that have been read. Their values are not recorded, as one might be a record number."""
    return [f"by {re.split('[=!<>]', each)[0].strip()}" for each in where]
