"""The client for a PACS. Only its own protocol's library is loaded."""

from precedent.indexer.pacs.client import Client
from precedent.records.pacs import Peer


def connect(peer: Peer) -> Client:
    if peer.protocol == "DICOMweb":
        from precedent.indexer.pacs.dicomweb import DicomWeb

        return DicomWeb(peer)
    from precedent.indexer.pacs.dimse import Dimse

    return Dimse(peer)
