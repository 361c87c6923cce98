"""Not reading again a folder whose files are as they were. Only keyed hashes of its path and its files are kept."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from precedent.descriptors import KINDS
from precedent.indexer.identify import BARRED
from precedent.indexer.readers import landmarks
from precedent.indexer.readers.files import File
from precedent.indexer.readers.finder import Met
from precedent.indexer.readers.walk import is_hidden
from precedent.indexer.report import Ingested, Status
from precedent.store import enrolment, folders
from precedent.store.catalog import Catalog, Transaction
from precedent.store.pseudonyms import Pseudonyms


@dataclass(frozen=True, kw_only=True)
class _Fate:
    """What the next ingest would say of one scan."""

    file: int | None
    """Its place among the folder's files. None for a series that is the folder."""
    status: Status
    reason: str | None
    case: str | None
    version: str | None
    is_named: bool
    size: int


@dataclass
class _Visit:
    files: str
    series: list[str] = field(default_factory=list)
    fates: list[_Fate] = field(default_factory=list)


class Revisits:
    """A folder is remembered only if what comes of it depends on nothing outside it."""

    def __init__(self, catalog: Catalog, pseudonyms: Pseudonyms, kind: str | None) -> None:
        self._catalog, self._digest = catalog, pseudonyms.digest
        self._edition = repr((version("precedent-imaging"), [each.analysis_version for each in KINDS], kind))
        self._visits: dict[str, _Visit] = {}
        self._unread: dict[str, list[Ingested]] = {}
        self._unsettled: set[str] = set()
        self._unmet = Counter[str]()
        """The sum of the hashes of the names that were listed, less those that the walk has met."""
        self._places = lru_cache(8)(lambda folder: {name: at for at, name in enumerate(_listing(folder))})

    def sift(self, met: Iterator[Met]) -> Iterator[Met]:
        for entry, is_named in met:
            if isinstance(entry, File) and not is_named:
                if (folder := entry.folder.path) not in self._visits:
                    self._look_at(folder)
                if folder in self._unread:
                    continue
                self._unmet[folder] -= hash(os.path.basename(entry.path))  # noqa: PTH119 (it is asked of every file)
            yield entry, is_named

    def entangled(self, series_in: Mapping[File, Collection[str]]) -> Iterator[Met]:
        """The files that were held back, but share a series with another folder, and so must be read after all."""
        homes = defaultdict(set)
        for place, uids in series_in.items():
            while place.within:
                place = place.within if place.within.within else place.within.folder
            for series in (self._digest("series", each) for each in uids):
                homes[series].add(place.path)
                if place.path in self._visits and place.path not in self._unread:
                    self._visits[place.path].series.append(series)
        for folder in self._unread:
            for series in self._visits[folder].series:
                homes[series].add(folder)
        self._unsettled |= {folder for own in homes.values() if len(own) > 1 for folder in own}
        for folder in [each for each in self._unread if each in self._unsettled]:
            del self._unread[folder]
            yield from ((File(str(Path(folder, name))), False) for name in _listing(folder))

    def note(self, done: Ingested) -> None:
        source = Path(done.source)
        folder = next((str(each) for each in (source, *source.parents) if str(each) in self._visits), None)
        if folder is None or folder in self._unread:
            return
        within = source.relative_to(folder).parts[:1]
        file = self._places(folder).get(within[0]) if within else None
        if within and file is None:  # It is in a folder further down, which the user named a file of.
            return
        if done.may_pass or done.reason == BARRED or str(done.reason).startswith(enrolment.HELD):
            self._unsettled.add(folder)
        with self._catalog.reading() as tx:
            stored = enrolment.stored(tx, done.case) if done.case else None
        fate = _Fate(
            file=file,
            status="unchanged" if done.case else done.status,
            reason=enrolment.ALREADY_STORED if done.status in ("added", "updated") else done.reason,
            case=done.case,
            version=stored.version if stored and not done.may_pass else None,
            is_named=bool(done.name),
            size=done.files,
        )
        self._visits[folder].fates.append(fate)

    def finish(self) -> Iterator[Ingested]:
        """What is in the folders that were not read."""
        versions = defaultdict(set)
        for fate in (each for visit in self._visits.values() for each in visit.fates):
            versions[fate.case].add(fate.version)
        changed = {}
        for folder, visit in self._visits.items():
            # Copies of one scan that differ must be met in the same order every time.
            is_settled = all(len(versions[each.case]) == 1 for each in visit.fates) and not self._unmet[folder]
            if not is_settled or folder in self._unsettled:
                changed[self._id(folder)] = asdict(_Visit(""))
            elif folder not in self._unread:
                changed[self._id(folder)] = asdict(visit)
        with self._catalog.noting() as tx:
            folders.put(tx, changed)
        return (each for scans in self._unread.values() for each in scans)

    def _look_at(self, folder: str) -> None:
        listing, beside = _listing(folder), Path(os.path.abspath(folder) + landmarks.SUFFIX)  # noqa: PTH100
        files = self._digest(self._edition, repr(listing), repr(beside.exists() and _state(beside.stat())))
        with self._catalog.reading() as tx:
            if (last := folders.get(tx, self._id(folder))) and last["files"] == files:
                visit = _Visit(files, last["series"], [_Fate(**each) for each in last["fates"]])
                names = list(listing)
                if all(scans := [_recalled(tx, each, folder, names) for each in visit.fates]):
                    self._visits[folder], self._unread[folder] = visit, list(filter(None, scans))
                    return
        self._visits[folder], self._unmet[folder] = _Visit(files), sum(map(hash, listing))

    def _id(self, folder: str) -> str:
        return self._digest("folder", os.path.abspath(folder))  # noqa: PTH100


def _recalled(tx: Transaction, fate: _Fate, folder: str, names: list[str]) -> Ingested | None:
    """None if its case has since been changed or erased."""
    stored, name = enrolment.stored(tx, fate.case) if fate.case else None, "" if fate.file is None else names[fate.file]
    if fate.case and not (stored and stored.analysis_version and stored.version == fate.version):
        return None
    return Ingested(
        source=str(Path(folder, name)),
        status=fate.status,
        reason=fate.reason,
        kind=stored.kind if stored else None,
        case=fate.case,
        name=name if fate.is_named else None,
        files=fate.size,
    )


def _listing(folder: str) -> dict[str, tuple[int, ...]]:
    try:
        with os.scandir(folder) as entries:
            return dict(
                sorted(
                    (each.name, _state(each.stat())) for each in entries if not is_hidden(each.name) and each.is_file()
                )
            )
    except OSError:  # The walk reports it.
        return {}


def _state(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
