from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from precedent.cli.options import archive_option, json_option, open_archive
from precedent.cli.terminal import counted, emit, progress, say, table

if TYPE_CHECKING:
    from precedent.indexer.training.train import Trained


@click.command("train")
@click.option("--kind", metavar="KIND", help="Train only this kind. Default: each that has cases.")
@click.option("--label", metavar="COL", help="The column to learn. Default: the last one given, else the kind's own.")
@click.option(
    "--dxa", metavar="COL", help="The column of lumbar DXA. Default: the last one used, else the one so headed."
)
@click.option(
    "--predict", metavar="COL", help="Learn to predict this label or outcome, and leave the ranking as it is."
)
@click.option(
    "--using", multiple=True, metavar="COL", help="Predict from the scan and these. Default: age, sex and every label."
)
@click.option("--scan-only", is_flag=True, help="Predict from the scan's measurements alone.")
@click.option("--detect", metavar="CLASS", help="The class that the next two are of. Default: yes, else the rarest.")
@click.option("--sensitivity", type=float, metavar="SHARE", help="Call that class readily enough to find this share.")
@click.option("--specificity", type=float, metavar="SHARE", help="Or seldom enough to clear this share of the others.")
@click.option("--forget", is_flag=True, help="Stop predicting the column.")
@archive_option
@json_option
def command(
    kind: str | None, label: str | None, dxa: str | None, predict: str | None, as_json: bool, **how: Any
) -> None:
    """Learn the ranking, or a prediction, from the archive's own cases and labels.

    What is learned is kept only if it does well on patients held out from it. Queries go on meanwhile. Training the
    ranking also brings each prediction up to date.
    """
    from precedent.cli import predictors
    from precedent.learning.prediction import FOLDS

    if predict is None and any(each not in (None, (), False) for each in how.values()):
        raise click.UsageError("say what to predict, with --predict")
    if (predict is not None and (label or dxa)) or (how["using"] and how["scan_only"]):
        raise click.UsageError("--predict does not go with --label or --dxa, nor --using with --scan-only")
    archive = open_archive()
    if predict is None:
        with progress("Training", lambda: sum(each.cases for each in archive.status().kinds.values())) as advance:
            trained = archive.train(kind=kind, label=label, dxa=dxa, advance=advance)
        _report(trained, _show, as_json=as_json)
    elif how.pop("forget"):
        archive.forget_predictor(predict, kind=kind)
    else:
        how["using"] = [] if how.pop("scan_only") else how["using"] or None
        with progress("Training", lambda: FOLDS + 1) as advance:
            learned = archive.train_predictor(predict, kind=kind, advance=advance, **how)
        _report(learned, predictors.show, as_json=as_json)


def _report(found: Sequence[Any], show: Callable[[Any], None], *, as_json: bool) -> None:
    for at, each in enumerate(found):
        if as_json:
            emit(each.to_json())
        else:
            if at:
                say()
            show(each)


def _show(trained: "Trained") -> None:
    from precedent.cli import predictors, scores

    validation = trained.validation
    say(
        (
            f"Trained on {counted(trained.cases, trained.kind + ' case')}"
            + (f", by {trained.label}" if trained.label else ""),
            "bold",
        )
    )
    if validation.rankings:
        say()
        rows = [
            (
                name,
                *map(scores.share, (each.precision, each.mean_average_precision, each.likeness)),
                "kept" * (name == validation.ranking),
            )
            for name, each in validation.rankings.items()
        ]
        table(("Ranking of held-out patients", "P@5", "mAP", "Likeness", ""), rows, numbers=[1, 2, 3])
    scores.rules(validation.rules, kept=validation.rule)
    if trained.subclasses:
        say()
        scores.subclasses(trained.subclasses)
    say()
    say(
        ("Ranks by  ", "dim"),
        f"{validation.ranking}: ",
        ", ".join(f"{name} {weight:g}" for name, weight in trained.weights.items()),
    )
    if trained.predicts:
        say(
            ("Predicts  ", "dim"),
            f"{', '.join(trained.predicts)}; right for {validation.right} of {validation.tested} held-out patients",
        )
        say(
            ("Recall    ", "dim"),
            ", ".join(f"{name} {right} of {of}" for name, (right, of) in validation.recalls.items()),
        )
    scores.notes(trained.notes)
    if trained.calibration:
        say()
        scores.calibration(trained.calibration, trained.calibration_plot)
    for each in trained.predictors:
        say()
        predictors.show(each)
