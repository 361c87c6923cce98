"""How a case is spoken of, in the terminal and on the web alike."""

from itertools import islice

from precedent.descriptors import kind_named
from precedent.records.case import Case
from precedent.records.findings import Norm

GENERATED = "generated: labels and outcomes are invented"


def age(months: float | None) -> str:
    if months is None:
        return ""
    return f"{months:.1f} months" if months < 36 else f"{months // 12:.0f} years"


def about(case: Case) -> list[str]:
    facts, stage = case.facts, "" if case.stage == "unknown" else f"{case.stage} surgery"
    foremost = [case.traits[name] for name in islice(kind_named(case.kind).traits, 1)]
    return [each for each in (age(facts.age_months), facts.sex, str(facts.study_date or ""), stage, *foremost) if each]


def norm(found: Norm | None) -> str:
    if found is None:
        return ""
    return f"normal for age {found.mean:g}" + (f", SD {found.sd:g}" if found.sd else "")
