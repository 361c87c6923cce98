"""The names that people give to columns, and what they mean."""

import re
import unicodedata
from collections.abc import Callable

KEYS = ("case", "file", "accession", "mrn")
"""From the most exact to the least."""

TIME_UNIT = "days?|d|weeks?|wks?|w|months?|mths?|mos?|m|years?|yrs?|y"
_NUMBER = "(id|no|nr|num|number)"
_SCAN = "(scan|study|exam|ct|photo|photograph|imaging|image|acquisition)"
_SURGERY = "(surgery|operation|op|procedure)"
_QUALIFIERS = (
    "of|at|and|or|(pre|post|intra|peri)(_?op(erative)?)?|first|second|last|latest|initial|final|primary|secondary"
    f"|main|other|prior|previous|baseline|[0-9]+(st|nd|rd|th|{TIME_UNIT})?|{TIME_UNIT}"
)

# These are matched against a whole name without its underscores, so `D.O.B.` and `FileName` need no entry.
_MEANINGS = {
    "case": "case(id)?",
    "file": "(scan|image|mesh|photo)?file(name|path)?|path",
    "accession": f"accession{_NUMBER}?|acc{_NUMBER}",
    "mrn": f"(patient|pt)?mrn{_NUMBER}?|medicalrecord|(medicalrecord|medrec|record|mr|hospital|chart)(no|nr|num|number)"
    f"|(patient|pat|pt){_NUMBER}",
    "patient": f"patient(code)?|(subject|participant)(code|{_NUMBER})?|study(code|id)",
    "study_date": f"{_SCAN}date|dateof{_SCAN}",
    "birth_date": "(patients?)?(dob|birthdate|dateofbirth|birthday|born)",
    "sex": "(patients?)?(sex|gender)(mf|fm)?",
    "age": f"(patients?|{_SCAN})?age((at)?{_SCAN})?(in)?(?P<unit>{TIME_UNIT})?",
    "procedure": f"(surgical|primary)?{_SURGERY}(name|type|performed)?|(type|name)of{_SURGERY}",
    "surgery_date": f"{_SURGERY}date|dateof{_SURGERY}|dos",
    "site": "(study)?(site|hospital|cent(er|re)|institution)(name)?",
    "surgeon": "(primary|lead|operating|attending)?surgeon(name)?",
    "diagnosis": "(primary|main|clinical)?(diagnosis|dx)(name)?",
}
STANDARD_LABELS = ("procedure", "surgery_date", "site", "surgeon", "diagnosis")


def words(pattern: str) -> re.Pattern[str]:
    """Finds any of the alternatives as whole words of a snake-case name."""
    return re.compile(f"(?:^|_)(?:{pattern})(?:_|$)")


def _only(subjects: str, fillers: str) -> Callable[[str], bool]:
    """Tests for a name that has one of the subjects, and no word that could change what it is about."""
    subject = words(f"({subjects})[0-9]*")
    known = re.compile(f"(?<![^_])({subjects}|{fillers}|{_QUALIFIERS})[0-9]*(?![^_])")
    return lambda name: bool(subject.search(name)) and not known.sub("", name).strip("_")


