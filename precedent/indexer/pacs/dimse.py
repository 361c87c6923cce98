"""C-FIND, then C-GET or C-MOVE, in the Study Root model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydicom import Dataset, config
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pynetdicom import build_context, build_role, evt, sop_class
from pynetdicom.association import Association

from precedent.indexer.pacs import network
from precedent.indexer.pacs.client import STORAGE_CLASSES, Delivery, Level, Matches, tls_context
from precedent.records.errors import PacsError
from precedent.records.pacs import Peer, endpoint, sender

_ECHO, _FIND, _GET, _MOVE = (
    getattr(sop_class, name)
    for name in ("Verification", *(f"StudyRootQueryRetrieveInformationModel{each}" for each in ("Find", "Get", "Move")))
)
_PENDING = (0xFF00, 0xFF01)
_CUT = (0xFE00, 0xA700, 0xB001)  # How servers say that they stopped at their limit.
_SOME_FAILED = (0xB000, 0xA702)  # Whether what is missing matters is judged by counting what came.
_UNKNOWN_DESTINATION = 0xA801
_COUNTS = [f"NumberOf{each}Suboperations" for each in ("Remaining", "Completed", "Failed", "Warning")]


class Dimse:
    """It keeps one association open, and opens another when that is lost."""

    def __init__(self, peer: Peer) -> None:
        self._peer, self._ae = peer, network.entity(peer.our_title, peer.timeout_s)
        self._association: Association | None = None
        self._delivery: Delivery | None = None
        self._server: Any = None

    def echo(self) -> None:
        self._check(self._open(_ECHO).send_c_echo())
        self._open(_FIND)
        self._open(_MOVE if self._peer.move_to else _GET)

    def find(self, level: Level, matching: Mapping[str, str], wanted: Sequence[str]) -> Matches:
        found, status = [], Dataset()
        for status, match in self._open(_FIND).send_c_find(
            _query(level, dict.fromkeys(wanted, "") | dict(matching)), _FIND
        ):
            if status.get("Status") in _PENDING:
                found.append(match)
        self._check(status, *_CUT)
        if any(each is None for each in found):
            raise PacsError("one of its answers could not be read")
        return Matches([each for each in found if each is not None], is_cut=status.Status in _CUT)

    def fetch(self, delivery: Delivery) -> None:
        self._delivery, status = delivery, Dataset()
        try:
            for status, _ in self._retrieve(delivery):
                # A last response may count the same images as remaining and as failed.
                counts = _COUNTS if status.get("Status") in _PENDING else _COUNTS[1:]
                delivery.promised = max(delivery.promised, sum(status.get(each) or 0 for each in counts))
        finally:
            self._delivery = None
        if status.get("Status") == _UNKNOWN_DESTINATION:
            raise PacsError(f"it does not know where {self._peer.our_title} is; add that AE title and port to the PACS")
        self._check(status, *_SOME_FAILED)

    def close(self) -> None:
        if self._association and self._association.is_established and self._delivery is None:
            self._association.release()
        self._ae.shutdown()

    def _retrieve(self, delivery: Delivery) -> Iterator[tuple[Dataset, Dataset | None]]:
        query = _query("SERIES", {"StudyInstanceUID": delivery.study_uid, "SeriesInstanceUID": delivery.series_uid})
        if self._peer.move_to is None:
            return self._open(_GET).send_c_get(query, _GET)
        if self._server is None:
            for each in STORAGE_CLASSES:
                self._ae.add_supported_context(each, list(network.SYNTAXES))
            self._server = network.serve(
                self._ae, endpoint(self._peer.move_to), self._peer.tls, [(evt.EVT_C_STORE, self._store)]
            )
        return self._open(_MOVE).send_c_move(query, self._peer.our_title, _MOVE)

    def _store(self, event: evt.Event) -> int:
        delivery = self._delivery
        return (
            network.SUCCESS
            if delivery and delivery.accept(event.dataset, event.encoded_dataset())
            else network.OUT_OF_ROOM
        )

    def _open(self, service: str) -> Association:
        if self._association is None or not self._association.is_established:
            self._association = self._associate()
        if all(each.abstract_syntax != service for each in self._association.accepted_contexts):
            advice = "; add it again with --move-to" * (service == _GET)
            raise PacsError(f"it does not offer {getattr(service, 'name', service)}{advice}")
        return self._association

    def _associate(self) -> Association:
        peer = self._peer
        title, place = sender(peer.address)
        (host, port), images = endpoint(place), () if peer.move_to else STORAGE_CLASSES
        # A context for each syntax, since a PACS need not convert an image to the one that it picked from several.
        contexts = [build_context(each) for each in (_ECHO, _FIND, _MOVE if peer.move_to else _GET)]
        contexts += [build_context(each, syntax) for each in images for syntax in network.SYNTAXES]
        try:
            association = self._ae.associate(
                host,
                port,
                contexts,
                ae_title=title,
                max_pdu=self._ae.maximum_pdu_size,
                ext_neg=[build_role(each, scp_role=True) for each in images],
                tls_args=(tls_context(peer.tls, is_server=False), host) if peer.tls else None,
                evt_handlers=[*network.HURRY, (evt.EVT_C_STORE, self._store)],
            )
        except OSError as error:
            raise PacsError(f"cannot reach {place}: {error.strerror}") from None
        if association.is_rejected:
            raise PacsError(f"it turned us away; check that it is {title}, and knows this machine as {peer.our_title}")
        if not association.is_established:
            raise PacsError(
                f"cannot reach {place}; check the address, the firewall{' and the certificates' * bool(peer.tls)}"
            )
        return association

    def _check(self, status: Dataset, *tolerated: int) -> None:
        if status.get("Status") is None or status.Status in _PENDING:  # As pynetdicom reports a time-out or an abort.
            raise PacsError("it stopped answering, or broke off")
        if status.Status not in (network.SUCCESS, *tolerated):
            raise PacsError(f"it answered with the failure 0x{status.Status:04X}")


def _query(level: Level, keys: Mapping[str, str]) -> Dataset:
    query = Dataset()
    if not all(each.isascii() for each in keys.values()):
        query.SpecificCharacterSet = "ISO_IR 192"
    # Ranges and wildcards are not valid values, and a warning would quote them.
    for keyword, value in {"QueryRetrieveLevel": level, **keys}.items():
        query.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE))
    return query
