"""What is reported of an angiogram."""

from precedent.descriptors.kind import Measure
from precedent.descriptors.vessel.segments import Segment
from precedent.descriptors.vessel.study import SIDE_BRANCH, Study
from precedent.descriptors.vessel.tree import STEP

MEASURES: tuple[Measure, ...] = (
    Measure("max_stenosis_pct", "Tightest stenosis", "%", 0, headline="Stenosis"),
    Measure("lesion_count", "Lesions marked", "", 0, headline="Lesions"),
    Measure("minimal_diameter_mm", "Minimal diameter", "mm", 1),
    Measure("reference_diameter_mm", "Reference diameter", "mm", 1),
    Measure("lesion_length_mm", "Lesion length", "mm", 0),
    Measure("proximal_diameter_mm", "Proximal diameter", "mm", 1),
    Measure("main_length_mm", "Length of main branches", "mm", 0),
    Measure("junction_count", "Junctions", "", 0),
    Measure("tortuosity", "Tortuosity", "", 2, headline="Tortuosity"),
    Measure("primary_angle_deg", "Angle to the left (LAO)", "°", 0, circumstance=True),
    Measure("secondary_angle_deg", "Angle to the head (cranial)", "°", 0, circumstance=True),
    Measure("key_frame", "Key frame, from 0", "", 0, circumstance=True),
)
_SIDES, _TILTS = ("RAO", "AP", "LAO"), (" caudal", "", " cranial")
_SQUARE_ON = 10  # Degrees.
_INJECTED = ("left coronary", "right coronary")
TRAITS = {
    "injected": _INJECTED,
    "projection": tuple(side + tilt for side in _SIDES for tilt in _TILTS),
    "lesion_site": (*(each.words for each in Segment), SIDE_BRANCH),
}


def measurements(study: Study, angles: tuple[float, float] | None, key_frame: int) -> dict[str, float]:
    """With no lesion marked there is no stenosis figure and no count, as a zero would read as "none there"."""
    tree, mm = study.tree, study.mm_per_pixel
    found = {"junction_count": (tree.junctions >= 0).sum(), "tortuosity": tree.main_tortuosity, "key_frame": key_frame}
    sizes = {"proximal_diameter_mm": tree.proximal_diameter, "main_length_mm": tree.is_main.sum() * STEP}
    for tightest in study.narrowings[:1]:
        found |= {"max_stenosis_pct": tightest.percent, "lesion_count": len(study.narrowings)}
        sizes |= {
            "minimal_diameter_mm": tightest.minimal,
            "reference_diameter_mm": tightest.reference,
            "lesion_length_mm": tightest.length,
        }
    if mm:
        found |= {name: size * mm for name, size in sizes.items()}
    if angles:
        found |= {"primary_angle_deg": angles[0], "secondary_angle_deg": angles[1]}
    return {each.name: round(float(found[each.name]), each.decimals + 1) for each in MEASURES if each.name in found}


def traits(study: Study, angles: tuple[float, float] | None) -> dict[str, str]:
    found = {"injected": _INJECTED[study.tree.is_right]}
    if angles:
        side, tilt = (1 + (angle > _SQUARE_ON) - (angle < -_SQUARE_ON) for angle in angles)
        found["projection"] = _SIDES[side] + _TILTS[tilt]
    if study.narrowings:
        found["lesion_site"] = study.site(study.narrowings[0].point)
    return found
