"""Pushed images, from when they are acknowledged until they are analysed."""

import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from precedent.indexer.ingest import Ingest
from precedent.indexer.readers import Item, Rejected, find
from precedent.indexer.report import Ingested
from precedent.indexer.workers import Workers
from precedent.store import durable

FOLDER, RECEIPTS = "inbox", "receipts"
_TRIES = 7
_RECEIPT_KEPT_S = 30 * 86_400
_SPLIT = "the rest of its series came after the first part had been analysed; send the whole series again"


class Inbox:
    """A folder for each series. It is ingested after a quiet while, as DICOM never says that it is whole.

    It leaves a receipt, of its cases and the hashes of its images, by which to know if more of it comes later.
    """

    def __init__(self, archive: Path, quiet_s: float) -> None:
        self._folder, self._receipts = archive / FOLDER, archive / RECEIPTS
        for each in (self._folder, self._receipts):
            each.mkdir(mode=0o700, exist_ok=True)
        self._quiet_s, self._lock, self._tries = quiet_s, threading.Lock(), Counter[Path]()
        # What was left from before may still be on its way, from a sender that is trying again.
        self._due = dict.fromkeys(self._folder.iterdir(), time.monotonic() + quiet_s)

    def put(self, series: str, image: str, content: bytes) -> None:
        folder = self._folder / series
        with self._lock:
            self._due[folder] = time.monotonic() + self._quiet_s
            if not folder.exists():
                folder.mkdir()
                durable.settle(self._folder)
        durable.write(folder / image, content)

    def ingest(self, ingest: Ingest, workers: Workers) -> Iterator[Ingested]:
        """Those that are due. Each is reported once its images are deleted."""
        with self._lock:
            due = {folder: at for folder, at in self._due.items() if at <= time.monotonic()}
        tally, done = Counter[str](), list[Ingested]()
        for each in ingest.take((each for folder in due for each in (*self._scans(folder, ingest), folder)), workers):
            if isinstance(each, Ingested):
                tally[each.status] += 1
                done.append(each)
                continue
            with self._lock:
                if self._due[each] == due[each]:  # Else it has grown meanwhile, and is ingested again whole.
                    self._close(each, done)
            yield from done
            done.clear()
        if tally:
            ingest.note(tally)
            for old in (
                each for each in self._receipts.iterdir() if time.time() - each.stat().st_mtime > _RECEIPT_KEPT_S
            ):
                old.unlink()

    def _scans(self, folder: Path, ingest: Ingest) -> list[Item | Rejected]:
        found = [replace(each, source=f"series {each.series_uid}") for each in find([folder])]
        (cases, before), now = self._receipt(folder), _names(folder)
        if not (found and before - now and now - before):
            return found
        ingest.flag(sorted(cases), _SPLIT)
        first = found[0]
        study_uid = first.facts.study_uid if isinstance(first, Item) else first.study_uid
        return [
            Rejected(
                source=first.source,
                status="refused",
                reason=_SPLIT,
                series_uid=first.series_uid,
                study_uid=study_uid,
                identity=first.identity,
            )
        ]

    def _close(self, folder: Path, done: list[Ingested]) -> None:
        self._tries[folder] += 1
        if any(each.may_pass for each in done) and self._tries[folder] < _TRIES:
            self._due[folder] = time.monotonic() + self._quiet_s * 2 ** self._tries[folder]
            return
        cases, images = self._receipt(folder)
        cases, images = cases | {each.case for each in done if each.case}, images | _names(folder)
        durable.write(self._receipts / folder.name, "\n".join(map(" ".join, (cases, images))).encode())
        del self._due[folder], self._tries[folder]
        shutil.rmtree(folder)

    def _receipt(self, folder: Path) -> tuple[set[str], set[str]]:
        file = self._receipts / folder.name
        cases, _, images = (file.read_text() if file.exists() else "").partition("\n")
        return set(cases.split()), set(images.split())


def _names(folder: Path) -> set[str]:
    return {each.name for each in folder.iterdir() if not each.name.startswith(durable.PARTIAL)}
