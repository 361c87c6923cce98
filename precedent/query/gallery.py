"""A page of the archive's cases, with what each further filter would leave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from precedent.query import counts, filters
from precedent.records.case import Case
from precedent.records.errors import UsageError
from precedent.records.filter import KIND
from precedent.store import cases, clinical
from precedent.store.catalog import Transaction

PAGE = 24
_LAST_PAGE = 10**7


@dataclass(frozen=True, kw_only=True)
class Gallery:
    cases: Sequence[Case]
    page: int
    has_more: bool
    total: int
    options: Mapping[str, Mapping[str, int]]
    """By field and value."""

    @property
    def pages(self) -> int:
        return max(-(-self.total // PAGE), self.page + self.has_more)


def gallery(tx: Transaction, counter: counts.Counts, where: Sequence[str], page: int) -> Gallery:
    if not 1 <= page <= _LAST_PAGE:
        raise UsageError(f"pages are numbered from 1 to {_LAST_PAGE:,}")
    conditions = filters.read(tx, where)
    total, options = choices(tx, counter, where)
    found = cases.newest(tx, conditions, PAGE * (page - 1), PAGE + 1)
    return Gallery(cases=found[:PAGE], page=page, has_more=len(found) > PAGE, total=total, options=options)


def choices(tx: Transaction, counter: counts.Counts, where: Sequence[str]) -> tuple[int, dict[str, dict[str, int]]]:
    """How many cases pass, and how many would with each value of each field that is offered."""
    conditions = filters.read(tx, where)
    kind = next(
        (str(each.values[0]) for each in conditions if each.field.name == KIND.name and each.operator == "="), None
    )
    fields = counts.offered(clinical.columns(tx), kind)
    chosen = [each for each in conditions if each.operator == "=" and each.field in fields]
    table = counter.table(tx, fields, [each for each in conditions if each not in chosen])
    return table.total(chosen), table.options(chosen)
