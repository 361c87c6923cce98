"""Spine cases: the density, texture and shape of the vertebral bodies, from a routine CT."""

from collections.abc import Mapping

from precedent.descriptors.kind import Kind
from precedent.descriptors.spine import facets, reading, reference
from precedent.descriptors.spine.calibration import DxaCalibrator
from precedent.descriptors.spine.measures import MEASURES
from precedent.descriptors.spine.protocol import BANDS, NO_BAND
from precedent.records.arrays import Floats
from precedent.records.findings import Anatomy, Correction, Findings, Norm
from precedent.records.model import LEARNED
from precedent.records.patient import Facts
from precedent.records.scan import Volume


class Spine(Kind):
    name = "spine"
    scans = (Volume,)
    analysis_version = 1
    descriptor_version = 1
    measures = MEASURES
    traits: Mapping[str, tuple[str, ...]] = {
        "band": (*BANDS, NO_BAND),
        "contrast": ("none", "arterial", "portal", "unknown"),
        "levels": ("counted", "estimated", "corrected"),
        "estimated_category": ("normal", "osteopenia", "osteoporosis", *map(reference.z_category, (-3, 0))),
    }
    trait_titles: Mapping[str, str] = {"band": "Screening result", "levels": "Vertebra numbering"}
    facets = facets.FACETS
    facet_titles: Mapping[str, str] = {"density": "Bone density", "texture": "Bone texture", "shape": "Size and shape"}
    label = "diagnosis"
    likeness = "density"
    trained_weights: Mapping[str, float] = {"density": 1, "texture": 0.1, "shape": 0.3, LEARNED: 0.7}
    calibrator = DxaCalibrator()

    def analyse(self, scan: Volume) -> Findings:
        from precedent.descriptors.spine.analysis import analyse

        return analyse(scan, self.name)

    def correct(self, anatomy: Anatomy, correction: Correction) -> Findings:
        return self._findings(reading.corrected(anatomy, correction))

    def keep_corrections(self, old: Anatomy, new: Findings) -> Findings:
        kept = {name: old[name] for name in reading.CORRECTIONS if len(old[name])}
        return self._findings({**new.anatomy, **kept}) if kept else new

    def embed(self, anatomy: Anatomy) -> Mapping[str, Floats]:
        return facets.embed(anatomy)

    def compare(self, one: Anatomy, other: Anatomy) -> Mapping[str, object]:
        return {
            "remarks": [
                {level.name: level.remark for level in reading.Reading.of(each).levels} for each in (one, other)
            ]
        }

    def norms(self, measurements: Mapping[str, float], facts: Facts) -> Mapping[str, Norm]:
        """Only a DXA estimate has one: Hounsfield units and CT's areal density are not on the survey's scale."""
        known = "dxa_estimate_g_cm2" in measurements and facts.age_months and facts.sex
        peers = reference.norm(float(facts.age_months or 0) / 12, str(facts.sex)) if known else None
        return (
            {"dxa_estimate_g_cm2": Norm(round(peers[0], 3), round(peers[1], 3), "NHANES 2005 to 2008")} if peers else {}
        )

    def _findings(self, anatomy: Anatomy) -> Findings:
        from precedent.descriptors.spine.report import findings

        return findings(self.name, anatomy)
