"""How an answer reads in the terminal."""

from pathlib import Path

from precedent.cli import views
from precedent.cli.terminal import counted, say
from precedent.learning.intervals import Estimate
from precedent.query.answer import Answer, Precedent
from precedent.query.outcomes import Outcome
from precedent.query.wording import age, mix
from precedent.records.case import quantity, title_and_unit


def show(answer: Answer, plate: Path | None) -> None:
    example = answer.example.case
    views.heading(example, "Example  ", answer.example.source)
    views.clinical(example)
    views.headline_measures(example, answer.norms)
    views.flags(example.flags)
    views.estimates(answer.predicted)
    if not answer.results:
        say()
        say("No other patient's case is eligible.")
    elif answer.close_precedent is False:
        say()
        say(("No close precedent.", "red"), " These are the nearest cases, but none is like the example.")
    for note in answer.notes:
        say(note)
    for result in answer.results:
        say()
        _precedent(result)
    _outcomes(answer)
    if plate:
        say()
        say(("Side by side  ", "dim"), str(plate))


def _precedent(result: Precedent) -> None:
    similarity = "" if result.similarity is None else f"similarity {result.similarity:.1%}  "
    views.heading(result.case, f"{result.rank:>2}. {similarity}")
    views.clinical(result.case)
    views.headline_measures(result.case, {})
    for title, parts in result.why.items():
        views.line(title, parts)
    for later in result.after_surgery:
        views.line(
            "later",
            [
                f"{later.title} at {age(later.facts.age_months) or later.facts.study_date}",
                *views.headline_texts(later).values(),
            ],
        )
    views.flags(result.case.flags)
    views.pictures(result.renderings)


def _outcomes(answer: Answer) -> None:
    if not answer.outcomes:
        return
    say()
    caution = ", though none is close" if answer.close_precedent is False else ""
    whom = "this patient" if len(answer.results) == 1 else f"these {len(answer.results):,} patients"
    say((f"What happened to {whom}{caution}", "bold"), (f"  ({'; '.join([*mix(answer), '95% intervals'])})", "dim"))
    for name, procedure in answer.outcomes.items():
        invented = f"  {procedure.generated} generated, with invented outcomes" if procedure.generated else ""
        say(f"  Procedure {name}: {counted(procedure.cases, 'patient')}", (invented, "yellow"))
        for column, outcome in procedure.outcomes.items():
            title, unit = title_and_unit(column)
            missing = f"; {outcome.missing} missing" if outcome.missing else ""
            say(f"    {title}: {_outcome(outcome, unit)}{missing}")


def _outcome(outcome: Outcome, unit: str) -> str:
    if outcome.median and outcome.range:
        low, high = outcome.range
        return (
            f"median {quantity(outcome.median.value, unit)}"
            f"{_interval(outcome.median, 'g')} of {outcome.known}, range {low:g} to {high:g}"
        )
    shares = (
        f"{name} in {each.count} of {outcome.known}{_interval(each.share, '.0%')}"
        for name, each in (outcome.values or {}).items()
    )
    return ", ".join(shares) or "not recorded"


def _interval(estimate: Estimate, style: str) -> str:
    return "" if estimate.low is None else f" ({estimate.low:{style}} to {estimate.high:{style}})"
