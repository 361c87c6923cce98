"""One pull's dealings with one PACS. It only reads the catalog: what it learns, it passes on as news."""

import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import TypeVar

from precedent.indexer import identify
from precedent.indexer.pacs.client import Client, Delivery, Level, Matches, file_name
from precedent.indexer.pacs.order import Order
from precedent.indexer.pacs.survey import Series, Study, Survey
from precedent.indexer.sheets.numbers import Listed
from precedent.records.errors import ArchiveError, PacsError, RefusedError
from precedent.records.pacs import MODALITIES, Peer, Rule
from precedent.store import pacs
from precedent.store.catalog import Catalog
from precedent.store.pseudonyms import Pseudonyms

T = TypeVar("T")

BACK_OFF_S = (2.0, 10.0)
_DAYS_AT_ONCE = 31
_MOST_FAILURES_IN_A_ROW = 10


@dataclass(frozen=True)
class Fetched:
    study: Study
    series: Series
    images: int
    folder: Path | None
    """None in a dry run."""


@dataclass(frozen=True)
class StudyDone:
    study_uid: str
    mrn: str | None
    rule: Rule
    failure: str | None = None


@dataclass(frozen=True)
class Through:
    """Every study up to this day has been looked at."""

    day: date


@dataclass(frozen=True)
class Unlisted:
    row: int
    reason: str


@dataclass(frozen=True)
class PassedOver:
    why: str


News = Fetched | StudyDone | Through | Unlisted | PassedOver


class StoppedError(Exception):
    """Its time is up, or it has been interrupted."""


