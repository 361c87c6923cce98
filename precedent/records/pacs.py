"""A PACS, what to take from it, and how far that has got."""

import ipaddress
import re
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from precedent.records.errors import UsageError

MODALITIES = ("CT", "XA")
MOST_NIGHTS = 7
"""A study that has failed on this many pulls is left alone until someone asks for it again."""
_AE_TITLE = re.compile(r"(?! +$)[ -\[\]-~]{1,16}")


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A series is wanted if it meets every part that is given, and any one of that part's values."""

    modalities: tuple[str, ...] = ()
    body_parts: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    """Words that the study's or the series' description holds, in any letter case."""
    min_age_months: float | None = None
    max_age_months: float | None = None
    """The first age that is too old."""

    def __post_init__(self) -> None:
        for name in ("modalities", "body_parts", "descriptions"):
            given = getattr(self, name)
            words = tuple(each.strip().upper() for each in ([given] if isinstance(given, str) else given))
            if not all(words):
                raise UsageError("a rule cannot have an empty value, which would take everything")
            object.__setattr__(self, name, words)
        if other := set(self.modalities) - set(MODALITIES):
            raise UsageError(f"only {' and '.join(MODALITIES)} are read, not {min(other)}")
        if self.max_age_months is not None and self.max_age_months <= (self.min_age_months or 0):
            raise UsageError("the youngest age must be under the oldest")

    def __bool__(self) -> bool:
        return self != Rule()

    def __str__(self) -> str:
        named = {"modality": self.modalities, "body part": self.body_parts, "described as": self.descriptions}
        ages = {"from": self.min_age_months, "under": self.max_age_months}
        parts = [f"{title} {' or '.join(values)}" for title, values in named.items() if values]
        return (
            ", ".join(parts + [f"{title} {age:g} months" for title, age in ages.items() if age is not None]) or "none"
        )

    def takes_age(self, months: float | None) -> bool:
        if self.min_age_months is None and self.max_age_months is None:
            return True
        return months is not None and (self.min_age_months or 0) <= months < (self.max_age_months or float("inf"))

    def takes_series(self, modality: str, body_part: str, descriptions: tuple[str, str]) -> bool:
        return (
            modality.upper() in (self.modalities or MODALITIES)
            and (not self.body_parts or body_part.upper() in self.body_parts)
            and any(word in each.upper() for word in self.descriptions or [""] for each in descriptions)
        )


@dataclass(frozen=True, kw_only=True)
class Tls:
    """Files in PEM form. With no authority named, the system's are trusted."""

    authority: str | None = None
    certificate: str | None = None
    key: str | None = None


@dataclass(frozen=True, kw_only=True)
class Peer:
    name: str
    address: str
    """`AET@HOST:PORT`, or the base URL of DICOMweb."""
    rule: Rule = Rule()
    our_title: str = "PRECEDENT"
    move_to: str | None = None
    """`HOST:PORT` on this machine, where the PACS sends what C-MOVE asks for. With none, C-GET is used."""
    tls: Tls | None = None
    token_file: str | None = None
    timeout_s: float = 120
    look_back_days: int = 14

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,39}", self.name):
            raise UsageError("name the PACS in one word, such as radiology")
        check_title(self.our_title)
        if self.protocol == "DICOMweb":
            self._check_web()
        elif self.token_file:
            raise UsageError("a token is for DICOMweb, whose address starts with https://")
        else:
            sender(self.address, needs_port=True)
            if self.move_to:
                endpoint(self.move_to)

    @property
    def protocol(self) -> Literal["DICOMweb", "C-MOVE", "C-GET"]:
        return "DICOMweb" if re.match("https?://", self.address) else "C-MOVE" if self.move_to else "C-GET"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {"rule": Rule(**record["rule"]), "tls": record["tls"] and Tls(**record["tls"])}
        return cls(**record | parts)

    def _check_web(self) -> None:
        parts = urlsplit(self.address)
        if not parts.hostname or parts.username or parts.query or self.move_to:
            raise UsageError("give DICOMweb's base URL alone, as in https://pacs.example.org/dicom-web")
        if parts.scheme == "http" and (self.tls or (self.token_file and not is_loopback(parts.hostname))):
            raise UsageError("over http:// a token and the patients would travel unencrypted; use https://")


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Days and times are in ISO form."""

    complete_through: str | None = None
    """The last day of which every study has been looked at under the PACS's own rule."""
    resume_from: str | None = None
    """The first day that an unfinished pull has still to do."""
    last_pull: str | None = None
    problem: str | None = None
    """What ended the last pull early."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    study_uid: str
    reason: str
    nights: int
    day: str

    @property
    def is_given_up(self) -> bool:
        return self.nights >= MOST_NIGHTS


def check_title(title: str) -> str:
    if not _AE_TITLE.fullmatch(title):
        raise UsageError(f"an AE title has 1 to 16 plain characters, and {title!r} does not")
    return title.strip()


def sender(typed: str, *, needs_port: bool = False) -> tuple[str, str]:
    """From `AET@HOST`, with or without a port."""
    title, at, place = typed.rpartition("@")
    if not at or not place:
        raise UsageError(f"give an AE title and its host as AET@HOST{':PORT' * needs_port}, not {typed!r}")
    if needs_port:
        endpoint(place)
    return check_title(title), place


def endpoint(typed: str) -> tuple[str, int]:
    host, _, port = typed.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and int(port) < 2**16):
        raise UsageError(f"give a host and its port as HOST:PORT, not {typed!r}")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
