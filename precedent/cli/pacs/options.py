"""The options that the PACS commands share."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from precedent.cli.terminal import emit, say
from precedent.records.pacs import Rule, Tls
from precedent.records.patient import MONTHS_PER_UNIT

if TYPE_CHECKING:
    from precedent.indexer.pacs.pull import Noted
    from precedent.indexer.report import Ingested

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)
TIME = click.DateTime(["%H:%M"])
_COLOURS = {"refused": "red", "failed": "red", "skipped": "yellow", "unchanged": "dim"}


def _months(_: click.Context, __: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([dwmy])[a-z]*", typed.strip().lower())):
        raise click.BadParameter("give a number with its unit, as in 18m or 50y")
    return float(found[1]) * MONTHS_PER_UNIT[found[2]]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


rule_options: Callable[[Any], Any] = _together(
    click.option("--modality", "modalities", multiple=True, metavar="CT|XA", help="Only this modality."),
    click.option(
        "--body-part", "body_parts", multiple=True, metavar="PART", help="Only this Body Part Examined, as HEAD."
    ),
    click.option(
        "--description",
        "descriptions",
        multiple=True,
        metavar="WORDS",
        help="Only with these in the study's or series' description.",
    ),
    click.option(
        "--min-age", "min_age_months", callback=_months, metavar="AGE", help="Only patients this old, as 50y."
    ),
    click.option(
        "--max-age", "max_age_months", callback=_months, metavar="AGE", help="Only patients younger than this, as 24m."
    ),
)
tls_options: Callable[[Any], Any] = _together(
    click.option("--tls-ca", "authority", type=FILE, metavar="PEM", help="Trust the other side by this authority."),
    click.option("--tls-cert", "certificate", type=FILE, metavar="PEM", help="This machine's certificate."),
    click.option("--tls-key", "key", type=FILE, metavar="PEM", help="Its key, if that is a file of its own."),
)


def take_rule(options: dict[str, Any]) -> Rule:
    return Rule(**{name: options.pop(name) for name in vars(Rule())})


def take_tls(options: dict[str, Any], *, is_wanted: bool = False) -> Tls | None:
    files = {name: options.pop(name) for name in vars(Tls())}
    return Tls(**files) if is_wanted or any(files.values()) else None


def report(each: "Ingested | Noted", *, as_json: bool) -> None:
    if as_json:
        emit(each.to_json())
    else:
        said = each.reason or f"{getattr(each, 'kind', '')} case {getattr(each, 'case', '')}"
        say((each.status, _COLOURS.get(each.status, "green")), f" {each.source}: {said}")
