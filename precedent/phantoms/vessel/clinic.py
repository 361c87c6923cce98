"""A catheter laboratory's patients, with treatments and outcomes that are invented but plausible."""

from datetime import date, timedelta
from functools import partial

import numpy as np

from precedent.descriptors.vessel.segments import Segment
from precedent.phantoms.vessel import chest
from precedent.phantoms.vessel.c_arm import SIDE, VIEWS, Exposure, Shoot
from precedent.phantoms.vessel.coronaries import Artery, Coronaries, Stenosis
from precedent.phantoms.visit import Visit
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Angiogram

_SEED = 3
"""Keeps these patients' draws apart from another clinic's."""
_FRAMES = 6
_RUNS: tuple[tuple[Artery, str, tuple[Segment, ...]], ...] = (
    ("RCA", "LAO", (Segment.PROXIMAL_RCA, Segment.MID_RCA)),
    ("LCA", "RAO cranial", (Segment.MID_LAD,)),
    ("RCA", "RAO", (Segment.MID_RCA,)),
    ("LCA", "RAO caudal", (Segment.PROXIMAL_CIRCUMFLEX, Segment.PROXIMAL_LAD)),
)
"""Each with the segments that it shows well."""
_TREATED_FROM_PCT = 62


def visits(patient: int) -> list[Visit]:
    """The same number always gives the same patient."""
    rng = np.random.default_rng([patient, _SEED])
    artery, view, segments = _RUNS[patient % len(_RUNS)]
    stenosis = Stenosis(Segment(rng.choice(segments)), rng.uniform(50, 82), rng.uniform(8, 16), rng.uniform(0.35, 0.7))
    day = date(2020, 1, 6) + timedelta(int(rng.integers(1400)))
    years, sex = int(rng.integers(45, 85)), str(rng.choice(["F", "M"], p=[0.3, 0.7]))
    return [
        Visit(
            identity=Identity(
                issuer="Precedent phantoms", patient_id=f"HEART{patient:04}", accession=f"X{patient:04}A"
            ),
            facts=Facts(age_months=12 * years, sex=sex, study_date=day, generated=True),
            chart={"artery": artery, "view": view} | _treatment(stenosis, rng),
            scan=partial(_scan, patient, artery, view, stenosis),
        )
    ]


def _scan(patient: int, artery: Artery, view: str, stenosis: Stenosis) -> Angiogram:
    rng = np.random.default_rng([patient, _SEED, 1])
    shoot = Shoot(Coronaries.random(rng, artery).narrowed(stenosis), Exposure.random(rng, VIEWS[artery][view]), rng)
    if patient % 5 == 3:
        shoot.add(chest.metal(rng, SIDE))
    return shoot.run(_FRAMES)


def _treatment(stenosis: Stenosis, rng: np.random.Generator) -> dict[str, object]:
    is_stented = stenosis.percent + rng.normal(0, 5) > _TREATED_FROM_PCT
    risk = np.interp(stenosis.length_mm, (8, 16), (0.05, 0.3)) if is_stented else 0.25
    return {
        "procedure": "stent" if is_stented else "medical therapy",
        "site": rng.choice(["North", "South"]),
        "reintervention": "yes" if rng.random() < risk else "no",
        "length of stay (days)": int(is_stented + rng.integers(2)),
    }
