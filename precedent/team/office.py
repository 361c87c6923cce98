"""What all the users of one running server share."""

from dataclasses import dataclass

from precedent.archive import Archive
from precedent.query.answer import Example
from precedent.query.counts import Counts
from precedent.records.errors import UsageError
from precedent.records.user import User
from precedent.team.accounts import Accounts, canonical
from precedent.team.audit import Audit
from precedent.team.holding import Holding
from precedent.team.throttle import Throttle
from precedent.team.uploads import MOST_SCANS, Uploads

_STRANGER = "(unknown)"


@dataclass(frozen=True)
class Sheet:
    name: str
    content: bytes


class Office:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.accounts = archive, Accounts(archive.catalog)
        self.audit, self.counts, self.uploads = Audit(archive), Counts(), Uploads(archive)
        self.examples, self.sheets = Holding[Example](2 * MOST_SCANS), Holding[Sheet](1)
        self._by_name, self._by_address = Throttle(5), Throttle(30)

    def close(self) -> None:
        self.uploads.close()

    def verified(self, name: str, password: str, address: str) -> User:
        """Whoever has this name and password. A wrong try is recorded, but not a name that may be a password."""
        key = canonical(name)[:100]
        self._by_address.attempt(address)
        self._by_name.attempt(key)
        if (user := self.accounts.verified(name, password)) is None:
            self.audit.record(key if self.accounts.named(name) else _STRANGER, address, "wrong password")
            raise UsageError("that name and password do not match")
        self._by_address.forgive(address, 1)
        self._by_name.forgive(key)
        return user

    def forget(self, user: str) -> None:
        self.examples.forget(user)
        self.sheets.forget(user)

    def sweep(self) -> None:
        self.examples.sweep()
        self.sheets.sweep()
