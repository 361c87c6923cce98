"""The key column, and the cases that each of its cells could mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from precedent.indexer.sheets import headers, paths
from precedent.indexer.sheets.options import SheetOptions
from precedent.indexer.sheets.table import Series, Table
from precedent.records.errors import UsageError
from precedent.store import cases, clinical
from precedent.store.catalog import Transaction
from precedent.store.clinical import Chart
from precedent.store.pseudonyms import Handle, Pseudonyms


@dataclass(frozen=True)
class Key:
    series: Series
    scheme: str
    cases: dict[str, list[Chart]]
    """By cell, and of every kind. A cell that fits no case is left out."""


def choose_key(tx: Transaction, pseudonyms: Pseudonyms, table: Table, options: SheetOptions) -> Key:
    def read_as(series: Series, scheme: str) -> Key:
        return Key(series, scheme, look_up(tx, pseudonyms, scheme, series.distinct))

    if options.key:
        named = next(series for series in table.series if series.name == headers.snake(options.key))
        if named.meaning in headers.KEYS:
            return read_as(named, named.meaning)
        fitting = [key for scheme in headers.KEYS if (key := read_as(named, scheme)).cases]
        if not fitting and (numbered := look_up(tx, pseudonyms, "numbered", named.distinct)):
            return Key(named, "file", numbered)  # As research sets call subject 12 `verse012.nii.gz`.
        if len(fitting) != 1:
            what = " and ".join(key.scheme for key in fitting) or "nothing"
            raise UsageError(f"--key {options.key} matches {what} in the archive; head it case, file, accession or mrn")
        return fitting[0]
    found = [(series, scheme) for scheme in headers.KEYS for series in table.series if series.meaning == scheme]
    # An empty column is no key, and `Case` often just counts the rows.
    usable = (read_as(series, scheme) for series, scheme in found if series.distinct)
    return next((key for key in usable if key.cases or key.scheme != "case"), None) or read_as(*found[0])


def look_up(
    tx: Transaction, pseudonyms: Pseudonyms, scheme: str, cells: Iterable[str], *, dicom_only: bool = False
) -> dict[str, list[Chart]]:
    """The cases behind the most exact reading of each cell that has any."""
    if scheme == "file":
        wanted = paths.handles(pseudonyms, cells)
    else:
        wanted = {cell: _handles(pseudonyms, scheme, cell) for cell in cells}
    handles = {handle for each in wanted.values() for handle in each}
    ids = {handle: [handle.value] for handle in handles} if scheme == "case" else cases.look_up(tx, handles)
    charts = clinical.charts(tx, (case for each in ids.values() for case in each))
    eligible = {case for case, chart in charts.items() if not (dicom_only and chart.name)}
    found = {}
    for cell, readings in wanted.items():
        for handle in readings:
            if fitting := [charts[case] for case in ids.get(handle, ()) if case in eligible]:
                found[cell] = paths.with_same_ending(cell, fitting) if handle.scheme == "filed" else fitting
                break
    return found


def as_typed(number: str) -> str:
    """A record number without the formatting that a spreadsheet gave it: `12345.0`, `12,345`, `="012345"`."""
    if match := re.fullmatch(r"""(\d+)[.,]00?|="(.+)"|'(\d+)""", number):
        return next(filter(None, match.groups()))
    return re.sub(r"\D", "", number) if re.fullmatch(r"\d{1,3}(,\d{3})+", number) else number


def is_rounded(number: str) -> bool:
    return bool(re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", number))


def _handles(pseudonyms: Pseudonyms, scheme: str, cell: str) -> list[Handle]:
    """From the most exact to the least."""
    if scheme == "case":
        return [Handle("case", cell.lower())]
    if scheme == "numbered":
        return [Handle(scheme, as_typed(cell).lstrip("0"))]
    spellings = dict.fromkeys((cell, as_typed(cell)))
    return [
        handle for each in spellings for handle in pseudonyms.number("mrn" if scheme == "mrn" else "accession", each)
    ]