_YES_NO_OUTCOMES = (
    "transfus(ions?|ed)|complications?|re_?op(erations?|erated)?|revisions?|re_?admi(ssions?|tted)|mortality|death|died"
    "|re_?interventions?|revasculari[sz](ations?|ed)|restenosis"
)
_OUTCOMES = (
    "blood_?loss|ebl|(operating|operative|operation|op|or|surgery|surgical|procedure|theatre)_(room_)?(time|duration)"
    "|(duration|length)_of_(surgery|operation)|p?rbcs?|los|stay|(icu|picu|hospital)_days|days_in_(icu|hospital)"
    "|follow_?up|fu|f_u|whitt?aker|outcomes?|recurrence|relapse|adverse_events?|clavien|mace|survival"
)
YES_NO_OUTCOME = words(_YES_NO_OUTCOMES)
_OUTCOME = words(_OUTCOMES)
_BEFOREHAND = words("pre_?op(erative)?|prior|previous|history|age|date|pregnancy|birth")
_CATEGORY = _only(
    f"{_YES_NO_OUTCOMES}|{_OUTCOMES}|{_SURGERY}|side|laterality|sutures?|syndrom(e|ic)|group|arm|cohort|class|category"
    "|type|subtype|grade|stage|severity|status|technique|approach|treatment|diagnos[ie]s|dx|label|vessels?|levels?"
    "|sex|gender|(cranio)?synostosis|fractures?|lesions?|implant|device|gene|mutation|indication|classification",
    "name|affected|involved|fused|performed|surgical|clinical|genetic|study|fusion|repair|dindo|score|[a-z]",
)
_EVENT = _only(
    f"{_YES_NO_OUTCOMES}|{_SCAN}|{_SURGERY}|dos|follow_?up|fu|f_u|discharged?|admission|admitted|diagnos(is|ed)|dxa|dexa"
    "|mri|x_?ray|angio(gram|graphy)?|cath|pci|cabg|visit|clinic|consult(ation)?|referral|review|assessment|seen"
    "|presentation|treatment|therapy|helmet|fracture|injury|recurrence|relapse|removal|repair|operated|scanned",
    "date|dt|day|time|on|start|end|next|index|hospital|icu|dd|mm|yy(yy)?",
)
_QUANTITY = words(
    f"{_OUTCOMES}|weight|wt|bw|birthweight|mass|height|length|size|volume|area|count|score|dose|dlp|time|duration|age"
    "|costs?|charges?|platelets?|plt|wbc|leu[ck]ocytes|neutrophils|ferritin|troponin|(nt_?)?(pro_?)?bnp|ck|dimer"
    "|[mnpuμk]?g|grams?|[mduμ]?l|[mc]m[23]?|cc|iu|[mnpuμ]?mol|mgy|min(ute)?s?|sec(ond)?s?|hours|days|usd|eur|gbp"
)
_NUMBERING = words(f"({_NUMBER}|code|ref)$")


def snake(header: str) -> str:
    text = unicodedata.normalize("NFKC", header).replace("#", " no ").replace("%", " pct ")
    # Two small letters before the capital, so that `BloodLoss` is split but `mL` is not.
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text.replace("mmHg", "mmhg"))
    return "_".join(re.findall(r"[^\W_]+", text.lower()))


def meaning(name: str) -> str | None:
    # A header may spell out its format: `Scan date (dd/mm/yyyy)`.
    squeezed = re.sub("(dd|mm|yy){3,4}$", "", name.replace("_", ""))
    return next((meant for meant, pattern in _MEANINGS.items() if re.fullmatch(pattern, squeezed)), None)


def age_unit(name: str) -> str | None:
    match = re.fullmatch(_MEANINGS["age"], name.replace("_", ""))
    return match["unit"] if match else None


def is_outcome(name: str) -> bool:
    return bool(_OUTCOME.search(name) or YES_NO_OUTCOME.search(name)) and not _BEFOREHAND.search(name)


def is_clinical(name: str) -> bool:
    """Whether the name alone says that the column's words are not people's names."""
    return meaning(name) in STANDARD_LABELS or _CATEGORY(name)


def is_event(name: str) -> bool:
    """Whether the name alone says that the column's dates are not birth dates."""
    return meaning(name) in ("study_date", "surgery_date") or _EVENT(name)


def is_quantity(name: str) -> bool:
    """Whether the name alone says that the column's numbers are measured, and not issued."""
    return bool(_QUANTITY.search(name)) and not is_numbering(name)


def is_numbering(name: str) -> bool:
    return bool(_NUMBERING.search(name))


def is_age_in_days(name: str) -> bool:
    parts = set(name.split("_"))
    return "age" in parts and bool(parts & {"d", "day", "days"}) and not parts & {"gestational", "gest", "birth"}
