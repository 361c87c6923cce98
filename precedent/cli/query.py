from pathlib import Path
from typing import Any

import click

from precedent.cli.options import FOLDER, archive_option, json_option, kind_option, open_archive, where_option
from precedent.cli.terminal import emit, say


def _weights(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name.strip().lower(): float(weight) for name, weight in (each.split("=") for each in typed)}
    except ValueError:
        raise click.BadParameter("write it as surface=2") from None


@click.command("query")
@click.argument("examples", nargs=-1, required=True, metavar="EXAMPLE...")
@click.option("-k", type=int, default=10, show_default=True, metavar="N", help="How many precedents to list.")
@kind_option
@where_option
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="FACET=W",
    callback=_weights,
    help="Give a facet another weight; `status` lists them.",
)
@click.option("--like", multiple=True, metavar="CASE", help="Find cases more like this one too.")
@click.option("--unlike", multiple=True, metavar="CASE", help="Find cases less like this one.")
@click.option("--include-same-patient", is_flag=True, help="Let the example's own patient be among the results.")
@click.option("--given", multiple=True, metavar="COL=VALUE", help="A clinical value for the predictions to use.")
@click.option("--out", type=FOLDER, metavar="DIR", help="Also draw each example with its precedents, in this folder.")
@archive_option
@json_option
def command(examples: tuple[str, ...], out: Path | None, as_json: bool, **question: Any) -> None:
    """List the past cases most like an example, one for each patient.

    An EXAMPLE is a case's id or name, or a file or folder of scans, which are not added to the archive. The
    percentage beside a result is the share of the archive's pairs of patients that are less alike.
    """
    from precedent.cli import answers
    from precedent.indexer.naming import OutputNames
    from precedent.query.answer import Answer

    names, refused, answered = OutputNames(), False, False
    for each in open_archive().query_each(examples, **question):
        if not isinstance(each, Answer):
            refused |= each.status == "refused"
            if as_json:
                emit(
                    {"example": each.source, "status": each.status, "reason": each.reason, "kind": None, "results": []}
                )
            say((each.status, "yellow"), f" {each.source}: {each.reason}", err=True)
            continue
        plate = each.draw(out / f"{names.next(each.example.source)}.png") if out else None
        if as_json:
            emit(each.to_json() | ({"picture": plate} if plate else {}))
        else:
            if answered:
                say()
            answers.show(each, plate)
        answered = True
    raise SystemExit(refused)
