"""Taking the studies that are pushed to us. An image is acknowledged once it would survive a power cut."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydicom import uid
from pynetdicom import AllStoragePresentationContexts, evt, sop_class

from precedent.indexer.pacs import network
from precedent.indexer.pacs.client import STORAGE_CLASSES, file_name
from precedent.indexer.pacs.inbox import Inbox
from precedent.records.errors import UsageError
from precedent.records.pacs import Tls, check_title, sender

_TIMEOUT_S = 300
_SLICES = (uid.CTImageStorage, uid.EnhancedCTImageStorage, uid.LegacyConvertedEnhancedCTImageStorage)
_REJECTED = (0x01, 0x01, 0x03)  # For good, by the service user, as the caller is not recognised.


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
            # An angiogram is a case by itself, where a CT's slices make one together.
            group = uids[:2] if event.context.abstract_syntax in _SLICES else uids
            inbox.put(file_name(*group), file_name(uids[2]), event.encoded_dataset())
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
