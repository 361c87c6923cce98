from pathlib import Path

import click

from precedent.cli.options import anatomy_named, archive_option, json_option
from precedent.cli.terminal import emit, table
from precedent.records.view import View


@click.command("render")
@click.argument("example")
@click.argument("out", metavar="PNG", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--turn", default=View.turn, type=float, show_default=True, metavar="DEGREES", help="From the front, to the left."
)
@click.option("--tilt", default=View.tilt, type=float, show_default=True, metavar="DEGREES", help="Upwards.")
@click.option("--size", default=800, show_default=True, metavar="PIXELS", help="Of each side.")
@archive_option
@json_option
def command(example: str, out: Path, turn: float, tilt: float, size: int, as_json: bool) -> None:
    """Draw a head or spine CT as a shaded volume, and list the tissues that were found.

    EXAMPLE is a scan's file or folder, or a case's id or name. The web app can show, hide and reshape the tissues.
    """
    from precedent.query import volumes

    view = View(turn=turn, tilt=tilt, size=size)
    tissues = volumes.render(anatomy_named(example)[1], view, out)
    if as_json:
        for each in tissues:
            emit(vars(each))
    else:
        rows = [(each.name, str(each.low_hu), str(each.high_hu), "shown" * each.shown) for each in tissues]
        table(("Tissue", "From HU", "To HU", ""), rows, numbers=[1, 2])
