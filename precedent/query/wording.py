"""How cases and pulls are spoken of, in the terminal and on the web alike."""

from collections import Counter
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from precedent.descriptors import kind_named
from precedent.descriptors.kind import Measure
from precedent.records.case import Case, quantity, title_and_unit, word
from precedent.records.findings import Norm
from precedent.records.pacs import Failure, Progress
from precedent.records.prediction import Prediction

if TYPE_CHECKING:
    from precedent.query.answer import Answer
    from precedent.store.predictors import Predictor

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


def estimate(name: str, found: Prediction) -> tuple[str, str, str]:
    """What it is of, its value, and how sure it is."""
    title, unit = title_and_unit(name)
    lacking = f"; not knowing {', '.join(title_and_unit(each)[0] for each in found.missing)}" * bool(found.missing)
    lacking += "; learned from invented outcomes" * found.generated
    if found.low is not None and found.high is not None:
        return title, quantity(found.value, unit), f"90% interval {word(found.low)} to {word(found.high)}{lacking}"
    spoken, classes = found.cutoff[0] if found.cutoff else word(found.value), sorted(found.probabilities)
    chance = f"{min(max(found.probabilities[spoken], 0.01), 0.99):.0%}"
    among = "" if classes == ["no", "yes"] else f" among {', '.join(classes)}"
    if found.cutoff:
        side = "over" if found.value == spoken else "under"
        return title, f"{chance} for {spoken}", f"{side} the cut-off of {found.cutoff[1]:.0%}{among}{lacking}"
    return title, spoken, f"with probability {chance}{among}{lacking}"


def predictor(found: "Predictor") -> str:
    if found.day is None:
        return "not predicted until it is trained again"
    if found.method is None:
        return (
            f"not predicted, as {'nothing beat guessing' if found.patients else 'too little was known'} on {found.day}"
        )
    invented = f" ({found.generated:,} generated)" * bool(found.generated)
    bare = ""
    if any(each.is_label for each in found.inputs):
        bare = f", and {f'{found.bare_skill:.0%}' if found.bare_skill else 'none for certain'} without the labels"
    return (
        f"by {found.method}, from {found.patients:,} patients{invented} on {found.day}; "
        f"it removes {found.skill:.0%} of the error of guessing{bare}"
    )


def moment(when: datetime | str) -> str:
    """In this machine's time zone."""
    return f"{(datetime.fromisoformat(when) if isinstance(when, str) else when).astimezone():%Y-%m-%d %H:%M %Z}"


def pulled(progress: Progress) -> str:
    if progress.last_pull is None:
        return "never pulled"
    through = f", complete through {progress.complete_through}" if progress.complete_through else ""
    owed = f", with the days from {progress.resume_from} still to do" if progress.resume_from else ""
    return f"last pulled {moment(progress.last_pull)}{owed or through}"


def failed(failure: Failure) -> str:
    then = "given up until `precedent pacs pull --again`" if failure.is_given_up else "it will be tried again"
    return f"{failure.reason}, on {failure.nights} pull{'s' * (failure.nights > 1)} up to {failure.day}; {then}"
