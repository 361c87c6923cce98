"""Not reading again a folder whose files are as they were. Only keyed hashes of its path and its files are kept."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from precedent.descriptors import KINDS
from precedent.indexer.identify import BARRED
from precedent.indexer.readers import landmarks
from precedent.indexer.readers.files import File
from precedent.indexer.readers.finder import Met
from precedent.indexer.readers.walk import is_hidden
from precedent.indexer.report import Ingested
from precedent.store import enrolment, folders
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import Pseudonyms


@dataclass
class _Visit:
    files: str
    series: list[str] = field(default_factory=list)
    scans: list[tuple[int, str | None, str | None, str | None, bool, int]] = field(default_factory=list)
    """Each one's place among the files, or -1 for the folder; its case, version, reason, naming and size."""


class Revisits:
    def __init__(self, catalog: Catalog, pseudonyms: Pseudonyms, kind: str | None) -> None:
        self._catalog, self._digest = catalog, pseudonyms.digest
        self._edition = repr((version("precedent-imaging"), [each.analysis_version for each in KINDS], kind))
        self._known: dict[str, tuple[_Visit, list[Ingested]]] = {}
        self._fresh: dict[str, _Visit | None] = {}
        """None once it is plain that the folder must be read every time."""
        self._places: dict[str, dict[str, int]] = {}

    def sift(self, met: Iterator[Met]) -> Iterator[Met]:
        for entry, is_named in met:
            if isinstance(entry, File) and not is_named:
                if (folder := entry.folder.path) not in self._known and folder not in self._fresh:
                    self._look_at(folder)
                if folder in self._known:
                    continue
            yield entry, is_named

    def entangled(self, series_in: Mapping[File, Collection[str]]) -> Iterator[Met]:
        """The files that were held back, but share a series with another folder, and so must be read after all."""
        read = {each.path: [self._digest("series", uid) for uid in uids] for each, uids in series_in.items()}
        everywhere = Counter(
            each for own in (*read.values(), *(visit.series for visit, _ in self._known.values())) for each in own
        )
        for folder, series in read.items():
            if visit := self._fresh.get(folder):
                self._fresh[folder] = (
                    replace(visit, series=series) if all(everywhere[each] == 1 for each in series) else None
                )
        for folder, (visit, _) in list(self._known.items()):
            if any(everywhere[each] > 1 for each in visit.series):
                del self._known[folder]
                yield from ((File(str(Path(folder, name))), False) for name in _listing(folder))

    def note(self, done: Ingested) -> None:
        folder, name = (
            (done.source, "") if done.source in self._fresh else (str(Path(done.source).parent), Path(done.source).name)
        )
        if (visit := self._fresh.get(folder)) is None:
            return
        if folder not in self._places:
            self._places = {folder: {"": -1} | {each: at for at, each in enumerate(_listing(folder))}}
        if done.status == "refused" or done.reason == BARRED or name not in self._places[folder]:
            self._fresh[folder] = None
            return
        with self._catalog.reading() as tx:
            stored = enrolment.stored(tx, done.case) if done.case else None
        reason = done.reason if done.status in ("skipped", "unchanged") else enrolment.ALREADY_STORED
        visit.scans.append(
            (
                self._places[folder][name],
                done.case,
                stored.version if stored else None,
                reason,
                bool(done.name),
                done.files,
            )
        )

    def finish(self) -> Iterator[Ingested]:
        """What is in the folders that were not read."""
        with self._catalog.noting() as tx:
            folders.put(tx, {self._id(folder): asdict(visit) for folder, visit in self._fresh.items() if visit})
        return (each for _, scans in self._known.values() for each in scans)

    def _look_at(self, folder: str) -> None:
        listing, beside = _listing(folder), Path(os.path.abspath(folder) + landmarks.SUFFIX)  # noqa: PTH100
        files = self._digest(self._edition, repr(listing), repr(beside.exists() and _state(beside.stat())))
        self._fresh[folder] = None if any(each.lower().endswith(".zip") for each in listing) else _Visit(files)
        with self._catalog.reading() as tx:
            if (visit := _Visit(**folders.get(tx, self._id(folder)) or {"files": ""})).files != files:
                return
            names, scans = [*listing, ""], []
            for place, case, own_version, reason, is_named, size in visit.scans:
                stored = enrolment.stored(tx, case) if case else None
                if case and not (stored and stored.analysis_version and stored.version == own_version):
                    return
                source, name = str(Path(folder, names[place])), names[place] if is_named else None
                scans.append(
                    Ingested(
                        source=source,
                        status="unchanged" if case else "skipped",
                        reason=reason,
                        kind=stored.kind if stored else None,
                        case=case,
                        name=name,
                        files=size,
                    )
                )
        del self._fresh[folder]
        self._known[folder] = visit, scans

    def _id(self, folder: str) -> str:
        return self._digest("folder", os.path.abspath(folder))  # noqa: PTH100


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
