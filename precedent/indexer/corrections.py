"""Applying what a user says of a stored case's parts."""

from precedent.descriptors import kind_named
from precedent.indexer import embedding
from precedent.query.lookup import case_named
from precedent.records.findings import Correction, Findings
from precedent.store import cases, enrolment, history, models, soundness
from precedent.store.catalog import Catalog, Transaction


def correct(catalog: Catalog, name: str, correction: Correction, author: str) -> str:
    """Returns the case's id."""
    with catalog.reading() as tx:
        case = case_named(tx, name)
    kind = kind_named(case.kind)
    embedding.ensure_model(catalog, kind)
    with catalog.writing() as tx:
        findings = kind.correct(cases.anatomy(tx, case.id), correction)
        enrolment.put_findings(tx, case.id, findings)
        embedding.take_in(tx, models.required(tx, kind.name), case.id, findings.anatomy)
        history.add(tx, author, [history.Change(case.id, "levels", None, correction.words)])
    return case.id


def kept(tx: Transaction, case_id: str, findings: Findings) -> Findings:
    """A new analysis of a scan, with what users corrected in the stored one."""
    stored = enrolment.stored(tx, case_id)
    if stored is None or stored.kind != findings.kind or stored.analysis_version == soundness.LOST:
        return findings
    return kind_named(findings.kind).keep_corrections(cases.anatomy(tx, case_id), findings)
