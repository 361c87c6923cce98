"""How the figures of training and evaluation read in the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

from precedent.cli.terminal import counted, say, table

if TYPE_CHECKING:
    from precedent.indexer.training.closeness import RuleScore
    from precedent.indexer.training.correlate import Correlations
    from precedent.indexer.training.evaluate import Evaluation
    from precedent.learning.intervals import Estimate
    from precedent.query.overview import Subclass
    from precedent.records.findings import Calibrated


def share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def calibration(found: "Calibrated", plot: Path | None) -> None:
    say((found.note, "bold" if found.line else "yellow"))
    if plot:
        names = ("slope", "intercept", "r", "rmse", "bias", "lower_limit", "upper_limit", "auc")
        header = ("On held-out patients", "Slope", "Intercept", "r", "RMSE", "Bias", "95% from", "to", "AUC")
        rows = [(line, *(share(figures[name]) for name in names)) for line, figures in found.agreement.items()]
        table(header, rows, numbers=range(1, len(header)))
        say(("Bland-Altman  ", "dim"), str(plot))


def evaluation(found: "Evaluation") -> None:
    say(
        (f"{found.label} among {counted(sum(found.classes.values()), found.kind + ' case')}", "bold"),
        f", in {found.folds} folds of patients, with 95% intervals",
    )
    say()
    rows = [
        (
            name,
            *map(interval, (each.precision, each.class_mean_precision, each.mean_average_precision, each.accuracy)),
            share(each.likeness.value if each.likeness else None),
        )
        for name, each in found.scores.items()
    ]
    rows.append(("chance", *map(share, astuple(found.chance)), ""))
    table(("", f"P@{found.k}", f"Class-mean P@{found.k}", "mAP", "Accuracy", "Likeness"), rows, numbers=[5])
    say()
    recalls = [
        (name, *(share(row[at].value) for at, row in enumerate(each.confusion))) for name, each in found.scores.items()
    ]
    table(("Recall", *found.classes), recalls, numbers=range(1, len(found.classes) + 1))
    say()
    confusion = zip(found.classes.items(), list(found.scores.values())[-1].confusion, strict=True)
    table(
        ("Fused: true, and predicted", *found.classes),
        [(f"{name} ({count})", *map(interval, row)) for (name, count), row in confusion],
    )
    rules(found.rules)
    notes(found.notes)


def notes(found: Sequence[str]) -> None:
    for note in found:
        say(("Note      ", "dim"), (note, "yellow"))


def correlations(found: "Correlations") -> None:
    say((f"{found.label} against each {found.kind} measurement", "bold"), ", with 95% intervals")
    say()
    rows = [
        (
            name,
            str(each.patients),
            interval(each.spearman, "+"),
            interval(each.pearson, "+"),
            f"{each.p_adjusted:.2g}",
        )
        for name, each in found.correlations.items()
    ]
    table(("", "Patients", "Spearman", "Pearson", "p, adjusted"), rows, numbers=[1, 4])


def rules(found: Mapping[str, "RuleScore"], kept: str | None = None) -> None:
    if found:
        say()
        rows = [(name, *map(share, astuple(each)), "kept" * (name == kept)) for name, each in found.items()]
        table(
            ("No close precedent", "Hidden class rejected", "Others rejected", "Accuracy", "Two-stage", ""),
            rows,
            numbers=[1, 2, 3, 4],
        )


def subclasses(found: Sequence["Subclass"]) -> None:
    table(
        ("Subclass", "Cases", "Silhouette", "Of a Gaussian", "Groups are", "Against the rest of its class"),
        [
            (
                each.name,
                f"{each.cases:,}",
                f"{each.silhouette:.2f}",
                f"{each.gaussian_silhouette:.2f}",
                "distinct" if each.distinct else "parts of a continuum",
                each.description,
            )
            for each in found
        ],
        numbers=[1, 2, 3],
    )


def interval(each: "Estimate", sign: str = "") -> str:
    return f"{each.value:{sign}.3f}" + ("" if each.low is None else f" ({each.low:{sign}.2f}, {each.high:{sign}.2f})")
