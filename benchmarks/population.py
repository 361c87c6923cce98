"""Archives of any size: a few generated heads, trained on, and then copied with their vectors jittered."""

from datetime import timedelta

import numpy as np
import sqlalchemy as sa

from precedent.store import models, schema, vectors
from tests.support import clinic

_BLOCK = 10_000


def populate(archive, size):
    """Returns some of the cases' ids. The copies have no anatomy, and their pictures are stubs."""
    rng = np.random.default_rng(0)
    names = clinic.fill(archive, sagittal=10, metopic=8, coronal=6, normal=8)
    clinic.label(
        archive,
        procedure={name: rng.choice(["strip craniectomy", "vault remodelling"]) for name in names},
        blood_loss_ml={name: rng.integers(20, 400) for name in names},
        transfusion={name: rng.choice(["yes", "no"]) for name in names},
    )
    archive.train()
    with archive.catalog.writing() as tx:
        model, originals = models.required(tx, "skull"), tx.execute(schema.cases.select()).mappings().all()
        views = np.array([vectors.views(tx, model, each["id"]) for each in originals])
        roles = list(tx.scalars(sa.select(schema.renderings.c.role).distinct()))
        for start in range(len(originals), size, _BLOCK):
            numbers = range(start, min(start + _BLOCK, size))
            ids = [f"c-{rng.bytes(6).hex()}" for _ in numbers]
            picks = rng.integers(len(originals), size=len(ids))
            copies = [
                {**originals[pick], "id": case, "patient": f"p{case[1:]}", "name": None, "study_uid": f"1.2.{number}"}
                | {
                    "sex": "FM"[number % 2],
                    "age_months": number % 100 / 4,
                    "added": originals[0]["added"] + timedelta(0, number),
                }
                for number, case, pick in zip(numbers, ids, picks, strict=True)
            ]
            tx.execute(schema.cases.insert(), copies)
            jittered = views[picks] + rng.normal(0, 0.4, (len(ids), 1, model.width)) * views.std(axis=(0, 1))
            rows = [
                {"model_id": model.id, "case_id": case, "stamp": 0, "views": own.astype("<f4").tobytes()}
                for case, own in zip(ids, jittered, strict=True)
            ]
            tx.execute(schema.vectors.insert(), rows)
            stubs = [
                {"case_id": case, "role": role, "position": at, "png": b""}
                for case in ids
                for at, role in enumerate(roles)
            ]
            tx.execute(schema.renderings.insert(), stubs)
        if tx.dialect.name == "postgresql":
            tx.exec_driver_sql("ANALYZE")  # As its own daemon would have by the time that an archive was this large.
        return list(tx.scalars(sa.select(schema.cases.c.id).order_by(schema.cases.c.id).limit(200)))
