"""Running the app on waitress."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from waitress.server import create_server

from precedent.archive import Archive
from precedent.records.errors import UsageError
from precedent.store import settings as stored
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings

_THREADS = 12
_SWEEP_S = 60


@dataclass(frozen=True)
class Server:
    address: str
    first_link: str | None
    """While there is no administrator."""
    _waitress: Any

    def run(self) -> None:
        """Until interrupted."""
        self._waitress.run()


@contextmanager
def listening(archive: Archive, settings: Settings) -> Iterator[Server]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # That a request had to wait its turn.
    proxied: dict[str, Any] = {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for"}
    with closing(Office(archive)) as office:
        try:
            server: Any = create_server(
                create_app(office, settings),
                listen=f"{settings.bracketed}:{settings.port}",
                threads=_THREADS,
                connection_limit=500,
                max_request_body_size=max(settings.upload_mb, 100) * 10**6,
                ident="",
                **(proxied if settings.behind_proxy else {}),
            )
        except (OSError, ValueError) as error:
            raise UsageError(
                f"cannot listen on {settings.host} port {settings.port} ({error}); try another --port"
            ) from None
        address = (settings.behind_proxy or f"http://{settings.bracketed}:{server.effective_port}").rstrip("/")
        with archive.catalog.noting() as tx:
            stored.put(tx, stored.WEB_ADDRESS, address)
        secret, stopped = office.accounts.first_link(), threading.Event()
        threading.Thread(target=_sweep, args=(office, stopped), daemon=True).start()
        try:
            yield Server(address, secret and office.accounts.link(secret), server)
        finally:
            stopped.set()
            server.close()


def _sweep(office: Office, stopped: threading.Event) -> None:
    while not stopped.wait(_SWEEP_S):
        office.sweep()