class Fetching:
    def __init__(
        self,
        catalog: Catalog,
        pseudonyms: Pseudonyms,
        peer: Peer,
        client: Client,
        order: Order,
        folder: Path,
    ) -> None:
        self._catalog, self._pseudonyms, self._peer, self._client = catalog, pseudonyms, peer, client
        self._order, self._folder, self.stop = order, folder, threading.Event()
        self._survey = Survey(self._find)
        self._met: set[str] = set()
        self._told: dict[str, bool] = defaultdict(bool)
        self._failures_in_a_row, self._due = 0, time.monotonic()

    def news(self, days: tuple[date, date], listed: Sequence[Listed] | None) -> Iterator[News]:
        with self._catalog.reading() as tx:
            failed = pacs.failed(tx, self._peer.name)
            rules = {each.study_uid: pacs.failed_under(tx, self._peer.name, each.study_uid) for each in failed}
        if listed is not None:
            yield from self._of_list(listed, *days)
            return
        # Those that failed before come last, where they hold nothing up and do not look like a PACS that is down.
        self._met |= rules.keys()
        yield from self._of_days(*days)
        for each in failed:
            if self._order.again or not each.is_given_up:
                self._failures_in_a_row = 0
                self._met.remove(each.study_uid)
                study, rule = self._survey.study(each.study_uid), rules[each.study_uid]
                gone = StudyDone(each.study_uid, None, rule, "the PACS no longer lists it")
                yield from self._of_study(study, rule) if study else [gone]
        if doubt := self._doubt():
            raise PacsError(doubt)

    def _of_days(self, first: date, last: date) -> Iterator[News]:
        rule = self._order.rule or self._peer.rule
        while first <= last:
            end = min(first + timedelta(_DAYS_AT_ONCE - 1), last)
            studies = self._survey.studies(first, end, rule.modalities or MODALITIES)
            for study in sorted(studies, key=lambda each: each.facts.study_date or first):
                yield from self._of_study(study, rule)
            if not self._doubt():
                yield Through(end)
            first = end + timedelta(1)

    def _doubt(self) -> str | None:
        """Why the days so far cannot be called complete."""
        if cut := self._survey.cut_days:
            return f"it seems to cut its answers short however {cut[0]} is divided; have its limit raised"
        untold = [name for name, is_told in self._told.items() if not is_told]
        return (
            f"it lists no {untold[0]} at all, which the rule needs; choose by --description instead" if untold else None
        )

    def _of_list(self, listed: Sequence[Listed], first: date, last: date) -> Iterator[News]:
        for each in listed:
            try:
                studies = self._survey.listed(each)
            except RefusedError as error:
                yield Unlisted(each.row, str(error))
                continue
            # A number may be all of a patient's studies, so there the rule still has its say.
            rule = self._order.rule or (self._peer.rule if each.kind == "mrn" else Rule())
            for study in studies:
                if first <= (study.facts.study_date or first) <= last:
                    yield from self._of_study(study, rule)

    def _of_study(self, study: Study, rule: Rule) -> Iterator[News]:
        if study.uid in self._met:
            return
        self._met.add(study.uid)
        mrn, failure = self._pseudonyms.mrn(study.identity), None
        try:
            for series in self._wanted(study, rule):
                try:
                    yield series if isinstance(series, PassedOver) else self._of_series(study, series)
                except PacsError as error:
                    failure = str(error)
        except PacsError as error:
            failure = str(error)
        yield StudyDone(study.uid, mrn, rule, failure)
        if failure and self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            raise PacsError(f"{_MOST_FAILURES_IN_A_ROW} requests in a row have failed; of the last, {failure}")

    def _wanted(self, study: Study, rule: Rule) -> list[Series | PassedOver]:
        with self._catalog.reading() as tx:
            if identify.is_barred(tx, self._pseudonyms, study.identity, study.uid):
                return [PassedOver("studies of patients who were erased or opted out")]
        if study.modalities and not any(each in study.modalities for each in rule.modalities or MODALITIES):
            return []
        if not rule.takes_age(None):
            self._told["age"] |= study.facts.age_months is not None
        if not rule.takes_age(study.facts.age_months):
            return [PassedOver("studies with no age, which the rule needs")] * (study.facts.age_months is None)
        wanted: list[Series | PassedOver] = []
        for each in self._survey.series(study.uid):
            needs_part = bool(rule.body_parts) and each.modality in (rule.modalities or MODALITIES)
            if needs_part:
                self._told["body part"] |= bool(each.body_part)
            if rule.takes_series(each.modality, each.body_part, (study.description, each.description)):
                wanted.append(each)
            elif needs_part and not each.body_part:
                wanted.append(PassedOver("series with no body part, which the rule needs"))
        return wanted

    def _of_series(self, study: Study, series: Series) -> Fetched | PassedOver:
        with self._catalog.reading() as tx:
            held = pacs.held(tx, self._pseudonyms.study(study.uid), cases_only=self._order.again)
        had = held.get(self._pseudonyms.series(series.uid, study.identity))
        if had is not None and series.images is not None and series.images <= had:
            return PassedOver("series already fetched")
        listed, others = self._survey.images(study.uid, series.uid)
        images = max(series.images or 0, len(listed) + others)
        if had is not None and images <= had:
            return PassedOver("series already fetched")
        if others and images == others:
            return PassedOver("series with no images of a kind that is read")
        if self._order.dry_run:
            return Fetched(study, series, images, None)
        folder = self._folder / file_name(study.uid, series.uid)
        folder.mkdir()
        delivery = Delivery(study.uid, series.uid, folder, self._pace)
        try:
            self._patiently(lambda: self._fetch_whole(delivery, listed, images, others))
        except BaseException:
            shutil.rmtree(folder)
            raise
        self._failures_in_a_row = 0
        return Fetched(study, series, max(images, len(delivery.received) + others), folder)

    def _fetch_whole(self, delivery: Delivery, listed: set[str], images: int, others: int) -> None:
        """Whatever status the PACS reports, only counting shows that every image came."""
        try:
            self._client.fetch(delivery)
        finally:
            if delivery.trouble:
                raise ArchiveError(f"cannot write to {self._folder.parent}: {delivery.trouble.strerror}")
        expected = max(max(images, delivery.promised) - others, len(listed | delivery.received), 1)
        if len(delivery.received) < expected:
            raise PacsError(f"only {len(delivery.received)} of a series' {expected} images came")

    def _find(self, level: Level, matching: Mapping[str, str], wanted: tuple[str, ...]) -> Matches:
        return self._patiently(lambda: self._client.find(level, matching, wanted))

    def _patiently(self, ask: Callable[[], T]) -> T:
        for wait in (*BACK_OFF_S, None):
            if self.stop.is_set() or self._order.is_overdue:
                raise StoppedError
            try:
                return ask()
            except PacsError:
                if wait is None:
                    self._failures_in_a_row += 1
                    raise
                self.stop.wait(wait)
        raise AssertionError

    def _pace(self, size: int) -> None:
        if rate := self._order.throttle_mb_s:
            self._due = max(self._due, time.monotonic() - 1) + size / (rate * 10**6)
            self.stop.wait(self._due - time.monotonic())
