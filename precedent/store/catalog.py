"""The database behind an archive, and its two kinds of transaction."""

import json
import os
import secrets
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from precedent.records.errors import ArchiveError, BusyError, DamagedError
from precedent.store import memo, schema, settings

T = TypeVar("T")
Transaction = sa.Connection

SQLITE_FILE = "catalog.sqlite"
_UNREADABLE = "a row of the catalog is damaged; restore a backup with --replace"
_WAIT_FOR_WRITER_S = 120
_WRITER_LOCK = 0x70726563  # Any number will do, as long as every writer takes the same.
_ROWS_AT_ONCE = 200  # Some hold a picture each.
_CONNECTIONS = 16  # One for each of the web server's threads.
_VALUES_PER_STATEMENT = 10_000  # SQLite takes 32,766 parameters, PostgreSQL 65,535.


class Catalog:
    """An SQLite file in the archive's folder, or the PostgreSQL database at `url`; brought up to date on opening."""

    def __init__(self, folder: Path, url: str | None = None) -> None:
        self._folder, self._embedded = folder, not url
        self._turn = threading.Lock()  # Threads queue here, where SQLite would have them sleep and try again.
        self._engine = _postgresql(url) if url else _sqlite(folder / SQLITE_FILE)
        self._inode = self._find_file()
        snapshot: dict[str, Any] = (
            {} if self._embedded else {"isolation_level": "REPEATABLE READ", "postgresql_readonly": True}
        )
        self._reader = self._engine.execution_options(**snapshot, **{memo.OPTION: memo.Memo()})
        self.location = str(folder / SQLITE_FILE if self._embedded else self._engine.url.set("postgresql", query={}))
        with self.reading() as tx:
            current = _revision(tx) == schema.REVISION
        if not current:
            from precedent.migrations import upgrade

            with self.writing() as tx:
                upgrade(tx, _revision(tx))

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One unchanging view of the catalog, which neither waits for writers nor holds them up."""
        with self._explained(), self._reader.begin() as tx:
            if self._embedded:
                tx.exec_driver_sql("BEGIN")
            yield tx

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing, and one writer at a time, so that rows are numbered in the order they commit."""
        start = "BEGIN IMMEDIATE" if self._embedded else f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
        with self._turn, self._transaction(start) as tx:
            yield tx
            settings.put(tx, settings.GENERATION, secrets.token_hex(8))

    @contextmanager
    def noting(self) -> Iterator[Transaction]:
        """For accounts, shortlists and the audit trail, which on PostgreSQL need not wait for an ingest."""
        with (
            self._turn if self._embedded else nullcontext(),
            self._transaction("BEGIN IMMEDIATE" if self._embedded else "SELECT 1") as tx,
        ):
            yield tx

    @contextmanager
    def alone(self, job: str) -> Iterator[None]:
        """Held by one process at a time, on whatever machine, and let go of if that process dies."""
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self._folder / f"{job}.lock", timeout=0))
                if not self._embedded:
                    connection = held.enter_context(self._connection())
                    held.callback(connection.invalidate)  # The lock ends with its connection.
                    if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(zlib.crc32(job.encode())))):
                        raise Timeout(job)
            except Timeout:
                raise BusyError(f"another {job} is running on this archive") from None
            yield

    def scrub(self) -> None:
        """Leave nothing of deleted rows in the database's own files, as far as it allows."""
        with self._connection() as connection:
            if not self._embedded:
                connection.exec_driver_sql(f"VACUUM {', '.join(schema.metadata.tables)}")
            elif connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise BusyError("a long read kept the catalog's log from being emptied; run `precedent check` later")

    def damage(self) -> list[str]:
        """What the database says is wrong with its own files. PostgreSQL says so as they are read."""
        with self.reading() as tx:
            said = tx.exec_driver_sql("PRAGMA integrity_check(5)").scalars().all() if self._embedded else []
        return [each for each in said if each != "ok"]

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, start: str) -> Iterator[Transaction]:
        with self._explained(), self._engine.begin() as tx:
            tx.exec_driver_sql(start)
            yield tx

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        """In no transaction."""
        with self._explained(), self._engine.connect() as connection:
            yield connection if self._embedded else connection.execution_options(isolation_level="AUTOCOMMIT")

    def _find_file(self) -> int | None:
        with suppress(OSError):
            return (self._folder / SQLITE_FILE).stat().st_ino if self._embedded else None
        return None

    def _follow_file(self) -> None:
        """A restore may set it aside, and a server's open connections would go on using it."""
        if (inode := self._find_file()) == self._inode:
            return
        if inode is None:
            raise ArchiveError(f"the catalog at {self.location} has been moved or deleted; start Precedent again")
        self._engine.dispose()
        self._inode = inode

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._follow_file()
        try:
            yield
        except sa.exc.DatabaseError as error:
            cause = str(error.orig).splitlines()[0]
            if getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise DamagedError(
                    f"the catalog at {self.location} is damaged ({cause}); restore a backup with --replace"
                ) from error
            raise ArchiveError(f"cannot use the catalog at {self.location}: {cause}") from error


def has_embedded_catalog(folder: Path) -> bool:
    return os.path.isfile(file := folder / SQLITE_FILE) and file.stat().st_size > 0  # noqa: PTH113 (false if unreadable)


def batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Runs of values short enough for one statement."""
    for start in range(0, len(values), _VALUES_PER_STATEMENT):
        yield values[start : start + _VALUES_PER_STATEMENT]


def decoded(tx: Transaction, query: sa.Select[Any]) -> Iterator[Sequence[sa.RowMapping]]:
    """A few rows at a time. SQLite keeps no checksums, and gives a rotten date as readily as a sound one."""
    try:
        yield from tx.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions()
    except (TypeError, ValueError):
        raise DamagedError(_UNREADABLE) from None


def _decode(stored: str | bytes) -> object:
    try:
        return json.loads(stored)
    except ValueError:
        raise DamagedError(_UNREADABLE) from None


# Older SQLite finds a JSON key only if it is stored as it is spelled, not escaped.
_create_engine = partial(
    sa.create_engine,
    pool_size=_CONNECTIONS,
    hide_parameters=True,
    json_serializer=partial(json.dumps, ensure_ascii=False),
    json_deserializer=_decode,
)


def _sqlite(path: Path) -> sa.Engine:
    if not path.exists():  # Opening a database that is in use would drop this process's locks on it.
        with suppress(OSError):  # SQLite will say what is wrong.
            path.touch(mode=0o600)
    engine = _create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _WAIT_FOR_WRITER_S, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: str) -> sa.Engine:
    advice = "the database URL must read postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise ArchiveError(advice) from None
    if parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise ArchiveError(advice)
    parsed = parsed.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **parsed.query})
    return _create_engine(parsed, pool_pre_ping=True)


def _revision(tx: Transaction) -> str | None:
    if not sa.inspect(tx).has_table("alembic_version"):
        return None
    return tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
