"""The ingest pipeline: find, identify, analyse in workers, then commit each case in a transaction of its own."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from precedent.descriptors import kind_named
from precedent.indexer import analysis, corrections, embedding, identify
from precedent.indexer.analysis import Analysed
from precedent.indexer.readers import Item, Rejected, find
from precedent.indexer.report import Ingested
from precedent.indexer.revisits import Revisits
from precedent.indexer.workers import Workers
from precedent.records.errors import RefusedError
from precedent.store import cases, enrolment, models, people, refusals, settings
from precedent.store.catalog import Catalog, Transaction
from precedent.store.enrolment import Entry
from precedent.store.pseudonyms import NAME_SCHEMES, Handle, Pseudonyms

Mark = TypeVar("Mark")
_RIVAL = "an earlier copy of it in this run has other slices or landmarks, and stands; ingest the right one alone"


@dataclass(frozen=True)
class _Started:
    item: Item
    future: "Future[Analysed | Rejected]"


class Ingest:
    def __init__(self, catalog: Catalog, pseudonyms: Pseudonyms, kind: str | None, *, replace: bool) -> None:
        self._replace = replace
        self._catalog, self._pseudonyms, self._kind = catalog, pseudonyms, kind and kind_named(kind).name

    def run(self, paths: Sequence[Path], workers: Workers) -> Iterator[Ingested]:
        tally, revisits = Counter[str](), Revisits(self._catalog, self._pseudonyms, self._kind)
        for each in self.take(
            find(paths, map=analysis.examining(workers), sieve=None if self._replace else revisits), workers
        ):
            revisits.note(each)
            tally[each.status] += 1
            yield each
        for each in revisits.finish():
            tally[each.status] += 1
            yield each
        self.note(tally)

    def take(self, found: Iterable[Item | Rejected | Mark], workers: Workers) -> Iterator[Ingested | Mark]:
        """A mark of the caller's own comes back once everything before it has been committed."""
        met: dict[tuple[str, str, int], str] = {}
        started = (self._start(each, workers, met) if isinstance(each, Item) else each for each in found)
        for each in workers.ahead(started, is_task=lambda each: isinstance(each, _Started)):
            done = analysis.collect(workers, each.item, each.future) if isinstance(each, _Started) else each
            kept = self._commit(done) if isinstance(done, Analysed) else done
            yield self._reject(kept) if isinstance(kept, Rejected) else kept

    def flag(self, case_ids: Sequence[str], flag: str) -> None:
        """Until their scans are next analysed."""
        with self._catalog.writing() as tx:
            found = cases.get(tx, case_ids).values()
            enrolment.put_estimates(
                tx, [replace(each, flags=(*each.flags, flag)) for each in found if flag not in each.flags]
            )

    def note(self, tally: Mapping[str, int]) -> None:
        """That an ingest has ended."""
        with self._catalog.noting() as tx:
            settings.put(tx, settings.LAST_INGEST, json.dumps({"at": datetime.now(UTC).isoformat(), "counts": tally}))

    def _start(self, found: Item, workers: Workers, met: dict[tuple[str, str, int], str]) -> _Started | Ingested:
        entry = identify.entry(found, self._pseudonyms)
        if met.setdefault((entry.case, entry.patient, entry.parts), entry.version) != entry.version:
            return Ingested(
                source=found.source, status="refused", reason=_RIVAL, case=entry.case, files=found.size, may_pass=True
            )
        with self._catalog.reading() as tx:
            unchanged = self._unchanged(tx, found, entry)
            renamed = unchanged and unchanged.case and enrolment.missing_handles(tx, entry.case, _names(entry))
        if renamed:
            with self._catalog.writing() as tx:
                enrolment.add_handles(tx, entry.case, _names(entry))
        return unchanged or _Started(found, workers.submit(analysis.analyse_to_keep, found, self._kind))

    def _unchanged(self, tx: Transaction, item: Item, entry: Entry) -> Ingested | None:
        """Unless there is something to store."""
        if identify.is_barred(tx, self._pseudonyms, item.identity, item.facts.study_uid, entry.case):
            return Ingested(source=item.source, status="skipped", reason=identify.BARRED, files=item.size)
        stored = enrolment.stored(tx, entry.case)
        if stored is None or self._replace or self._kind not in (None, stored.kind):
            return None
        if entry.parts < stored.parts:
            reason = (
                "a fuller copy, with more slices or with landmarks, is stored; --replace puts this one in its place"
            )
        elif (stored.version, stored.analysis_version) == (entry.version, kind_named(stored.kind).analysis_version):
            reason = enrolment.ALREADY_STORED
        else:
            return None
        return Ingested(
            source=item.source,
            status="unchanged",
            reason=reason,
            kind=stored.kind,
            case=entry.case,
            name=entry.name,
            files=item.size,
        )

    def _commit(self, analysed: Analysed) -> Ingested | Rejected:
        item, findings = analysed.item, analysed.findings
        entry, kind = identify.entry(item, self._pseudonyms), kind_named(findings.kind)
        embedding.ensure_model(self._catalog, kind)
        try:
            with self._catalog.writing() as tx:
                # A copy earlier in this run, or another run, may have got there first.
                if unchanged := self._unchanged(tx, item, entry):
                    enrolment.add_handles(tx, entry.case, _names(entry) if unchanged.case else [])
                    return unchanged
                entry = replace(entry, patient=people.merged_into(tx, entry.patient))
                (enrolment.reassign if self._replace else enrolment.check_one_patient_per_study)(tx, entry)
                findings = corrections.kept(tx, entry.case, findings)
                is_new = enrolment.put(tx, entry, findings, kind.analysis_version)
                embedding.take_in(tx, models.required(tx, kind.name), entry.case, findings.anatomy)
                refusals.clear(tx, entry.name, item.series_uid)
        except RefusedError as error:
            return analysis.rejected(item, error)
        return Ingested(
            source=item.source,
            status="added" if is_new else "updated",
            reason=None
            if is_new
            else "replaced as asked"
            if self._replace
            else "its slices, landmarks or analysis changed",
            kind=kind.name,
            case=entry.case,
            name=entry.name,
            flags=findings.flags,
            files=item.size,
        )

    def _reject(self, rejected: Rejected) -> Ingested:
        # A scan with neither a name nor a UID could not be told again, so its refusal could never be cleared.
        name = identify.storable(rejected.name) if rejected.status == "refused" else None
        if rejected.status == "refused" and (known_as := rejected.series_uid or name):
            refusal = refusals.Refusal(
                id=self._pseudonyms.digest("refusal", known_as),
                name=name,
                study_uid=rejected.study_uid,
                series_uid=rejected.series_uid,
                reason=rejected.reason,
                day=date.today(),
            )
            with self._catalog.writing() as tx:
                if not identify.is_barred(tx, self._pseudonyms, rejected.identity, rejected.study_uid):
                    refusals.record(tx, refusal, self._pseudonyms.mrn(rejected.identity))
        return Ingested(
            source=rejected.source,
            status=rejected.status,
            reason=rejected.reason,
            name=name,
            may_pass=rejected.may_pass,
        )


def _names(entry: Entry) -> list[Handle]:
    """A renamed file answers to its new name as well as its old."""
    return [handle for handle in entry.handles if handle.scheme in NAME_SCHEMES]
