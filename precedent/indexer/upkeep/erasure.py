"""Taking patients out of the archive, and keeping them out."""

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from precedent.descriptors import kind_named
from precedent.indexer import embedding
from precedent.indexer.sheets.numbers import read_numbers
from precedent.query.lookup import patient_named
from precedent.records.case import Case
from precedent.records.errors import DamagedError, NotFoundError, RefusedError, UsageError
from precedent.records.filter import KIND, PATIENT, Filter
from precedent.records.user import LOCAL_USER
from precedent.store import (
    base_file,
    cases,
    clinical,
    durable,
    events,
    history,
    models,
    people,
    pictures,
    scratch,
    settings,
)
from precedent.store.catalog import Catalog, Transaction
from precedent.store.pseudonyms import Handle, Pseudonyms

LEDGER = "barred.json"
"""A copy of the catalog's bars, so that a restore knows of them even when the catalog is lost."""
SET_ASIDE = "former-"


@dataclass(frozen=True, kw_only=True)
class Erased:
    patients: int
    cases: Sequence[str]
    retrained: Sequence[str]
    """The kinds whose rankings were learned again without them."""

    def to_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class OptedOut:
    listed: int
    changed: int
    stored: Sequence[str]
    """Those of the patients who have cases, which are now excluded."""

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def cases_of(tx: Transaction, pseudonyms: Pseudonyms, named: Iterable[str]) -> list[Case]:
    try:
        patients = tuple(patient_named(tx, pseudonyms, each) for each in named)
    except NotFoundError as error:
        raise NotFoundError(f"{error}; `precedent pacs opt-out` keeps out one who has no case yet") from None
    return list(cases.matching(tx, [Filter(PATIENT, "=", patients)]))


def erase(catalog: Catalog, pseudonyms: Pseudonyms, archive: Path, named: Sequence[str]) -> Erased:
    with catalog.writing() as tx:
        theirs = cases_of(tx, pseudonyms, named)
        people.bar(tx, _bars(tx, pseudonyms, theirs))
        events.add(tx, LOCAL_USER, "", "erase", "", [case.id for case in theirs])
        gone = delete_barred(tx, archive)
    for file in set_aside(archive):
        file.unlink()
    return Erased(patients=len({case.patient for case in theirs}), cases=gone, retrained=purge(catalog, archive))


def opt_out(catalog: Catalog, pseudonyms: Pseudonyms, archive: Path, sheet: Path, *, undo: bool) -> OptedOut:
    numbers = {pseudonyms.number("mrn", each.number)[1] for each in read_numbers(sheet, ("mrn",))}
    with catalog.writing() as tx:
        if undo:
            changed = people.unbar(tx, people.OPTED_OUT, [each.value for each in numbers])
        else:
            changed = people.bar(tx, [Handle(people.OPTED_OUT, each.value) for each in numbers])
        delete_barred(tx, archive)
        return OptedOut(listed=len(numbers), changed=changed, stored=exclude_opted_out(tx))


def exclude_opted_out(tx: Transaction) -> list[str]:
    numbers = [Handle("mrn_bare", each.value) for each in people.barred(tx) if each.scheme == people.OPTED_OUT]
    theirs = cases.get(tx, [case for ids in cases.look_up(tx, numbers).values() for case in ids]).values()
    for case in (each for each in theirs if not each.excluded):
        clinical.put_excluded(tx, case.id, excluded=True)
        history.add(tx, LOCAL_USER, [history.Change(case.id, "excluded", "no", "yes: the patient has opted out")])
    return sorted({case.patient for case in theirs})


def delete_barred(tx: Transaction, archive: Path) -> list[str]:
    """Returns the cases' ids. Until `purge` has run to its end, the catalog remembers that it is owed."""
    reconcile(tx, archive)
    gone = people.delete_barred(tx)
    settings.put(tx, settings.UNPURGED, ",".join(sorted({*unpurged(tx), *gone.values()})))
    return sorted(gone)


def reconcile(tx: Transaction, archive: Path) -> None:
    """An erasure that either the catalog or the ledger knows of is then in both."""
    with suppress(DamagedError):
        people.bar(tx, [each for each in ledger(archive) if each.scheme != people.OPTED_OUT])
    rows = sorted([each.scheme, each.value] for each in people.barred(tx))
    durable.write(archive / LEDGER, json.dumps(rows).encode())


def ledger(archive: Path) -> set[Handle]:
    file = archive / LEDGER
    try:
        return {Handle(*each) for each in json.loads(file.read_bytes())} if file.exists() else set()
    except (OSError, TypeError, ValueError):
        raise DamagedError(f"{file} cannot be read; run `precedent check`, or put a copy of it there") from None


def set_aside(archive: Path) -> list[Path]:
    """The files of a catalog that a restore has taken the place of."""
    return sorted(archive.glob(f"{SET_ASIDE}*"))


def unpurged(tx: Transaction) -> list[str]:
    return list(filter(None, (settings.get(tx, settings.UNPURGED) or "").split(",")))


def purge(catalog: Catalog, archive: Path) -> list[str]:
    """Be rid of all that was made from deleted cases. Returns the kinds that were trained again."""
    with catalog.reading() as tx:
        kinds = unpurged(tx)
    discard_caches(archive, kinds)
    scratch.sweep(archive)  # A backup that was killed leaves a whole catalog there.
    retrained = [kind for kind in kinds if _relearn(catalog, archive, kind)]
    for kind in kinds:
        base_file.discard(archive, kind)  # A search that began before the erasure may have written one since.
    catalog.scrub()
    with catalog.writing() as tx:
        settings.put(tx, settings.UNPURGED, ",".join(each for each in unpurged(tx) if each not in kinds))
    return retrained


def discard_caches(archive: Path, kinds: Sequence[str]) -> None:
    for kind in kinds:
        base_file.discard(archive, kind)
    shutil.rmtree(archive / pictures.FOLDER, ignore_errors=True)


def _relearn(catalog: Catalog, archive: Path, name: str) -> bool:
    """What is learned from few cases can show one of them, as a small subclass's centre does."""
    from precedent.indexer.training.predicting import renew
    from precedent.indexer.training.train import train

    with catalog.writing() as tx:
        if not cases.count(tx, [Filter(KIND, "=", (name,))]):
            models.remove(tx, name)
        model = models.active(tx, name)
    if model is None or not (model.training or model.calibration):
        return bool(renew(catalog, name))
    try:
        train(catalog, archive, kind_named(name), model.label, None, lambda _: None)
    except (RefusedError, UsageError):
        embedding.switch_to(catalog, embedding.untrained(kind_named(name)), instead_of=model)
        renew(catalog, name)
    return True


def _bars(tx: Transaction, pseudonyms: Pseudonyms, theirs: Sequence[Case]) -> list[Handle]:
    numbers, scanned = (
        clinical.record_numbers(tx, [each.id for each in theirs]),
        {each.patient for each in theirs if not each.name},
    )
    bars = []
    for case in theirs:
        bars += [Handle(people.CASE, case.id)]
        bars += [Handle(people.PATIENT, each) for each in (case.patient, *people.aliases_of(tx, case.patient))]
        bars += [Handle(people.STUDY, pseudonyms.study(uid)) for uid in [case.facts.study_uid] if uid]
        schemes = [people.NO_ISSUER, *[people.ANY_ISSUER] * (case.patient not in scanned)]
        bars += [
            Handle(scheme, each.value)
            for each in numbers.get(case.id, ())
            if each.scheme == "mrn_bare"
            for scheme in schemes
        ]
    return bars
