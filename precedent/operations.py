"""The operator's half of the Python API: the PACS, erasure, backups and checks."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from precedent.archive import Archive, PathLike, place
from precedent.indexer.cluster import open_workers
from precedent.indexer.ingest import Ingest
from precedent.indexer.pacs.order import Order
from precedent.indexer.report import Ingested
from precedent.indexer.upkeep import backup, check, erasure, merging
from precedent.indexer.upkeep.backup import BackedUp, Restored
from precedent.indexer.upkeep.check import Finding
from precedent.records.case import Case
from precedent.records.errors import ArchiveError, PrecedentError, UsageError
from precedent.records.pacs import Peer, Progress, Tls
from precedent.store import pacs, scratch

if TYPE_CHECKING:
    from precedent.indexer.pacs.pull import Noted, Pulled

_LOOK_EVERY_S, _RETRY_S = 0.2, 30


class Operations:
    def __init__(self, archive: Archive) -> None:
        self.archive, self._catalog = archive, archive.catalog

    def add_pacs(self, peer: Peer) -> None:
        """In place of any of the same name."""
        with self._catalog.noting() as tx:
            pacs.put_peer(tx, peer)

    def remove_pacs(self, name: str) -> None:
        with self._catalog.noting() as tx:
            pacs.remove_peer(tx, name)

    def peers(self, names: Sequence[str] = ()) -> list[tuple[Peer, Progress]]:
        """Those named, or else all."""
        with self._catalog.reading() as tx:
            found = [pacs.peer(tx, name) for name in names] or pacs.peers(tx)
        if not found:
            raise UsageError("no PACS has been added yet; see `precedent pacs add --help`")
        return found

    def echo(self, peer: Peer) -> None:
        """Raises PacsError unless it answers, and offers what a pull needs."""
        from precedent.indexer.pacs.connecting import connect

        with closing(connect(peer)) as client:
            client.echo()

    def pull(
        self, *names: str, workers: int | None = None, scheduler: str | None = None, **order: Any
    ) -> "Iterator[Ingested | Noted | Pulled]":
        """From each PACS named, or from all; then whatever training is due. The options are those of `Order`."""
        from precedent.indexer.pacs.pull import Pull

        archive, asked = self.archive, Order(**order)
        with nullcontext() if asked.dry_run else self._catalog.alone("pull"):
            peers = [peer for peer, _ in self.peers(names)]
            # One that has no rule of its own is there for lists.
            peers = [each for each in peers if each.rule or names or asked.rule or asked.list] or peers
            pulls = [Pull(self._catalog, archive.pseudonyms, archive.path, each.name, asked) for each in peers]
            scratch.sweep(archive.path)
            with open_workers(workers, scheduler) as pool:
                for pull in pulls:
                    yield from pull.run(pool)
            if not asked.dry_run:
                archive.refresh_indexes()
                yield from () if asked.is_overdue else self._train_if_due()

    def listen(
        self,
        where: tuple[str, int],
        *,
        title: str,
        allowed: Sequence[str],
        tls: Tls | None,
        quiet_s: float,
        workers: int | None,
        ready: Callable[[int], None],
    ) -> "Iterator[Ingested | Noted]":
        """For ever. `ready` is told the port."""
        from precedent.indexer.pacs.inbox import Inbox
        from precedent.indexer.pacs.listen import receiving
        from precedent.indexer.pacs.pull import Noted

        ingest = Ingest(self._catalog, self.archive.pseudonyms, None, replace=False)
        with self._catalog.alone("listener"), open_workers(workers, None) as pool:
            inbox = Inbox(self.archive.path, quiet_s)
            with receiving(inbox, where, title, allowed, tls) as port:
                ready(port)
                while True:
                    try:
                        yield from inbox.ingest(ingest, pool)
                        time.sleep(_LOOK_EVERY_S)
                    except ArchiveError as error:  # What was acknowledged is safe in the inbox meanwhile.
                        yield Noted(source="the inbox", status="failed", reason=str(error))
                        time.sleep(_RETRY_S)

    def opt_out(self, sheet: PathLike, *, undo: bool = False) -> erasure.OptedOut:
        """Keep out every scan with a record number in the sheet, and exclude those that are stored."""
        return erasure.opt_out(self._catalog, self.archive.pseudonyms, self.archive.path, Path(sheet), undo=undo)

    def cases_of(self, *patients: str) -> list[Case]:
        """Each is named by a record or accession number, their id, or any case of theirs."""
        key = self.archive.pseudonyms
        with self._catalog.reading() as tx:
            return erasure.cases_of(tx, key, patients)

    def erase(self, *patients: str) -> erasure.Erased:
        return erasure.erase(self._catalog, self.archive.pseudonyms, self.archive.path, patients)

    def merge(self, kept: str, other: str, *, issuer: str | None = None) -> tuple[str, int]:
        return merging.merge(self._catalog, self.archive.pseudonyms, kept, other, issuer)

    def backup(self, file: PathLike, *, passphrase: str | None = None) -> BackedUp:
        """It holds the pseudonym key only under a passphrase."""
        return backup.back_up(self._catalog, self.archive.pseudonyms, self.archive.path, Path(file), passphrase)

    @staticmethod
    def restore(
        file: PathLike,
        path: PathLike | None = None,
        *,
        database_url: str | None = None,
        passphrase: str | None = None,
        key: PathLike | None = None,
        replace: bool = False,
    ) -> Restored:
        """Into the archive at `path`, which need not exist or be whole."""
        return backup.restore(
            Path(file),
            *place(path, database_url),
            passphrase=passphrase,
            key_file=Path(key) if key else None,
            replace=replace,
        )

    def check(self, *, repair: bool = True) -> list[Finding]:
        return list(check.check(self._catalog, self.archive.path, repair=repair))

    def _train_if_due(self) -> "Iterator[Noted]":
        from precedent.indexer.pacs.pull import Noted

        for kind, reason in self.archive.training_due().items():
            try:
                self.archive.train(kind=kind)
                yield Noted(source=f"the {kind} ranking", status="trained", reason=reason)
            except PrecedentError as error:
                yield Noted(source=f"the {kind} ranking", status="failed", reason=str(error))
