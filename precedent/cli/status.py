from typing import TYPE_CHECKING

import click

from precedent.cli.options import archive_option, json_option, open_archive
from precedent.cli.terminal import counted, emit, say, table

if TYPE_CHECKING:
    from precedent.query.overview import KindStatus, Status

_LEVELS_SHOWN = 8


@click.command("status")
@archive_option
@json_option
def command(as_json: bool) -> None:
    """Show what the archive holds, and what it refused."""
    status = open_archive().status()
    if as_json:
        emit(status.to_json())
        return
    say(("Archive  ", "dim"), str(status.archive))
    say(("Catalog  ", "dim"), status.catalog)
    say()
    if status.kinds:
        rows = [
            (name, f"{kind.cases:,}", f"{kind.patients:,}", f"{kind.generated:,}")
            for name, kind in status.kinds.items()
        ]
        table(("Kind", "Cases", "Patients", "Generated"), rows, numbers=[1, 2, 3])
    else:
        say("There are no cases yet. Add some with `precedent ingest FOLDER`.")
    for name, kind in status.kinds.items():
        _learned(name, kind)
    if status.columns:
        say()
        table(
            ("Column", "Role", "Type", "Values"),
            [
                (
                    each.name,
                    each.role,
                    each.type,
                    ", ".join(each.levels[:_LEVELS_SHOWN]) + ", ..." * (len(each.levels) > _LEVELS_SHOWN),
                )
                for each in status.columns
            ],
        )
    _arrivals(status)


def _learned(name: str, kind: "KindStatus") -> None:
    from precedent.query.wording import predictor

    say()
    trained = "not trained"
    if last := kind.training:
        trained = f"trained {last.day} on {counted(last.cases, 'case')}, label {last.label or 'none'}"
    due = f"; training is due, as {kind.training_due}" if kind.training_due else ""
    say((f"{name.title()} ranking  ", "dim"), trained, (due, "yellow"))
    say(("Facet weights  ", "dim"), ", ".join(f"{facet} {weight:g}" for facet, weight in kind.weights.items()))
    if kind.calibrated_against:
        say(("Calibrated against  ", "dim"), kind.calibrated_against)
    for each in kind.predictors:
        say((f"Prediction of {each.recipe.column}  ", "dim"), predictor(each))


def _arrivals(status: "Status") -> None:
    from precedent.query.wording import failed, moment, pulled

    if status.last_ingest:
        say()
        counts = ", ".join(f"{count:,} {name}" for name, count in status.last_ingest.counts.items()) or "nothing new"
        say(("Last ingest  ", "dim"), f"{moment(status.last_ingest.at)}: {counts}")
    for peer in status.pacs:
        say(
            (f"PACS {peer.name}  ", "dim"),
            pulled(peer.progress),
            (f"; {peer.progress.problem}" * bool(peer.progress.problem), "red"),
        )
        for each in peer.failures:
            say(("  failed", "red"), f" study {each.study_uid}: {failed(each)}")
    if status.refused:
        say()
        say((f"{counted(status.refused, 'scan')} refused", "bold"), ", the latest first")
    for refusal in status.latest_refusals:
        item = refusal.name or (f"series {refusal.series_uid}" if refusal.series_uid else "a file")
        say((f"{refusal.day}  ", "dim"), f"{item}: {refusal.reason}")
