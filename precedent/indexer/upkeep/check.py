"""Verifying an archive, and mending what can be mended without the scans."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from precedent.descriptors import kind_named
from precedent.indexer import embedding
from precedent.indexer.upkeep import erasure
from precedent.query.search import index_of
from precedent.records.case import Case
from precedent.records.errors import ArchiveError, DamagedError
from precedent.store import cases, models, pacs, people, pseudonyms, scratch, soundness, vectors
from precedent.store.catalog import Catalog


@dataclass(frozen=True)
class Finding:
    status: Literal["repaired", "repairable", "broken"]
    problem: str

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def check(catalog: Catalog, archive: Path, *, repair: bool) -> Iterator[Finding]:
    """Every row is decoded. Caches are not checked but made again."""
    done: Literal["repaired", "repairable"] = "repaired" if repair else "repairable"
    if damage := _damage(catalog):
        yield Finding("broken", damage)
        return
    try:
        key = pseudonyms.load(catalog, archive)
    except ArchiveError as error:
        key = None
        yield Finding("broken", str(error))
    if _mend_ledger(catalog, archive, repair=repair):
        yield Finding(done, f"{erasure.LEDGER} and the catalog did not agree on who is kept out")
    with catalog.reading() as tx:
        broken, kinds = cases.get(tx, sorted(soundness.broken_cases(tx))), list(cases.census(tx))
        is_unpurged = bool(erasure.unpurged(tx))
    for case in broken.values():
        yield Finding("broken", f"case {case.id} has lost its anatomy or a picture; ingest or pull its scan again")
        if repair:
            _ask_for_again(catalog, key, case)
    for kind in kinds:
        if count := _embed_missing(catalog, kind, set(broken), repair=repair):
            yield Finding(done, f"{count:,} {kind} cases had no sound vector, so could not be found")
    if is_unpurged:
        yield Finding(done, "an erasure was interrupted before the models and caches were rid of the patient")
    if repair:
        _renew(catalog, archive, kinds, is_unpurged=is_unpurged)


def _damage(catalog: Catalog) -> str | None:
    """What only a backup can mend."""
    if said := catalog.damage():
        return f"the catalog's file is damaged ({said[0].splitlines()[-1]}); restore a backup with --replace"
    try:
        with catalog.reading() as tx:
            soundness.read_rows(tx)
    except DamagedError as error:
        return str(error)
    return None


def _ask_for_again(catalog: Catalog, key: pseudonyms.Pseudonyms | None, case: Case) -> None:
    with catalog.writing() as tx:
        soundness.mark_for_analysis(tx, case.id)
        if key and case.facts.study_uid:
            pacs.forget_fetched(tx, key.study(case.facts.study_uid))


def _mend_ledger(catalog: Catalog, archive: Path, *, repair: bool) -> bool:
    with catalog.reading() as tx, suppress(DamagedError):
        if erasure.ledger(archive) == people.barred(tx):
            return False
    if repair:
        with catalog.writing() as tx:
            erasure.delete_barred(tx, archive)
    return True


def _embed_missing(catalog: Catalog, kind: str, broken: set[str], *, repair: bool) -> int:
    with catalog.reading() as tx:
        model = models.active(tx, kind)
        wanting = {*soundness.bad_vectors(tx, model), *vectors.unembedded(tx, model)} - broken if model else set()
        count = len(wanting) if model else cases.census(tx)[kind][0]
    if repair and count:
        embedding.ensure_model(catalog, kind_named(kind))
        for case in wanting:
            with catalog.writing() as tx:
                soundness.drop_vectors(tx, [case])
                embedding.take_in(tx, models.required(tx, kind), case, cases.anatomy(tx, case))
    return count


def _renew(catalog: Catalog, archive: Path, kinds: list[str], *, is_unpurged: bool) -> None:
    scratch.sweep(archive)
    if is_unpurged:
        erasure.purge(catalog, archive)
    with catalog.reading() as tx:
        for kind in kinds:
            index_of(tx, archive, kind).load(tx, rebuild=True)
