"""Slowing down the guessing of passwords."""

import math
import threading
import time
from collections.abc import Callable

from precedent.records.errors import BusyError

_FIRST_WAIT_S, _LONGEST_WAIT_S, _FORGOTTEN_S = 15, 900, 3600
_MOST_REMEMBERED = 100_000


class Throttle:
    """After some free tries under one key, each further one doubles the wait."""

    def __init__(self, free: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._free, self._clock = free, clock
        self._tries: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def attempt(self, key: str) -> None:
        """Counts as a failure until it is forgiven, so that tries made at once are all counted."""
        with self._lock:
            now = self._clock()
            count, last = self._tries.get(key, (0, now))
            count *= now - last < _FORGOTTEN_S
            wait = min(_FIRST_WAIT_S * 2 ** (count - self._free), _LONGEST_WAIT_S) - (now - last)
            if count >= self._free and wait > 0:
                raise BusyError(f"too many wrong tries; wait {math.ceil(wait)} seconds")
            self._tries.pop(key, None)
            self._tries[key] = count + 1, now
            if len(self._tries) > _MOST_REMEMBERED:
                del self._tries[next(iter(self._tries))]

    def forgive(self, key: str, tries: float = math.inf) -> None:
        with self._lock:
            count, last = self._tries.pop(key, (0, 0))
            if count > tries:
                self._tries[key] = int(count - tries), last
