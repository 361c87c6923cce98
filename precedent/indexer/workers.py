"""Worker processes that outlive a task which crashes or hangs, and give their results in order."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, Self, TypeVar

from precedent.records.errors import MachineError, UsageError

T = TypeVar("T")
R = TypeVar("R")

SECONDS_PER_TASK = 300
_AHEAD = 4  # Tasks in hand for each worker: enough to keep it busy, and all that is held in memory.
_MOST_WAITING = 10_000
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)


class Workers:
    """As many processes as `count`, or as there are processors. They start with the first task."""

    def __init__(self, count: int | None = None) -> None:
        import loky
        import pebble

        if count is not None and count < 1:
            raise UsageError(f"at least one worker is needed, not {count}")
        self.count: int = count or loky.cpu_count()
        # Loky's processes neither inherit threads, as forked ones do, nor run the user's script again, as spawned
        # ones do. Pebble's pool loses one task to a crash, where others lose them all.
        context = loky.backend.get_context("loky")
        self._pool: Any = pebble.ProcessPool(self.count, initializer=_prepare, initargs=[os.getpid()], context=context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.stop()
        self._pool.join()

    def submit(self, task: Callable[..., R], *arguments: Any) -> "Future[R]":
        with _deaf_to_ctrl_c():
            future: Future[R] = self._pool.schedule(task, list(arguments), timeout=SECONDS_PER_TASK)
        return future

    def result(self, future: "Future[R]") -> R:
        from pebble import ProcessExpired

        try:
            return future.result()
        except TimeoutError:
            raise MachineError(f"it was not done after {SECONDS_PER_TASK} s; the file may be damaged") from None
        except ProcessExpired:
            raise MachineError(
                "it crashed its worker: the file may be damaged, or too large for this machine"
            ) from None

    def map(self, task: Callable[[T], R], inputs: Iterable[T]) -> Iterator[R]:
        return map(self.result, self.ahead(self.submit(task, each) for each in inputs))

    def ahead(self, started: Iterable[T], is_task: Callable[[T], bool] = lambda _: True) -> Iterator[T]:
        """Draw on an iterator that starts tasks a little before each is wanted. All else keeps its place."""
        waiting: deque[T] = deque()
        tasks = 0
        for each in started:
            waiting.append(each)
            tasks += is_task(each)
            while waiting and (tasks > _AHEAD * self.count or not is_task(waiting[0]) or len(waiting) > _MOST_WAITING):
                tasks -= is_task(waiting[0])
                yield waiting.popleft()
        yield from waiting


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """The threads and processes that start meanwhile stay so. One that was still loading would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it unblocks the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare(coordinator: int) -> None:
    # With a process on each processor, the libraries' own threads only get in each other's way.
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))

    def leave_with_coordinator() -> None:
        while os.getppid() == coordinator:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=leave_with_coordinator, daemon=True).start()
