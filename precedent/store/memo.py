"""Remembering what was worked out from the catalog, for as long as nothing is written to it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import sqlalchemy as sa

from precedent.store import settings

P = ParamSpec("P")
R = TypeVar("R")

OPTION = "precedent_memo"
"""The execution option by which a reading transaction carries its catalog's memo."""


class Memo:
    def __init__(self) -> None:
        self._latest: tuple[str | None, dict[Hashable, Any]] = None, {}

    def seen_by(self, tx: sa.Connection) -> dict[Hashable, Any]:
        generation, latest = settings.get(tx, settings.GENERATION), self._latest
        if generation != latest[0]:
            latest = self._latest = generation, {}
        return latest[1]


def remembered(work: Callable[Concatenate[sa.Connection, P], R]) -> Callable[Concatenate[sa.Connection, P], R]:
    """For a function of what only `Catalog.writing` changes. Its result is shared, and must be left as it is."""

    @wraps(work)
    def recall(tx: sa.Connection, /, *arguments: P.args, **options: P.kwargs) -> R:
        known = tx.get_execution_options().get(OPTION)
        if known is None:
            return work(tx, *arguments, **options)
        if isinstance(known, Memo):
            tx.execution_options(**{OPTION: (known := known.seen_by(tx))})
        if (key := (work, arguments, *options.items())) not in known:
            known[key] = work(tx, *arguments, **options)
        return cast(R, known[key])

    return recall
