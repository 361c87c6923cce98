"""Things kept in memory for a while, each for one user alone."""

import secrets
import threading
import time
from typing import Generic, TypeVar

from precedent.records.errors import NotFoundError

T = TypeVar("T")

KEPT_MINUTES = 60


class Holding(Generic[T]):
    """Each user's latest few, for an hour from when they were last used."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._held: dict[str, dict[str, tuple[float, T]]] = {}
        self._lock = threading.Lock()

    def put(self, user: str, value: T) -> str:
        """Returns its ticket."""
        ticket = "u-" + secrets.token_hex(8)
        with self._lock:
            own = [*self._held.get(user, {}).items(), (ticket, (time.monotonic(), value))]
            self._held[user] = dict(own[-self._each :])
        return ticket

    def get(self, user: str, ticket: str) -> T:
        self.sweep()
        with self._lock:
            if (found := self._held.get(user, {}).pop(ticket, None)) is None:
                raise NotFoundError("that upload is no longer held, as none is kept; upload it again")
            self._held[user][ticket] = time.monotonic(), found[1]
        return found[1]

    def forget(self, user: str) -> None:
        with self._lock:
            self._held.pop(user, None)

    def sweep(self) -> None:
        oldest = time.monotonic() - 60 * KEPT_MINUTES
        with self._lock:
            for user, own in self._held.items():
                self._held[user] = {ticket: held for ticket, held in own.items() if held[0] > oldest}
