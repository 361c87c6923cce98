"""What a PACS can be asked, whichever protocol carries it."""

import hashlib
import ssl
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from pydicom import Dataset, uid

from precedent.records.errors import UsageError
from precedent.records.pacs import Tls

Level = Literal["STUDY", "SERIES", "IMAGE"]

STORAGE_CLASSES = (
    uid.CTImageStorage,
    uid.EnhancedCTImageStorage,
    uid.LegacyConvertedEnhancedCTImageStorage,
    uid.XRayAngiographicImageStorage,
    uid.EnhancedXAImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
)


@dataclass(frozen=True)
class Matches:
    found: list[Dataset]
    is_cut: bool = False
    """The PACS said that there were more. One that does not say so may have cut them all the same."""


@dataclass
class Delivery:
    """One series on its way into a folder."""

    study_uid: str
    series_uid: str
    folder: Path
    pace: Callable[[int], None]
    """It is told each image's size, and may wait."""
    received: set[str] = field(default_factory=set)
    promised: int = 0
    """How many images the PACS said that it was sending."""
    trouble: OSError | None = None

    def accept(self, header: Dataset, content: bytes) -> bool:
        """Nothing is kept that was not asked for."""
        if (header.get("StudyInstanceUID"), header.get("SeriesInstanceUID")) != (self.study_uid, self.series_uid):
            return False
        try:
            (self.folder / file_name(header.SOPInstanceUID)).write_bytes(content)
        except OSError as error:
            self.trouble = error
            return False
        self.received.add(header.SOPInstanceUID)
        self.pace(len(content))
        return True


class Client(Protocol):
    """Each method raises PacsError, whose message quotes nothing of a patient."""

    def echo(self) -> None: ...

    def find(self, level: Level, matching: Mapping[str, str], wanted: Sequence[str]) -> Matches: ...

    def fetch(self, delivery: Delivery) -> None: ...

    def close(self) -> None: ...


def file_name(*uids: str) -> str:
    """A UID is a stranger's text, and no name for a file."""
    return hashlib.sha256(repr(tuple(map(str, uids))).encode()).hexdigest()[:32]


def tls_context(tls: Tls, *, is_server: bool) -> ssl.SSLContext:
    """A server that names an authority takes only senders with its certificates."""
    try:
        context = ssl.create_default_context(
            ssl.Purpose.CLIENT_AUTH if is_server else ssl.Purpose.SERVER_AUTH, cafile=tls.authority
        )
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key, password="")
    except OSError as error:
        raise UsageError(f"cannot use the TLS files ({error.strerror}); they must be PEM, with no passphrase") from None
    if is_server and not tls.certificate:
        raise UsageError("to receive images over TLS, this machine needs a certificate: give --tls-cert")
    if is_server and tls.authority:
        context.verify_mode = ssl.CERT_REQUIRED
    return context
