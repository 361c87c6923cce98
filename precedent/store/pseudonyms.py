"""Keyed hashes that stand in for the hospital's numbers. The key is a file, and never enters the catalog."""

import base64
import hmac
import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from precedent.records.case import stem
from precedent.records.errors import ArchiveError
from precedent.records.patient import Identity
from precedent.store import durable, settings
from precedent.store.catalog import Catalog, Transaction

KEY_FILE = "pseudonym.key"
_ID_CHARACTERS = 12  # 60 bits: among a million cases, one chance in two million that any two collide.

NAME_SCHEMES = ("name", "stem", "filed", "numbered")
NumberKind = Literal["mrn", "accession"]


@dataclass(frozen=True)
class Handle:
    """One thing that a case can be looked up by."""

    scheme: str
    value: str


@dataclass(frozen=True)
class Pseudonyms:
    key: bytes = field(repr=False)

    def case(self, scan_key: str) -> str:
        return "c-" + self.digest("case", scan_key)[:_ID_CHARACTERS]

    def patient(self, identity: Identity | None, otherwise: str) -> str:
        """The patient with this number from this issuer; without a number, one known only by `otherwise`."""
        known = (identity.issuer, identity.patient_id) if identity and identity.patient_id else (otherwise,)
        return "p-" + self.digest("patient", *known)[:_ID_CHARACTERS]

    def number(self, kind: NumberKind, number: str) -> tuple[Handle, Handle]:
        """A record or accession number as written, and as a spreadsheet leaves it: without leading zeros."""
        written = number.strip().casefold()
        return (
            Handle(kind, self.digest(kind, written)),
            Handle(f"{kind}_bare", self.digest(kind, written.lstrip("0"))),
        )

    def mrn(self, identity: Identity | None) -> str | None:
        """Of any issuer, and with any leading zeros."""
        return self.number("mrn", identity.patient_id)[1].value if identity and identity.patient_id else None

    def study(self, uid: str) -> str:
        return self.digest("study", uid)

    def series(self, uid: str, identity: Identity) -> str:
        """It changes if the series is moved to another patient."""
        return self.digest("series", uid, self.mrn(identity) or "")

    def fits(self, check: str | None) -> bool:
        return check in (None, self.digest("key check"))

    def filed(self, folder: str, name: str) -> Handle:
        """A file's name with that of the folder it is in, which is hashed because it may be a patient's."""
        return Handle("filed", self.digest("filed", stem(folder), stem(name)))

    def handles(self, identity: Identity) -> list[Handle]:
        numbers: dict[NumberKind, str] = {"mrn": identity.patient_id, "accession": identity.accession}
        return [handle for kind, number in numbers.items() if number for handle in self.number(kind, number)]

    def digest(self, *parts: str) -> str:
        mac = hmac.digest(self.key, json.dumps(parts).encode(), "sha256")
        return base64.b32encode(mac[:20]).decode().lower()


def load(catalog: Catalog, folder: Path) -> Pseudonyms:
    """The archive's key, made on first use.

    Under any other key the same patients would be enrolled again as strangers, so the catalog remembers a
    hash by which to know its own.
    """
    path = folder / KEY_FILE
    with catalog.reading() as tx:
        expected = settings.get(tx, settings.KEY_CHECK)
    if expected is None:
        with catalog.writing() as tx:
            expected = settings.get(tx, settings.KEY_CHECK) or _adopt_key(tx, path)
    pseudonyms = read(path)
    if not pseudonyms.fits(expected):
        raise ArchiveError(f"{path} is not this catalog's key; copy the original {KEY_FILE} there")
    return pseudonyms


def _adopt_key(tx: Transaction, path: Path) -> str:
    if not path.exists():
        durable.write(path, secrets.token_hex(32).encode() + b"\n")
    check = read(path).digest("key check")
    settings.put(tx, settings.KEY_CHECK, check)
    return check


def read(path: Path) -> Pseudonyms:
    try:
        return Pseudonyms(path.read_bytes().strip())
    except OSError as error:
        raise ArchiveError(
            f"cannot read the pseudonym key {path} ({error.strerror}); this catalog's patients can be "
            f"recognised only with its original {KEY_FILE}, so copy that there or use its archive folder"
        ) from error
