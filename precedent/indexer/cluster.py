"""Workers on other machines, through dask.distributed. They read the scans where they lie, and write nothing."""

from concurrent.futures import CancelledError, Future
from importlib.metadata import version
from typing import Any, Self

from precedent.descriptors import KINDS
from precedent.indexer.workers import SECONDS_PER_TASK, R, Workers
from precedent.records.errors import MachineError, PrecedentError, UsageError
from precedent.records.pacs import endpoint, is_loopback

_WAIT_S = 30


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        scheme, _, place = address.rpartition("://")
        host, _ = endpoint(place)
        if scheme != "tls" and not (scheme in ("", "tcp") and is_loopback(host)):
            raise UsageError("without TLS a cluster runs anyone's code and shows them the scans; use a tls:// address")
        try:
            import distributed
        except ImportError:
            raise UsageError("a cluster needs dask: pip install 'precedent-imaging[cluster]'") from None
        try:
            security = distributed.Security(require_encryption=scheme == "tls")  # type: ignore[no-untyped-call]
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, security=security, timeout=_WAIT_S, set_as_default=False, direct_to_workers=False
            )
        except (OSError, TypeError) as error:
            raise PrecedentError(
                f"cannot reach the scheduler at {address}, or its TLS files are not set ({error})"
            ) from None

    def __enter__(self) -> Self:
        try:
            self._client.wait_for_workers(1, _WAIT_S)
            if set(self._client.run(_edition).values()) != {_edition()}:
                raise UsageError("some workers have another version of Precedent, and would measure differently")
        except BaseException as error:
            self._client.close()
            raise PrecedentError("the scheduler has no workers") if isinstance(error, TimeoutError) else error from None
        self.count = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()

    def submit(self, task: Any, *arguments: Any) -> "Future[Any]":
        future: Future[Any] = self._executor.submit(task, *arguments)
        return future

    def result(self, future: "Future[R]") -> R:
        """The scheduler gives a dead worker's tasks to another, until one has killed several."""
        from distributed import KilledWorker

        try:
            return future.result(4 * SECONDS_PER_TASK)
        except KilledWorker:
            raise MachineError("it crashed its workers: the file may be damaged, or too large for them") from None
        except TimeoutError:
            future.cancel()
            if self._client.nthreads():
                raise MachineError(f"it was not done after {4 * SECONDS_PER_TASK} s; the file may be damaged") from None
        except CancelledError:
            pass
        raise PrecedentError("the cluster has gone; what was added is kept, so start it and run this again")


def open_workers(count: int | None, scheduler: str | None) -> Workers:
    if scheduler and count:
        raise UsageError("a cluster has its own workers; give --workers or --scheduler")
    return Cluster(scheduler) if scheduler else Workers(count)


def _edition() -> tuple[object, ...]:
    return version("precedent-imaging"), *(kind.analysis_version for kind in KINDS)
