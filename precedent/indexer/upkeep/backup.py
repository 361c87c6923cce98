"""Backing up and restoring.

A backup is a whole SQLite catalog, whichever database it came from, after a label that may hold the sealed key and
before a checksum. So a later version opens it by the same migrations as any archive.
"""

import base64
import hashlib
import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from cryptography.fernet import Fernet, InvalidToken

from precedent.indexer.upkeep import erasure
from precedent.records.errors import ArchiveError, DamagedError, RefusedError, UsageError
from precedent.records.user import LOCAL_USER
from precedent.store import cases, copying, durable, events, people, pseudonyms, scratch, settings, users
from precedent.store.catalog import SQLITE_FILE, Catalog, Transaction
from precedent.store.pseudonyms import KEY_FILE, Handle, Pseudonyms

LEAST_PASSPHRASE = 12
_MAGIC = b"Precedent backup 1\n"
_LABEL_BYTES, _SUM_BYTES, _BLOCK = 1024, 32, 2**20
_ANOTHER = "this archive is not the one that was backed up, as its key is another; restore into an empty one"
_SCRYPT = {"n": 2**17, "r": 8, "p": 1, "maxmem": 2**28, "dklen": 32}


@dataclass(frozen=True, kw_only=True)
class BackedUp:
    file: str
    cases: int
    bytes: int
    has_key: bool

    def to_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Restored:
    cases: int
    erased_again: int
    accounts: Sequence[str]
    """Those that came from the backup, as the archive had none. Some may since have been removed."""

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def back_up(catalog: Catalog, key: Pseudonyms, archive: Path, file: Path, passphrase: str | None) -> BackedUp:
    """As of one moment, while others go on reading and writing."""
    if passphrase is not None and len(passphrase) < LEAST_PASSPHRASE:
        raise UsageError(
            f"a passphrase needs {LEAST_PASSPHRASE} characters, as whoever finds the file can guess at leisure"
        )
    salt = secrets.token_hex(16)
    label = {"salt": salt, "key": _lock(passphrase, salt).encrypt(key.key).decode()} if passphrase else {}
    with _files(file), scratch.folder(archive) as folder:
        if file.exists() and not _is_backup(file):
            raise UsageError(f"{file} exists and is not a backup; name another file")
        scratch.sweep(archive)
        durable.sweep(file)
        with closing(Catalog(folder)) as copy, catalog.reading() as source, copy.noting() as target:
            copying.replace(source, target)
            count = cases.count(source)
        with durable.writing(file) as out, (folder / SQLITE_FILE).open("rb") as whole:
            head = _MAGIC + json.dumps(label).encode().ljust(_LABEL_BYTES)
            out.write(head)
            out.write(_pour(whole, out, (folder / SQLITE_FILE).stat().st_size, head))
    with catalog.noting() as tx:
        events.add(tx, LOCAL_USER, "", "back up", f"{count} cases", [])
    return BackedUp(file=str(file), cases=count, bytes=file.stat().st_size, has_key=bool(label))


def has_key(file: Path) -> bool:
    with _files(file), file.open("rb") as stream:
        return b'"key"' in stream.read(len(_MAGIC) + _LABEL_BYTES)


def restore(
    file: Path, archive: Path, url: str | None, *, passphrase: str | None, key_file: Path | None, replace: bool
) -> Restored:
    """Nothing is touched until the file has proved whole and its key is at hand. Then it is one transaction."""
    with _files(archive):
        archive.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch.folder(archive) as folder:
        label = _unpack(file, folder / SQLITE_FILE)
        with closing(Catalog(folder)) as copy, copy.reading() as source:
            check = settings.get(source, settings.KEY_CHECK)
            key = _key(label, passphrase, key_file, archive)
            if not key.fits(check):
                raise RefusedError("that key is not this backup's; give the original with --key")
            if (archive / KEY_FILE).exists() and pseudonyms.read(archive / KEY_FILE) != key:
                raise RefusedError(_ANOTHER)
            barred = erasure.ledger(archive)
            with closing(_target(archive, url, replace=replace)) as catalog:
                with catalog.writing() as tx:
                    restored = _fill(source, tx, archive, key, barred, replace=replace)
                    durable.write(archive / KEY_FILE, key.key + b"\n")
                if url:
                    _set_aside(archive)  # Or a shell that lacks the database's address would go on using it.
                erasure.discard_caches(archive, ["*"])
                erasure.purge(catalog, archive)
    return restored


