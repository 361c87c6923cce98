"""Archives of generated vaults, made without files or workers so that tests of ranking are quick."""

from functools import cache

import numpy as np

from precedent.descriptors import analyse, kind_named
from precedent.indexer import embedding
from precedent.records.patient import Facts
from precedent.store import enrolment, models
from precedent.store.pseudonyms import Handle
from tests.support import heads


@cache
def findings(diagnosis, seed):
    return analyse(heads.vault_mesh(heads.head(diagnosis, seed, months=3 + seed % 7).scalp))


def enrol(archive, name, diagnosis, seed, patient=None, **facts):
    embedding.ensure_model(archive.catalog, kind_named("skull"))
    entry = enrolment.Entry(
        case=f"c-{name}",
        patient=patient or f"p-{name}",
        name=name,
        version="",
        parts=1,
        facts=Facts(**facts),
        handles=[Handle("name", name)],
    )
    with archive.catalog.writing() as tx:
        enrolment.put(tx, entry, findings(diagnosis, seed), 1)
        embedding.take_in(tx, models.required(tx, "skull"), entry.case, findings(diagnosis, seed).anatomy)


def label(archive, **columns):
    """Each column maps names to values."""
    names = list(dict.fromkeys(name for values in columns.values() for name in values))
    rows = [
        ["file", *columns],
        *([name, *(str(values.get(name, "")) for values in columns.values())] for name in names),
    ]
    (sheet := archive.path / "sheet.csv").write_text("\n".join(map(",".join, rows)))
    report = archive.import_sheet(sheet)
    assert not report.problems + report.dropped


def fill(archive, *, labelled=True, **counts):
    """Cases named like `sagittal-0`. Returns each one's diagnosis."""
    diagnoses = {f"{diagnosis}-{index}": diagnosis for diagnosis, count in counts.items() for index in range(count)}
    for name, diagnosis in diagnoses.items():
        enrol(
            archive,
            name,
            diagnosis,
            seed=int(np.frombuffer(diagnosis[:2].encode(), np.uint16)[0]) + int(name.split("-")[1]),
        )
    if labelled:
        label(archive, diagnosis=diagnoses)
    return diagnoses
