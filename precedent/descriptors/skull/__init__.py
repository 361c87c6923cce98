"""Skull cases: the shape of the cranial vault, from a head CT or a 3D photograph."""

from collections.abc import Mapping

from precedent.descriptors.kind import Kind, Measure
from precedent.descriptors.skull import facets, norms
from precedent.descriptors.skull.comparisons import CranialImage, SeverityIndices
from precedent.descriptors.skull.pair import side_by_side
from precedent.descriptors.skull.symbolic import Symbolic
from precedent.records.arrays import Floats
from precedent.records.findings import Anatomy, Findings, Norm
from precedent.records.model import LEARNED
from precedent.records.patient import Facts
from precedent.records.scan import Surface, Volume


class Skull(Kind):
    name = "skull"
    scans = (Volume, Surface)
    analysis_version = 1
    descriptor_version = 1
    measures = (
        Measure("cephalic_index", "Cephalic index", "%", 1, headline="CI"),
        Measure("head_length_mm", "Length", "mm", 1),
        Measure("head_width_mm", "Width", "mm", 1),
        Measure("vault_height_mm", "Vault height", "mm", 1),
        Measure("circumference_mm", "Circumference", "mm", 0),
        Measure("vault_volume_ml", "Vault volume", "ml", 0, headline="Volume"),
        Measure("intracranial_volume_ml", "Intracranial volume", "ml", 0),
        Measure("ssi_a", "Width over length, high (SSI-A)", "", 3),
        Measure("ssi_f", "Width over length, middle (SSI-F)", "", 3),
        Measure("ssi_m", "Width over length, low (SSI-M)", "", 3),
        Measure("interfrontal_angle_deg", "Interfrontal angle", "°", 0, headline="Forehead"),
        Measure("vault_asymmetry_pct", "Vault asymmetry", "%", 1, headline="Asymmetry"),
    )
    traits: Mapping[str, tuple[str, ...]] = {"surface": ("bone", "skin"), "pose": ("landmarks", "automatic")}
    trait_titles: Mapping[str, str] = {"surface": "Surface measured", "pose": "Head aligned by"}
    facets = facets.FACETS
    facet_titles: Mapping[str, str] = {
        "proportions": "Proportions",
        "spectrum": "Outlines",
        "surface": "Whole surface",
        "size": "Size",
        "symbolic": "Local patterns",
    }
    learners = (Symbolic("symbolic"),)
    comparisons = (
        SeverityIndices(),
        CranialImage(),
        Symbolic("symbolic, F plane", planes=("f",)),
        Symbolic("symbolic, LDA", topic_model="lda"),
    )
    remedy = "to change its pose, ingest it again with landmarks"
    label = "diagnosis"
    likeness = "surface"
    # The surface weighs as much as the learned facet, which alone would draw each diagnosis to a point.
    trained_weights: Mapping[str, float] = {
        "proportions": 0.25,
        "spectrum": 0.25,
        "surface": 2,
        "size": 0.15,  # The share of the whole that it has untrained.
        "symbolic": 0.1,
        LEARNED: 2,
    }

    def analyse(self, scan: Volume | Surface) -> Findings:
        from precedent.descriptors.skull.analysis import analyse

        return analyse(scan, self)

    def embed(self, anatomy: Anatomy) -> Mapping[str, Floats]:
        return facets.embed(anatomy)

    def compare(self, one: Anatomy, other: Anatomy) -> Mapping[str, object]:
        return side_by_side(one, other)

    def norms(self, measurements: Mapping[str, float], facts: Facts) -> Mapping[str, Norm]:
        return {name: norm for name, norm in norms.at_age(facts).items() if name in measurements}
