"""Archives of any size: the real infants' heads, trained on, and then copies that vary as those heads do."""

import json
from datetime import timedelta

import numpy as np
import sqlalchemy as sa

from benchmarks import real_data
from precedent import Archive, Operations
from precedent.store import models, schema, vectors
from tests.support import clinic

_BLOCK = 20_000
_SPREAD = 0.5  # Of the copies around each head, as a share of the spread of all the heads.


def seed(folder):
    """Returns the arguments that restore it."""
    rng = np.random.default_rng(0)
    with Archive(folder, database_url="") as archive:
        names = [each.name for each in archive.ingest(real_data() / "skull-infants/meshes") if each.case]
        archive.import_sheet(real_data() / "skull-infants/labels.csv")
        clinic.label(
            archive,
            procedure={name: rng.choice(["strip craniectomy", "vault remodelling"]) for name in names},
            surgery_date=dict.fromkeys(names, "2024-06-01"),
            blood_loss_ml={name: rng.integers(20, 400) for name in names},
            transfusion={name: rng.choice(["yes", "no"]) for name in names},
        )
        archive.train()
        Operations(archive).backup(folder / "backup")
    return {"file": folder / "backup", "key": folder / "pseudonym.key"}


def grow(archive, size, *, pictures=False):
    """Returns some of the cases' ids. A tenth of the patients have two scans. Any pictures are stubs."""
    with archive.catalog.writing() as tx:
        count = tx.scalar(sa.select(sa.func.count()).select_from(schema.cases))
        rng, model = np.random.default_rng(count), models.required(tx, "skull")
        heads = tx.execute(schema.cases.select().where(schema.cases.c.name.is_not(None))).mappings().all()
        views = np.array([vectors.views(tx, model, each["id"]) for each in heads])
        departures = (views - views.mean(axis=0)).reshape(len(heads), -1) * _SPREAD / len(heads) ** 0.5
        stored = [
            {name: json.dumps(each) if isinstance(each, dict | list) else each for name, each in row.items()}
            for row in heads
        ]
        for start in range(count, size, _BLOCK):
            numbers = range(start, min(start + _BLOCK, size))
            ids, picks = [f"c-{rng.bytes(6).hex()}" for _ in numbers], rng.integers(len(heads), size=len(numbers))
            drawn = views[picks] + (rng.standard_normal((len(ids), len(heads)), np.float32) @ departures).reshape(
                -1, *views.shape[1:]
            )
            _load(
                tx,
                "cases",
                [
                    stored[pick] | _facts(case, number, heads[0]["added"])
                    for number, case, pick in zip(numbers, ids, picks, strict=True)
                ],
            )
            _load(
                tx,
                "vectors",
                [
                    {"model_id": model.id, "case_id": case, "stamp": 0, "views": own.astype("<f4").tobytes()}
                    for case, own in zip(ids, drawn, strict=True)
                ],
            )
            if pictures:
                _load(tx, "renderings", [{"case_id": case, "role": "top", "position": 0, "png": b""} for case in ids])
        if tx.dialect.name == "postgresql":
            tx.exec_driver_sql("ANALYZE")  # As its own daemon would have by the time that an archive was this large.
        ids = list(tx.scalars(sa.select(schema.cases.c.id).order_by(schema.cases.c.id).limit(200)))
    archive.catalog.scrub()
    archive.refresh_indexes()
    return ids


def _facts(case, number, added):
    return {
        "id": case,
        "patient": f"p-{number - (number % 10 == 1):012}",
        "name": None,
        "study_uid": f"1.2.{number}",
        "study_date": "2024-01-01",
        "sex": "FM"[number % 2],
        "age_months": number % 100 / 4,
        "added": f"{added + timedelta(microseconds=number):%Y-%m-%d %H:%M:%S.%f}",
    }


def _load(tx, table, rows):
    """By each driver's quickest way."""
    names, cursor = ", ".join(rows[0]), tx.connection.cursor()
    if tx.dialect.name == "sqlite":
        cursor.executemany(
            f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(rows[0]))})",
            [tuple(each.values()) for each in rows],
        )
        return
    with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
        for each in rows:
            copy.write_row(tuple(each.values()))
