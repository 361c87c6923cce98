"""How cases and pulls are spoken of, in the terminal and on the web alike."""

from collections import Counter
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from precedent.descriptors import kind_named
from precedent.descriptors.kind import Measure
from precedent.records.case import Case, word
from precedent.records.findings import Norm
from precedent.records.pacs import Failure, Progress

if TYPE_CHECKING:
    from precedent.query.answer import Answer

GENERATED = "generated: labels and outcomes are invented"


def age(months: float | None) -> str:
    if months is None:
        return ""
    return f"{months:.1f} months" if months < 36 else f"{months // 12:.0f} years"


def about(case: Case) -> list[str]:
    facts, stage = case.facts, "" if case.stage == "unknown" else f"{case.stage} surgery"
    foremost = [case.traits[name] for name in islice(kind_named(case.kind).traits, 1)]
    return [
        each
        for each in (
            age(facts.age_months),
            facts.sex,
            facts.study_date and f"scanned {facts.study_date}",
            stage,
            *foremost,
        )
        if each
    ]


def mix(answer: "Answer") -> list[str]:
    """How unlike each other the summarised patients are."""
    parts = []
    if similarities := sorted(each.similarity for each in answer.results if each.similarity is not None):
        ends = dict.fromkeys(f"{each:.1%}" for each in (similarities[0], similarities[-1]))
        parts.append(f"similarity {' to '.join(ends)}")
    classes = Counter(word(each.case.clinical.get(answer.label or "", "not recorded")) for each in answer.results)
    if len(classes) > 1:
        parts.append(f"{answer.label}: {', '.join(f'{count} {name}' for name, count in classes.most_common())}")
    return parts


def norm(found: Norm | None, measure: Measure) -> str:
    if found is None:
        return ""
    return f"normal for age: {measure.show(found.mean)}" + (f", SD {found.sd:g}" if found.sd else "")


def moment(when: datetime | str) -> str:
    """In this machine's time zone."""
    return f"{(datetime.fromisoformat(when) if isinstance(when, str) else when).astimezone():%Y-%m-%d %H:%M %Z}"


def pulled(progress: Progress) -> str:
    if progress.last_pull is None:
        return "never pulled"
    through = f", complete through {progress.complete_through}" if progress.complete_through else ""
    return f"last pulled {moment(progress.last_pull)}{through}"


def failed(failure: Failure) -> str:
    then = "given up until `precedent pacs pull --again`" if failure.is_given_up else "it will be tried again"
    return f"{failure.reason}, on {failure.nights} pull{'s' * (failure.nights > 1)} up to {failure.day}; {then}"
