"""A pull: one thread fetches while the workers analyse, and the caller's own thread keeps the catalog."""

import queue
import shutil
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from precedent.indexer.ingest import Ingest
from precedent.indexer.pacs.connecting import connect
from precedent.indexer.pacs.fetching import (
    Fetched,
    Fetching,
    News,
    PassedOver,
    StoppedError,
    StudyDone,
    Through,
    Unlisted,
)
from precedent.indexer.pacs.order import Order
from precedent.indexer.readers import Item, Rejected, find
from precedent.indexer.report import Ingested
from precedent.indexer.sheets.numbers import read_numbers
from precedent.indexer.workers import Workers
from precedent.records.errors import PacsError, UsageError
from precedent.store import pacs, scratch
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import Pseudonyms

_SERIES_WAITING = 2


@dataclass(frozen=True, kw_only=True)
class Noted:
    """Something other than a scan's fate: a series that a dry run would fetch, or a study or row that failed."""

    source: str
    status: str
    reason: str

    def to_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(kw_only=True)
class Pulled:
    """How a pull from one PACS went."""

    pacs: str
    counts: Counter[str] = field(default_factory=Counter)
    """By status."""
    passed_over: Counter[str] = field(default_factory=Counter)
    images: int = 0
    complete_through: str | None = None
    stopped: bool = False
    """At its stop time, with work left."""
    problem: str | None = None

    @property
    def needs_attention(self) -> bool:
        return bool(self.problem or self.counts["failed"] or self.counts["refused"])

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"status": "summary"}


class Pull:
    def __init__(self, catalog: Catalog, pseudonyms: Pseudonyms, archive: Path, name: str, order: Order) -> None:
        self._catalog, self._pseudonyms, self._archive, self._order = catalog, pseudonyms, archive, order
        with catalog.reading() as tx:
            self._peer, self._progress = pacs.peer(tx, name)
        self._days, self._carries_on = (
            order.days(self._peer, self._progress),
            order.carries_on(self._peer, self._progress),
        )
        self._listed = read_numbers(order.list, ("accession", "mrn")) if order.list else None
        self._summary, self._gave_case = Pulled(pacs=name), False
        self._mishap: str | None = None
        """What went wrong on our side with the study in hand, which is then tried again like any that failed."""

    def run(self, workers: Workers) -> Iterator[Ingested | Noted | Pulled]:
        """The summary comes last."""
        ingest, summary = Ingest(self._catalog, self._pseudonyms, None, replace=self._order.replace), self._summary
        if self._carries_on and self._order.until is None:
            self._save(resume_from=str(self._days[0]))
        with scratch.folder(self._archive) as folder, closing(connect(self._peer)) as client:
            fetching = Fetching(self._catalog, self._pseudonyms, self._peer, client, self._order, folder)
            with self._in_background(fetching) as news:
                for each in ingest.take(_with_scans(news), workers):
                    if report := self._heed(each):
                        summary.counts[report.status] += 1
                        yield report
        if not self._order.dry_run:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._save(last_pull=now, problem=summary.problem)
            ingest.note(summary.counts)
        summary.complete_through = self._progress.complete_through
        yield summary

    def _heed(self, news: Ingested | News) -> Ingested | Noted | None:
        match news:
            case Ingested():
                self._gave_case |= news.case is not None
                self._mishap = news.reason if news.may_pass else self._mishap
                return news
            case Fetched():
                return self._settle(news)
            case StudyDone():
                return self._close(news)
            case Through(day) if self._carries_on:
                self._advance(min(day, date.today()))
            case Unlisted(row, reason):
                return Noted(source=f"row {row}", status="failed", reason=reason)
            case PassedOver(why):
                self._summary.passed_over[why] += 1
        return None

    def _settle(self, fetched: Fetched) -> Noted | None:
        """Its cases are committed by now, so a crash before this only has it fetched once more."""
        self._summary.images += fetched.images
        study, series = fetched.study, fetched.series
        if fetched.folder is None:
            about = [
                str(study.facts.study_date or "undated"),
                series.modality,
                series.body_part,
                f"{fetched.images} images",
            ]
            return Noted(source=_name(fetched), status="would fetch", reason=", ".join(filter(None, about)))
        shutil.rmtree(fetched.folder)
        with self._catalog.noting() as tx:
            keys = self._pseudonyms.study(study.uid), self._pseudonyms.series(series.uid, study.identity)
            if not self._mishap:
                pacs.put_fetched(tx, *keys, fetched.images, gave_case=self._gave_case)
        self._gave_case = False
        return None

    def _advance(self, day: date) -> None:
        owed = self._progress.resume_from and max(self._progress.resume_from, str(day + timedelta(1)))
        through = max(str(day), self._progress.complete_through or "")
        self._save(complete_through=through, resume_from=owed if owed and owed <= through else None)

    def _close(self, done: StudyDone) -> Noted | None:
        done, self._mishap = replace(done, failure=done.failure or self._mishap), None
        if not self._order.dry_run:
            with self._catalog.noting() as tx:
                if done.failure:
                    pacs.put_failure(tx, self._peer.name, done.study_uid, done.mrn, done.rule, done.failure)
                else:
                    pacs.clear_failure(tx, self._peer.name, done.study_uid)
        return Noted(source=f"study {done.study_uid}", status="failed", reason=done.failure) if done.failure else None

    def _save(self, **changes: Any) -> None:
        self._progress = replace(self._progress, **changes)
        with self._catalog.noting() as tx:
            pacs.put_progress(tx, self._peer.name, self._progress)

    @contextmanager
    def _in_background(self, fetching: Fetching) -> Iterator[Iterator[News]]:
        """The thread stays only a few series ahead, which bounds what is on the disk."""
        waiting: queue.SimpleQueue[News | Exception | None] = queue.SimpleQueue()
        room = threading.Semaphore(_SERIES_WAITING)

        def fetch() -> None:
            try:
                for news in fetching.news(self._days, self._listed):
                    waiting.put(news)
                    if isinstance(news, Fetched):
                        room.acquire()
            except Exception as error:
                waiting.put(error)
            waiting.put(None)

        def received() -> Iterator[News]:
            for news in iter(waiting.get, None):
                if isinstance(news, Exception):
                    self._end(news)
                else:
                    yield news
                if isinstance(news, Fetched):
                    room.release()

        threading.Thread(target=fetch, daemon=True).start()
        try:
            yield received()
        finally:
            fetching.stop.set()
            room.release()

    def _end(self, cause: Exception) -> None:
        if isinstance(cause, StoppedError):
            self._summary.stopped = True
        elif isinstance(cause, PacsError | UsageError):
            self._summary.problem = str(cause)
        else:
            raise cause


def _with_scans(news: Iterator[News]) -> Iterator[Item | Rejected | News]:
    for each in news:
        if isinstance(each, Fetched) and each.folder:
            yield from (replace(found, source=_name(each)) for found in find([each.folder]))
        yield each


def _name(fetched: Fetched) -> str:
    return f"series {fetched.series.uid}"
