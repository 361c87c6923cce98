"""How many cases there are under each filter that a gallery offers.

One pass over the catalog counts every combination of the offered fields' values. Any choice among them is then
arithmetic on that table, whose size does not grow with the archive.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from precedent.descriptors import kind_named
from precedent.query import filters
from precedent.records.arrays import Ints, Labels, Mask
from precedent.records.case import Column, word
from precedent.records.filter import KIND, Field, Filter
from precedent.store import cases, settings
from precedent.store.catalog import Transaction
from precedent.store.filters import SURGERY_DATE

_MOST_LEVELS, _MOST_COLUMNS = 24, 12
_MOST_TABLES = 64
_PATIENCE = 20
"""While cases keep arriving, a table is kept for this many times as long as it took to make."""


@dataclass(frozen=True, eq=False)
class Table:
    fields: Sequence[Field]
    levels: Sequence[Labels]
    """Each field's values in words, where "" is no value."""
    rows: Ints
    """(fields, combinations), numbering the levels."""
    counts: Ints

    def total(self, chosen: Sequence[Filter]) -> int:
        return int(self.counts[self._passing(chosen)].sum())

    def options(self, chosen: Sequence[Filter]) -> dict[str, dict[str, int]]:
        """For each field, what choosing each of its values would leave, given the choices in the others."""
        found = {}
        for field, levels, row in zip(self.fields, self.levels, self.rows, strict=True):
            passing = self._passing([each for each in chosen if each.field.name != field.name])
            counts = np.bincount(row[passing], self.counts[passing], len(levels)).astype(int).tolist()
            found[field.name] = {
                name: count for name, count in zip(levels.tolist(), counts, strict=True) if name and count
            }
        return found

    def _passing(self, chosen: Sequence[Filter]) -> Mask:
        passing, names = np.ones(len(self.counts), bool), [field.name for field in self.fields]
        for each in chosen:
            at = names.index(each.field.name)
            passing &= np.isin(self.levels[at], [word(value) for value in each.values])[self.rows[at]]
        return passing


def offered(columns: Sequence[Column], kind: str | None) -> list[Field]:
    """The kind comes first."""
    known = filters.fields(columns)
    classes = (each.name for each in columns if each.holds_classes and len(each.levels) <= _MOST_LEVELS)
    stage = ["stage"] * any(each.name == SURGERY_DATE for each in columns)
    traits = kind_named(kind).traits if kind else ()
    return [known[name] for name in (KIND.name, *islice(classes, _MOST_COLUMNS), "sex", *stage, *traits, "excluded")]


class Counts:
    """Keeps its tables between calls, for every thread."""

    def __init__(self) -> None:
        self._tables: dict[object, tuple[str | None, float, Table]] = {}
        self._lock = threading.Lock()

    def table(self, tx: Transaction, fields: Sequence[Field], others: Sequence[Filter]) -> Table:
        """Of the cases that pass the `others`, which are not choices among the fields."""
        key, generation = (tuple(fields), tuple(others)), settings.get(tx, settings.GENERATION)
        with self._lock:
            kept = self._tables.pop(key, None)
            if kept is None or (kept[0] != generation and time.monotonic() > kept[1]):
                start = time.monotonic()
                table = _count(tx, fields, others)
                kept = generation, start + _PATIENCE * max(time.monotonic() - start - 0.02, 0), table
            self._tables = dict([*self._tables.items(), (key, kept)][-_MOST_TABLES:])
        return kept[2]


def _count(tx: Transaction, fields: Sequence[Field], others: Sequence[Filter]) -> Table:
    tally = cases.cross_tally(tx, fields, others)
    words = np.array([["" if each is None else word(each) for each in row] for row in tally], str).reshape(
        -1, len(fields)
    )
    levels, rows = zip(*(np.unique(each, return_inverse=True) for each in words.T), strict=True)
    return Table(fields, levels, np.array(rows, int), np.array(list(tally.values()), int))
