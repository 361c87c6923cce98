"""Vessel cases: the coronary tree and its lesions, from an X-ray angiogram."""

from collections.abc import Mapping

from precedent.descriptors.kind import Kind
from precedent.descriptors.vessel import facets
from precedent.descriptors.vessel.measures import MEASURES, TRAITS
from precedent.descriptors.vessel.study import Study
from precedent.records.arrays import Floats
from precedent.records.findings import Anatomy, Findings
from precedent.records.lumen import Lesion, Pixel, Trace
from precedent.records.model import LEARNED
from precedent.records.scan import Angiogram


class _Tracer:
    def lesions(self, anatomy: Anatomy) -> list[Lesion]:
        study = Study.from_arrays(anatomy)
        return [study.lesion(each) for each in study.narrowings]

    def trace(self, anatomy: Anatomy, start: Pixel, end: Pixel) -> Trace:
        from precedent.descriptors.vessel.tracing import between

        return between(Study.from_arrays(anatomy), start, end)

    def draw(self, anatomy: Anatomy, trace: Trace) -> bytes:
        from precedent.descriptors.vessel.pictures import traced

        return traced(Study.from_arrays(anatomy), anatomy["picture"], trace)


class Vessel(Kind):
    name = "vessel"
    scans = (Angiogram,)
    analysis_version = 1
    descriptor_version = 1
    measures = MEASURES
    traits: Mapping[str, tuple[str, ...]] = TRAITS
    trait_titles: Mapping[str, str] = {"injected": "Artery filled", "lesion_site": "Tightest lesion in"}
    facets = facets.FACETS
    facet_titles: Mapping[str, str] = {
        "layout": "Artery and view",
        "branching": "Branching",
        "calibre": "Calibre",
        "lesions": "Lesions",
    }
    remedy = "to use another frame, ingest that frame as a picture"
    label = "artery"
    likeness = "layout"
    trained_weights: Mapping[str, float] = {**{each.name: each.weight for each in facets}, LEARNED: 1}
    tracer = _Tracer()

    def analyse(self, scan: Angiogram) -> Findings:
        from precedent.descriptors.vessel.analysis import analyse

        return analyse(scan, self.name)

    def embed(self, anatomy: Anatomy) -> Mapping[str, Floats]:
        return facets.embed(anatomy)

    def compare(self, one: Anatomy, other: Anatomy) -> Mapping[str, object]:
        return {"trees": [Study.from_arrays(each).guide() for each in (one, other)]}
