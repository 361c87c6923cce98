"""How a trained prediction reads in the terminal."""

from precedent.cli import scores
from precedent.cli.terminal import say, table
from precedent.indexer.training.predictor_fit import Learned
from precedent.query import wording
from precedent.records.prediction import CLINICAL


def show(learned: Learned) -> None:
    found = learned.predictor
    say((f"{found.recipe.column} in {found.kind} cases: ", "bold"), wording.predictor(found))
    if learned.scores:
        charted = [each.name for each in found.inputs if each.sort == CLINICAL]
        say(("From  ", "dim"), ", ".join([f"{len(found.inputs) - len(charted)} measurements", *charted]))
        say()
        skill = "Brier skill" if found.classes else "R² of its logarithm" if learned.is_logged else "R²"
        header = ("On held-out patients", f"{skill} (95%)", "Accuracy" if found.classes else "Mean error", "")
        rows = [
            (
                name,
                scores.interval(each.skill),
                scores.share(each.accuracy if found.classes else each.error),
                "kept" * (name == found.method),
            )
            for name, each in learned.scores.items()
        ]
        table(header, rows, numbers=[1, 2])
    if learned.cutoffs:
        say()
        chosen = found.cutoff and found.cutoff[1]
        choices = [
            (
                f"{each.probability:.3f}",
                *map(scores.interval, (each.sensitivity, each.specificity)),
                "kept" * (each.probability == chosen),
            )
            for each in learned.cutoffs
        ]
        table((f"Calling {learned.detects} from", "Sensitivity", "Specificity", ""), choices, numbers=[0])
    if found.features:
        say()
        lost = [(name, f"{each:.3f}") for name, each in found.features.items()]
        table(("Most significant", "Skill lost when shuffled"), lost, numbers=[1])
    scores.notes(learned.notes)
