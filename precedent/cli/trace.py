from pathlib import Path

import click

from precedent.cli.options import anatomy_named, archive_option, json_option
from precedent.cli.terminal import emit, say, table

_ROWS = 20


def _pixel(_: click.Context, __: click.Parameter, typed: str) -> tuple[float, float]:
    try:
        x, y = map(float, typed.strip("()").split(","))
    except ValueError:
        raise click.BadParameter(f"give a pixel's column and row, as in 120,85, not {typed!r}") from None
    return x, y


@click.command("trace")
@click.argument("example")
@click.argument("start", metavar="X,Y", callback=_pixel)
@click.argument("end", metavar="X,Y", callback=_pixel)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), metavar="PNG", help="Draw it in this file.")
@archive_option
@json_option
def command(
    example: str, start: tuple[float, float], end: tuple[float, float], out: Path | None, as_json: bool
) -> None:
    """Follow one vessel between two pixels, and list its diameters.

    EXAMPLE is an angiogram's file, or a case's id or name. Pixels count from 0 at the top left of the scan.
    """
    from precedent.cli import views
    from precedent.indexer import tracing

    trace = tracing.trace(*anatomy_named(example), start, end, out)
    if as_json:
        emit(trace.to_json())
        return
    unit, sizes = trace.unit, f"{min(trace.diameters):.1f} to {max(trace.diameters):.1f}"
    say((f"{trace.distances[-1]:.0f} {unit} long", "bold"), f", {sizes} {unit} wide, tortuosity {trace.tortuosity}")
    views.lesions(trace.lesions)
    last = len(trace.points) - 1
    shown = sorted({*range(0, last, 1 + last // _ROWS), trace.diameters.index(min(trace.diameters)), last})
    rows = [
        ("{:.0f},{:.0f}".format(*trace.points[at]), f"{trace.distances[at]:.1f}", f"{trace.diameters[at]:.1f}")
        for at in shown
    ]
    table(("Pixel", f"Distance, {unit}", f"Diameter, {unit}"), rows, numbers=[1, 2], indent="    ")
    if out:
        views.line("picture", [str(out)])
