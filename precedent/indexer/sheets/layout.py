"""What becomes of each column: a label, an outcome, a fact, a tie to a patient, or nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from precedent.indexer.sheets import facts, headers, keys, levels, privacy, values
from precedent.indexer.sheets.conventions import Conventions
from precedent.indexer.sheets.options import SheetOptions
from precedent.indexer.sheets.report import DroppedColumn, ImportedColumn
from precedent.indexer.sheets.table import Series, Table
from precedent.records.case import Column, ColumnRole, ColumnType, Value
from precedent.records.errors import RefusedError, UsageError

_EXPECTED = {"number": "a number", "date": "a date", "boolean": "yes or no"}


@dataclass(frozen=True)
class Source:
    """A column that is read."""

    series: Series
    column: ImportedColumn
    values: Mapping[str, Value | None]
    """By cell. A filled cell that is not here makes its row invalid."""
    expected: str


class Layout:
    def __init__(
        self, table: Table, key: keys.Key, options: SheetOptions, stored: Sequence[Column], reserved: Collection[str]
    ) -> None:
        self._table, self._key, self._reserved = table, key, reserved
        self._conventions = Conventions(table, options)
        self._stored = {column.name: column for column in stored}
        self._keep_text = self._named("--keep-text", options.keep_text)
        self._roles: dict[Series, ColumnRole] = dict.fromkeys(self._named("--outcome", options.outcomes), "outcome")
        for series in self._named("--label", options.labels):
            if self._roles.setdefault(series, "label") != "label":
                raise UsageError(f"`{series.header}` cannot be both an outcome and a label")
        self._first = {series.meaning: series for series in reversed(table.series) if series.distinct}
        self._numbers = [series for series in table.series if series.meaning in ("mrn", "accession")]
        if key.scheme in ("mrn", "accession"):
            self._numbers.append(key.series)
        self._patients = self._patient_of_each_row()

        self.sources: list[Source] = []
        self.dropped: list[DroppedColumn] = []
        for series in table.series:
            if series is not key.series:
                self._place(series)

    def _named(self, option: str, wanted: Sequence[str]) -> list[Series]:
        found = []
        for name in wanted:
            fitting = [each for each in self._table.series if headers.snake(name) in (each.name, self._name(each))]
            if not fitting:
                known = ", ".join(each.header for each in self._table.series)
                raise UsageError(f"{option} {name}: the sheet has no such column; it has {known}")
            if what := privacy.identifies(fitting[0]):
                raise UsageError(f"{option} {name}: its header says that it is {what}; if it is not, rename it")
            found += fitting
        return found

    def _patient_of_each_row(self) -> list[str]:
        cases = self._key.cases
        known = [cases[cell][0].patient if cell in cases else cell for cell in self._key.series.cells]
        if series := self._first.get("mrn") or self._first.get("patient"):
            return [said or patient for said, patient in zip(series.cells, known, strict=True)]
        return known

    def _place(self, series: Series) -> None:
        placed: Source | str
        if not series.name:
            placed = "has no header"
        elif not series.distinct:
            placed = "is empty"
        else:
            placed = self._tie(series) or self._fact(series) or self._objection(series) or self._clinical(series)
        if isinstance(placed, str):
            self.dropped.append(DroppedColumn(series.header, placed))
        else:
            self.sources.append(placed)
        if series is self._first.get("birth_date") and "study_date" in self._first:
            column = ImportedColumn(series.header, "age_months", "fact", "number", 0, "worked out; the date is dropped")
            self.sources.append(Source(series, column, self._conventions.dates(series), "a date"))

    def _tie(self, series: Series) -> Source | None:
        meaning = series.meaning
        if self._key.scheme != "file" or meaning not in ("mrn", "patient") or series is not self._first[meaning]:
            return None
        # A rounded number would make one patient of many.
        whole = {cell: keys.as_typed(cell).casefold() for cell in series.distinct if not keys.is_rounded(cell)}
        column = ImportedColumn(series.header, meaning, "patient", "text", 0, "stored only as a keyed hash")
        return Source(series, column, whole, "a whole record number")

    def _fact(self, series: Series) -> Source | None:
        def fact(name: str, type: ColumnType, read: Mapping[str, Value | None] | None, expected: str) -> Source | None:
            if read is None or any(name == source.column.name for source in self._facts_from_cells()):
                return None
            return Source(series, ImportedColumn(series.header, name, "fact", type, 0), read, expected)

        if series.meaning == "sex":
            return fact("sex", "category", facts.sexes(series), "F or M")
        if series.meaning == "study_date":
            return fact("study_date", "date", self._conventions.dates(series), "a date")
        if series.meaning == "age" and (self._key.scheme != "mrn" or "study_date" in self._first):
            return fact("age_months", "number", facts.ages(series, self._conventions), "an age with a unit")
        return None

    def _facts_from_cells(self) -> list[Source]:
        return [each for each in self.sources if each.column.role == "fact" and each.series.meaning != "birth_date"]

    def _objection(self, series: Series) -> str | None:
        if what := privacy.identifies(series):
            return f"is {what}"
        if series not in self._keep_text and (what := privacy.resembles(series, self._numbers)):
            return f"seems to hold {what}; if it does not, name it with --keep-text"
        return None

    def _clinical(self, series: Series) -> Source | str:
        name, note = self._free_name(series)
        stored = self._stored.get(name)
        inferred = None if stored else values.infer(series)
        vouched = stored or series in self._roles or series in self._keep_text
        if not vouched and (what := privacy.doubt(series, inferred, self._patients)):
            return f"could hold {what}; if it does not, name it with --label or --outcome"
        type = self._type(series, stored, inferred)
        if type == "text" and series not in self._keep_text:
            return "is free text; if it identifies nobody, name it with --keep-text"
        if type == "category":
            read: Mapping[str, Value] = levels.spell(series.cells, name, stored)
        else:
            read = values.read(series, type, self._conventions)
        if stored and not values.is_mostly(series, read.__contains__):
            raise RefusedError(
                f"`{series.header}` should be {_EXPECTED[type]}, like the archive's `{name}`; mend or rename the column"
            )
        if type == "number" and headers.is_age_in_days(series.name) and series not in self._keep_text:
            read = facts.coarse_days(read)
            note += f"{'; ' if note else ''}rounded down to hide the birth date (--keep-text keeps the days)"
        usual: ColumnRole = "outcome" if headers.is_outcome(series.name) else "label"
        role = self._roles.get(series, stored.role if stored else usual)
        expected = _EXPECTED.get(type, "") + (
            "" if stored else " (--missing names a code for no value; --keep-text stores words)"
        )
        return Source(series, ImportedColumn(series.header, name, role, type, 0, note), read, expected)

    def _type(self, series: Series, stored: Column | None, type: ColumnType | None) -> ColumnType:
        if stored and stored.type != "category":
            return stored.type
        vouched = series in self._keep_text
        # Grades such as 1, 2 and 2a are words, if the user says so.
        if type and (not vouched or values.read(series, type, self._conventions).keys() == series.distinct):
            return type
        known = stored or series in self._roles or headers.is_clinical(series.name)
        free = privacy.is_prose(series) or (not known and privacy.is_personal(series, self._patients))
        return "text" if free and not (stored and vouched) else "category"

    def _name(self, series: Series) -> str:
        is_synonym = series.meaning in headers.STANDARD_LABELS
        if series.meaning and is_synonym and all(other.name != series.meaning for other in self._table.series):
            return series.meaning
        return series.name

    def _free_name(self, series: Series) -> tuple[str, str]:
        """The name to store a column under, and whatever about it may surprise."""
        name, notes = self._name(series), []
        if series.meaning == "age":
            notes.append("not taken as the age at the scan, which needs a unit and, beside mrn, a scan date")
        if series.meaning == "sex":
            notes.append("not taken as the patient's sex, which must read F or M")
        if name in self._reserved:
            notes.append(f"`{name}` is the name of a measurement or fact")
            name = f"sheet_{name}"
        taken = {source.column.name for source in self.sources if source.column.role in ("label", "outcome")}
        if name in taken:
            notes.append(f"an earlier column is also `{name}`")
            name = next(f"{name}_{copy}" for copy in count(2) if f"{name}_{copy}" not in taken)
        return name, "; ".join(notes)
