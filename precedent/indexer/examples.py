"""Turning what a user asks about into examples. None is enrolled."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from precedent.indexer import corrections, estimates, identify
from precedent.indexer.analysis import Analysed, analyse_all
from precedent.indexer.readers import Rejected
from precedent.query.answer import Example
from precedent.query.lookup import case_named, cases_named
from precedent.records.case import Case
from precedent.records.errors import UsageError
from precedent.store import cases, models
from precedent.store.catalog import Catalog, Transaction
from precedent.store.pseudonyms import Pseudonyms


def resolve(
    catalog: Catalog, key: Callable[[], Pseudonyms], typed: Sequence[str], kind: str | None
) -> Iterator[Example | Rejected]:
    """In the order given. What is not a file or a folder is a case's id or name, which needs no key."""
    with catalog.reading() as tx:
        named = {text: case_named(tx, text) for text in typed if names_a_case(tx, text)}
    for text, case in named.items():
        if kind not in (None, case.kind):
            raise UsageError(f"{text} is a {case.kind} case, not a {kind} case")
    for is_stored, run in groupby(typed, key=named.__contains__):
        if is_stored:
            yield from (stored(catalog, text, named[text]) for text in run)
        else:
            for each in analyse_all([Path(text) for text in run], kind):
                yield each if isinstance(each, Rejected) else scanned(catalog, key(), each)


def names_a_case(tx: Transaction, text: str) -> bool:
    """A folder of a case's pictures is often called after it, so there the case wins; `./NAME` means the folder."""
    return not os.path.lexists(text) or (Path(text).is_dir() and bool(cases_named(tx, text)))


def stored(catalog: Catalog, source: str, case: Case) -> Example:
    with catalog.reading() as tx:
        renderings = cases.renderings(tx, case.id)
    return Example(source=source, case=case, patients=frozenset([case.patient]), renderings=renderings)


def scanned(catalog: Catalog, pseudonyms: Pseudonyms, analysed: Analysed) -> Example:
    """If the archive has this scan too, the example takes on what sheets and users have said of it."""
    entry = identify.entry(analysed.item, pseudonyms)
    with catalog.reading() as tx:
        findings = corrections.kept(tx, entry.case, analysed.findings)
        model = models.active(tx, findings.kind)
        known, patients = cases.get(tx, [entry.case]).get(entry.case), identify.patients(tx, entry)
    case = Case(
        id=entry.case,
        kind=findings.kind,
        patient=known.patient if known else entry.patient,
        name=entry.name,
        facts=known.facts if known else entry.facts,
        measurements=findings.measurements,
        traits=findings.traits,
        flags=findings.flags,
        labels=known.labels if known else {},
        outcomes=known.outcomes if known else {},
    )
    return Example(
        source=analysed.item.source,
        case=estimates.estimated(case, model),
        patients=frozenset(patients),
        renderings=findings.renderings,
        anatomy=findings.anatomy,
    )