def _fill(
    source: Transaction, tx: Transaction, archive: Path, key: Pseudonyms, barred: set[Handle], *, replace: bool
) -> Restored:
    """What has been done to people since the backup is done again."""
    if (count := cases.count(tx)) and not key.fits(settings.get(tx, settings.KEY_CHECK)):
        raise RefusedError(_ANOTHER)
    if count and not replace:
        raise UsageError(f"the archive has {count:,} cases; to put the backup's in their place, add --replace")
    barred, merges, has_staff = barred | people.barred(tx), people.merges(tx), bool(users.everyone(tx))
    copying.replace(source, tx, keep=copying.STAFF if has_staff else ())
    people.bar(tx, barred)
    for other, kept in merges.items():
        if people.merged_into(tx, other) == other != people.merged_into(tx, kept):
            people.merge(tx, people.merged_into(tx, kept), other)
    erased, count = erasure.delete_barred(tx, archive), cases.count(tx)
    erasure.exclude_opted_out(tx)
    events.add(tx, LOCAL_USER, "", "restore", f"{count} cases", [])
    return Restored(
        cases=count, erased_again=len(erased), accounts=[] if has_staff else [each.name for each in users.everyone(tx)]
    )


def _target(archive: Path, url: str | None, *, replace: bool) -> Catalog:
    try:
        catalog = Catalog(archive, url)
        if not (replace and catalog.damage()):
            return catalog
        catalog.close()
    except DamagedError:
        if url or not replace:
            raise
    _set_aside(archive)
    return Catalog(archive, url)


def _set_aside(archive: Path) -> None:
    for file in archive.glob(f"{SQLITE_FILE}*"):
        file.replace(file.with_name(erasure.SET_ASIDE + file.name))


def _key(label: dict[str, str], passphrase: str | None, key_file: Path | None, archive: Path) -> Pseudonyms:
    if key_file:
        return pseudonyms.read(key_file)
    if label and passphrase:
        try:
            return Pseudonyms(_lock(passphrase, label["salt"]).decrypt(label["key"]))
        except InvalidToken:
            raise RefusedError("that passphrase is not this backup's") from None
    if (archive / KEY_FILE).exists():
        return pseudonyms.read(archive / KEY_FILE)
    ways = "its passphrase in PRECEDENT_BACKUP_PASSPHRASE, or " * bool(label)
    raise UsageError(f"restoring needs the archive's key: give {ways}the original {KEY_FILE} with --key")


def _lock(passphrase: str, salt: str) -> Fernet:
    secret = hashlib.scrypt(passphrase.encode(errors="surrogateescape"), salt=salt.encode(), **_SCRYPT)
    return Fernet(base64.urlsafe_b64encode(secret))


def _unpack(file: Path, catalog: Path) -> dict[str, str]:
    with _files(file), file.open("rb") as stream, catalog.open("wb") as out:
        head = stream.read(len(_MAGIC) + _LABEL_BYTES)
        if not head.startswith(_MAGIC):
            newer = head.startswith(_MAGIC[:-2])
            raise RefusedError(f"{file} is from a newer Precedent; upgrade" if newer else f"{file} is not a backup")
        if _pour(stream, out, file.stat().st_size - len(head) - _SUM_BYTES, head) != stream.read():
            raise RefusedError(f"{file} is damaged or cut short: its checksum is wrong; use another copy")
    label: dict[str, str] = json.loads(head[len(_MAGIC) :])
    return label


def _pour(source: IO[bytes], target: IO[bytes], size: int, head: bytes) -> bytes:
    """Returns the SHA-256 of the head and what was copied."""
    checksum = hashlib.sha256(head)
    for start in range(0, size, _BLOCK):
        checksum.update(block := source.read(min(_BLOCK, size - start)))
        target.write(block)
    return checksum.digest()


def _is_backup(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_MAGIC)) in (_MAGIC, b"")


@contextmanager
def _files(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArchiveError(f"cannot read or write {error.filename or path}: {error.strerror}") from error
