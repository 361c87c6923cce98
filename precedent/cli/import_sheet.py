from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from precedent.cli.options import archive_option, json_option, open_archive, say_if_training_is_due
from precedent.cli.terminal import counted, emit, say, table

if TYPE_CHECKING:
    from precedent.indexer.sheets import ImportReport


@click.command("import")
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--kind", metavar="KIND", help="Match only cases of this kind.")
@click.option("--outcome", "outcomes", multiple=True, metavar="COL", help="Take this column as an outcome.")
@click.option("--label", "labels", multiple=True, metavar="COL", help="Take this column as a label.")
@click.option("--keep-text", multiple=True, metavar="COL", help="Keep this column of free text.")
@click.option("--missing", multiple=True, metavar="[COL=]CODE", help="Take this code, such as 999, as no value.")
@click.option("--key", metavar="COL", help="The column that says which case a row is about.")
@click.option("--worksheet", metavar="NAME", help="The worksheet of a workbook to read.")
@click.option("--dates", "date_order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2021.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1,234.")
@click.option("--dry-run", is_flag=True, help="Show what would match, and change nothing.")
@archive_option
@json_option
def command(sheet: Path, as_json: bool, **options: Any) -> None:
    """Add labels and outcomes from a CSV, TSV or xlsx sheet.

    Rows are matched by a column headed case, file, accession or mrn. Columns that identify patients are dropped.
    """
    archive = open_archive()
    report = archive.import_sheet(sheet, **options)
    if as_json:
        emit(report.to_json())
    else:
        _show(report)
    say_if_training_is_due(archive)
    raise SystemExit(bool(report.problems))


def _show(report: "ImportReport") -> None:
    rows = [
        (each.header, each.name, each.role, each.type, f"{each.filled:,}", f"{each.replaced:,}", each.note)
        for each in report.columns
    ]
    if rows:
        table(("Column", "Stored as", "Role", "Type", "Filled", "Replaces", ""), rows, numbers=[4, 5])
    for column in report.dropped:
        say(("dropped", "yellow"), f" {column.header}: {column.reason}")
    alike = defaultdict(list)
    for problem in report.problems:
        alike[problem.status, problem.reason].append(str(problem.row))
    for (status, reason), numbers in alike.items():
        say((status, "red"), f" row{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {reason}")
    matched = f"{report.rows_matched:,} of {counted(report.rows_read, 'row')} matched by {report.key_header}"
    changed = counted(report.cases_changed, "case")
    say((f"{matched}; {changed} would change (dry run)" if report.dry_run else f"{matched}; {changed} changed", "bold"))
