"""pynetdicom, set up to log no patient and to waste no time."""

import logging
import socket
from typing import Any

from pydicom import uid
from pynetdicom import AE, _config, evt

from precedent.indexer.pacs.client import tls_context
from precedent.records.errors import UsageError
from precedent.records.pacs import Tls

_config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
_config.LOG_HANDLER_LEVEL = "none"
logging.getLogger("pynetdicom").propagate = False  # Its errors quote data sets.

SYNTAXES = (
    uid.ExplicitVRLittleEndian,
    uid.ImplicitVRLittleEndian,
    uid.JPEGLosslessSV1,
    uid.JPEGLossless,
    uid.JPEGLSLossless,
    uid.JPEG2000Lossless,
    uid.HTJ2KLossless,
    uid.RLELossless,
    uid.DeflatedExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    uid.JPEG2000,
    uid.JPEGBaseline8Bit,
    uid.JPEGExtended12Bit,
)
"""Lossy ones come last, so that a sender with a choice does not choose them."""
SUCCESS, OUT_OF_ROOM, NOT_UNDERSTOOD = 0x0000, 0xA700, 0xC000
_PDU_BYTES = 2**20
_AT_ONCE = [getattr(socket, name) for name in ("TCP_NODELAY", "TCP_QUICKACK") if hasattr(socket, name)]


def entity(title: str, timeout_s: float) -> AE:
    ae = AE(title)
    ae.acse_timeout = ae.connection_timeout = min(timeout_s, 30)
    ae.dimse_timeout = ae.network_timeout = timeout_s
    ae.maximum_pdu_size = _PDU_BYTES
    return ae


def _hurry(event: evt.Event) -> None:
    connection: Any = event.assoc.dul.socket
    for option in _AT_ONCE:
        connection.socket.setsockopt(socket.IPPROTO_TCP, option, 1)


HURRY = [(evt.EVT_CONN_OPEN, _hurry), (evt.EVT_DATA_SENT, _hurry)]
"""Each image waits on short messages, which TCP would hold back for 40 ms at either end. Sending undoes the cure."""


def serve(ae: AE, place: tuple[str, int], tls: Tls | None, handlers: list[Any]) -> Any:
    """In threads of its own."""
    context = tls_context(tls, is_server=True) if tls else None
    try:
        return ae.start_server(place, block=False, ssl_context=context, evt_handlers=[*HURRY, *handlers])
    except OSError as error:
        raise UsageError(f"cannot listen on {place[0]} port {place[1]}: {error.strerror}") from None
