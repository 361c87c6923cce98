"""DXA-equivalent density and scores, once a site has paired its own CTs with DXA."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from precedent.descriptors.spine import agreement, dxa
from precedent.descriptors.spine.protocol import BANDS
from precedent.records.case import Case, Column
from precedent.records.findings import Calibrated

LEAST_LEVELS = 2
_PLAUSIBLE_G_CM2 = (0.3, 2.2)
_ESTIMATES = ("dxa_estimate_g_cm2", "dxa_error_g_cm2", "t_score", "z_score", "score_error", "estimated_category")
_NONE, _DOUBTED = "no DXA estimate: ", "the DXA estimate is too hopeful: "
_DXA = re.compile(r"(^|_)(de?xa|a?bmd|m?g_cm2)(_|$)")
# A header with any other word, such as FN for the femoral neck, may be of another bone.
_WORDS = re.compile(r"(_(de?xa|a?bmd|m?g|cm2|l1_?(to_)?l?4|ls|lumbar|spine|ap|pa|bone|mineral|density|value|result))+")
_OF_THE_SPINE = re.compile(r"(^|_)(l1|ls|lumbar|spine)")


class DxaCalibrator:
    instrument = "lumbar DXA in g/cm²"

    def columns(self, columns: Sequence[Column]) -> list[str]:
        numbers = [each.name for each in columns if each.type == "number"]
        names = [name for name in numbers if _DXA.search(name) and _WORDS.fullmatch("_" + name.replace("_total", ""))]
        return [name for name in names if _OF_THE_SPINE.search(name)] or names

    def fit(self, cases: Sequence[Case], column: str) -> Calibrated:
        paired = [case for case in cases if _has_levels(case) and _reading(case, column)]
        real = [case for case in paired if not case.facts.generated]
        usable = {case.patient: case for case in sorted(real or paired, key=_is_corrected)}.values()
        areal = np.array([case.measurements["abmd_g_cm2"] for case in usable])
        measured = np.array([_reading(case, column) for case in usable])
        line = dxa.fit(areal, measured)
        if line is None:
            reason = (
                f"it needs {dxa.MIN_PAIRS} patients with two usable levels and {self.instrument}, and has {len(areal)}"
                if len(areal) < dxa.MIN_PAIRS
                else "CT does not predict it in these patients"
            )
            return Calibrated(column=column, pairs=len(areal), line=None, note=f"No line to {column}: {reason}.")
        return Calibrated(
            column=column,
            pairs=len(areal),
            line=asdict(line) | {"generated": not real, "corrected": all(map(_is_corrected, usable))},
            note=f"Line from CT to {column}, in g/cm², from {len(areal)} {'patients' if real else 'generated pairs'}",
            agreement=agreement.figures(areal, measured, line),
            plot=agreement.plot(areal, measured, line, generated=not real),
        )

    def estimated(self, case: Case, line: Mapping[str, float] | None) -> Case:
        case = replace(
            case,
            measurements={name: value for name, value in case.measurements.items() if name not in _ESTIMATES},
            traits={name: value for name, value in case.traits.items() if name not in _ESTIMATES},
            flags=tuple(flag for flag in case.flags if not flag.startswith((_NONE, _DOUBTED))),
        )
        if line is None:
            return case
        found = _estimate(case, **line)
        if isinstance(found, str):
            return replace(case, flags=(*case.flags, _NONE + found))
        scores = {"t_score": found.t_score, "z_score": found.z_score, "score_error": found.score_error}
        is_weak = case.measurements["fractures"] or case.traits["band"] == BANDS[0]
        doubts = [f"{_DOUBTED}the CT shows a fracture or weak bone"] if is_weak and found.category == "normal" else []
        return replace(
            case,
            measurements={
                **case.measurements,
                "dxa_estimate_g_cm2": round(found.dxa_g_cm2, 3),
                "dxa_error_g_cm2": round(found.error_g_cm2, 3),
                **{name: round(score, 2) for name, score in scores.items() if score is not None},
            },
            traits={**case.traits, "estimated_category": found.category},
            flags=(*case.flags, *doubts),
        )


def _estimate(case: Case, *, generated: float, corrected: float, **line: float) -> dxa.Estimate | str:
    """Or the reason that there is none."""
    months, sex = case.facts.age_months, case.facts.sex
    if generated and not case.facts.generated:
        return "the line was fitted to generated pairs"
    if months is None or sex is None:
        return "it needs the patient's age and sex"
    if not _has_levels(case):
        return "it needs two usable levels of L1 to L4"
    if corrected and not _is_corrected(case):
        return "the tube voltage or contrast cannot be corrected for, as it was in the scans that the line is from"
    found = dxa.estimate(dxa.Line(**line), case.measurements["abmd_g_cm2"], months / 12, sex)
    return found or "the density is beyond what the line was fitted to, or the age is beyond the reference"


def _reading(case: Case, column: str) -> float | None:
    """In g/cm2, from either that or mg/cm2: no bone is in both ranges."""
    value, (low, high) = float(case.clinical.get(column, 0)), _PLAUSIBLE_G_CM2
    return next((each for each in (value, value / 1000) if low < each < high), None)


def _has_levels(case: Case) -> bool:
    return case.measurements["usable_levels"] >= LEAST_LEVELS


def _is_corrected(case: Case) -> bool:
    return "corrected_hu" in case.measurements
