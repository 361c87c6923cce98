"""Taking the studies that are pushed to us. An image is acknowledged once it would survive a power cut."""

import shutil
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pynetdicom import AllStoragePresentationContexts, evt, sop_class

from precedent.indexer.ingest import Ingest, Ingested
from precedent.indexer.pacs import network
from precedent.indexer.pacs.client import STORAGE_CLASSES, file_name
from precedent.indexer.readers import find
from precedent.indexer.workers import Workers
from precedent.records.errors import UsageError
from precedent.records.pacs import Tls, check_title, sender
from precedent.store import durable

FOLDER = "inbox"
_TIMEOUT_S = 300
_REJECTED = (0x01, 0x01, 0x03)  # For good, by the service user, as the caller is not recognised.


class Inbox:
    """A folder for each series. It is ingested after a quiet while, as DICOM never says that it is whole."""

    def __init__(self, archive: Path, quiet_s: float) -> None:
        self._folder, self._quiet_s, self._lock = archive / FOLDER, quiet_s, threading.Lock()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        # What was left from before may still be on its way, from a sender that is trying again.
        self._arrived = dict.fromkeys(self._folder.iterdir(), time.monotonic())

    def put(self, study_uid: str, series_uid: str, image_uid: str, content: bytes) -> None:
        folder = self._folder / file_name(study_uid, series_uid)
        with self._lock:
            self._arrived[folder] = time.monotonic()
            if not folder.exists():
                folder.mkdir()
                durable.settle(self._folder)
        durable.write(folder / file_name(image_uid), content)

    def ingest(self, ingest: Ingest, workers: Workers) -> Iterator[Ingested]:
        """Those that are due. One that has grown meanwhile is kept, to be ingested again whole."""
        with self._lock:
            due = {folder: at for folder, at in self._arrived.items() if time.monotonic() - at >= self._quiet_s}
        found = (each for folder in due for each in (*find([folder]), folder))
        named = (
            each if isinstance(each, Path) else replace(each, source=f"series {each.series_uid}") for each in found
        )
        tally, done = Counter[str](), []
        for each in ingest.take(named, workers):
            if isinstance(each, Ingested):
                tally[each.status] += 1
                done.append(each)
                continue
            with self._lock:
                if self._arrived[each] == due[each]:
                    del self._arrived[each]
                    shutil.rmtree(each)
            yield from done
            done.clear()
        if tally:
            ingest.note(tally)


@contextmanager
def receiving(
    inbox: Inbox, place: tuple[str, int], title: str, allowed: Sequence[str], tls: Tls | None
) -> Iterator[int]:
    """Gives the port. Senders are named as `AET@HOST`, and must match in both."""
    if not allowed:
        raise UsageError("say who may send, as --allow AET@HOST")
    senders = {(own, address) for own, host in map(sender, allowed) for address in _addresses(host)}

    def admit(event: evt.Event) -> None:
        caller = event.assoc.requestor
        if (caller.primitive.calling_ae_title.strip(), caller.address) not in senders:  # type: ignore[union-attr]
            event.assoc.acse.send_reject(*_REJECTED)
            event.assoc.kill()

    def store(event: evt.Event) -> int:
        if event.context.abstract_syntax not in STORAGE_CLASSES:
            return network.SUCCESS  # A study's reports come with it. To turn them away would fail the whole job.
        uids = [event.dataset.get(f"{each}InstanceUID") for each in ("Study", "Series", "SOP")]
        if not all(uids):
            return network.NOT_UNDERSTOOD
        try:
            inbox.put(uids[0], uids[1], uids[2], event.encoded_dataset())
        except OSError:
            return network.OUT_OF_ROOM
        return network.SUCCESS

    ae = network.entity(check_title(title), _TIMEOUT_S)
    ae.require_called_aet, ae.require_calling_aet = True, [own for own, _ in senders]
    ae.add_supported_context(getattr(sop_class, "Verification"))  # noqa: B009
    for context in AllStoragePresentationContexts:
        ae.add_supported_context(str(context.abstract_syntax), list(network.SYNTAXES))
    server = network.serve(ae, place, tls, [(evt.EVT_REQUESTED, admit), (evt.EVT_C_STORE, store)])
    try:
        yield server.server_address[1]
    finally:
        ae.shutdown()


def _addresses(host: str) -> set[str]:
    try:
        return {str(each[4][0]) for each in socket.getaddrinfo(host.strip("[]"), None)}
    except OSError:
        raise UsageError(f"cannot find the sender {host}; give its name or address, with no port") from None
