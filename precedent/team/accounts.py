"""Named accounts, with their passwords, sessions, API tokens and one-time links. Only hashes are stored."""

import hashlib
import re
import secrets
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from precedent.records.errors import NotFoundError, UsageError
from precedent.records.user import LOCAL_USER, ROLES, USUAL_PORT, User
from precedent.store import events, settings, users
from precedent.store.catalog import Catalog, Transaction
from precedent.store.users import Pass, Purpose

LIFETIMES: dict[Purpose, timedelta] = {
    "session": timedelta(hours=12),
    "link": timedelta(days=3),
    "token": timedelta(days=365),
}
PASSWORD_LENGTHS = range(10, 257)
_NAME = re.compile(r"[^\W_][\w.@'-]{0,63}")
_TITLE = re.compile(r"\w[\w .-]{0,39}")
_TOUCHES = 30  # A pass's use is written down this many times in an idle time-out, and not at every request.


class Accounts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def everyone(self) -> list[User]:
        with self._catalog.reading() as tx:
            return users.everyone(tx)

    def add(self, name: str, role: str) -> str:
        """Returns the secret of a link by which they choose a password."""
        with self._catalog.noting() as tx:
            return _issue(tx, _new(tx, name, role).name, "link")

    def reset(self, name: str) -> str:
        """Forget their password, sessions and tokens. Returns the secret of a new link."""
        with self._catalog.noting() as tx:
            users.put(tx, user := replace(_required(tx, name), password_hash=None))
            users.drop_passes(tx, user_name=user.name)
            return _issue(tx, user.name, "link")

    def set_role(self, name: str, role: str) -> None:
        with self._catalog.noting() as tx:
            users.put(tx, replace(_required(tx, name), role=_role(role)))

    def remove(self, name: str) -> None:
        """With their shortlist. The audit trail keeps their name."""
        with self._catalog.noting() as tx:
            users.remove(tx, _required(tx, name).name)

    def link(self, secret: str) -> str:
        """At the address where the app was last served."""
        with self._catalog.reading() as tx:
            return f"{settings.get(tx, settings.WEB_ADDRESS) or f'http://127.0.0.1:{USUAL_PORT}'}/welcome/{secret}"

    def record_locally(self, action: str, detail: str) -> None:
        with self._catalog.noting() as tx:
            events.add(tx, LOCAL_USER, "", action, detail, ())

    def first_link(self) -> str | None:
        """While there is no administrator who can sign in: the secret of a link that makes one."""
        with self._catalog.noting() as tx:
            users.drop_passes(tx, user_name=None)
            return None if _has_admin(tx) else _issue(tx, None, "link")

    def invited(self, secret: str) -> str | None:
        """Whose link this is; None for the first administrator's."""
        with self._catalog.reading() as tx:
            return _link(tx, secret).user_name

    def accept(self, secret: str, name: str, password: str) -> User:
        """Use up a link. Only the first administrator's lets the name be chosen."""
        with self._catalog.noting() as tx:
            link = _link(tx, secret)
            if not users.drop_passes(tx, digest=link.digest):
                raise NotFoundError("this link has just been used")
            user = _required(tx, link.user_name) if link.user_name else _new(tx, name, "admin")
            return _with_password(tx, user, password)

    def change_password(self, user: User, password: str) -> None:
        """Every session of theirs ends."""
        with self._catalog.noting() as tx:
            _with_password(tx, user, password)
            users.drop_passes(tx, user_name=user.name, purpose="session")

    def named(self, name: str) -> User | None:
        with self._catalog.reading() as tx:
            return _named(tx, name)

    def verified(self, name: str, password: str) -> User | None:
        """It takes as long for a name that has no account."""
        user = self.named(name)
        known = user and user.password_hash
        is_right = check_password_hash(known or _decoy(), password[: PASSWORD_LENGTHS.stop])
        return user if known and is_right else None

    def open_session(self, user: User) -> str:
        with self._catalog.noting() as tx:
            return _issue(tx, user.name, "session")

    def close_session(self, secret: str) -> None:
        with self._catalog.noting() as tx:
            users.drop_passes(tx, digest=_digest(secret))

    def holder(self, secret: str, purpose: Purpose, idle: timedelta | None, *, is_use: bool = True) -> User | None:
        """The user whose session or token this is, if it still holds."""
        with self._catalog.reading() as tx:
            found = _valid(tx, secret, purpose)
            user = users.named(tx, found.user_name or "") if found else None
        unused = datetime.now(UTC) - found.used if found else None
        if found is None or unused is None or (idle and unused > idle):
            return None
        if is_use and unused > (idle or timedelta(hours=1)) / _TOUCHES:
            with self._catalog.noting() as tx:
                users.touch_pass(tx, found.digest, datetime.now(UTC))
        return user

    def tokens(self, name: str) -> list[Pass]:
        with self._catalog.reading() as tx:
            return users.passes_of(tx, _required(tx, name).name, "token")

    def issue_token(self, name: str, title: str) -> str:
        """It can do what its user can. It replaces any of theirs with the same title."""
        if not _TITLE.fullmatch(title := title.strip()):
            raise UsageError("a token's title is up to 40 letters, digits and spaces that say what it is for")
        with self._catalog.noting() as tx:
            user = _required(tx, name)
            users.drop_passes(tx, user_name=user.name, purpose="token", title=title)
            return _issue(tx, user.name, "token", title)

    def revoke_token(self, name: str, title: str) -> None:
        with self._catalog.noting() as tx:
            user = _required(tx, name)
            if not (
                _TITLE.fullmatch(title) and users.drop_passes(tx, user_name=user.name, purpose="token", title=title)
            ):
                raise NotFoundError(f"{user.name} has no token titled {title!r}")


def canonical(name: str) -> str:
    return name.strip().casefold()


def _named(tx: Transaction, name: str) -> User | None:
    return users.named(tx, canonical(name)) if _NAME.fullmatch(canonical(name)) else None


def _required(tx: Transaction, name: str) -> User:
    if user := _named(tx, name):
        return user
    raise NotFoundError(f"there is no account called {name!r}")


def _new(tx: Transaction, name: str, role: str) -> User:
    user = User(canonical(name), _role(role))
    if not _NAME.fullmatch(user.name):
        raise UsageError("an account's name is up to 64 letters, digits, dots and dashes with no space, as in j.smith")
    if users.named(tx, user.name):
        raise UsageError(f"there is already an account called {user.name}")
    users.put(tx, user)
    return user


def _role(role: str) -> str:
    if role not in ROLES:
        raise UsageError(f"a role is one of {', '.join(ROLES)}")
    return role


def _has_admin(tx: Transaction) -> bool:
    return any(each.may("admin") and each.password_hash for each in users.everyone(tx))


def _with_password(tx: Transaction, user: User, password: str) -> User:
    if len(password) not in PASSWORD_LENGTHS:
        raise UsageError(f"a password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters")
    if len(set(password)) < 5 or len(password.casefold().replace(user.name, "").replace("password", "")) < 6:
        raise UsageError("that password would be among the first guesses; a few unrelated words make a good one")
    users.put(tx, user := replace(user, password_hash=generate_password_hash(password)))
    return user


def _issue(tx: Transaction, name: str | None, purpose: Purpose, title: str = "") -> str:
    secret, now = secrets.token_hex(20), datetime.now(UTC)
    expires = now + LIFETIMES[purpose]
    users.add_pass(
        tx, Pass(digest=_digest(secret), user_name=name, purpose=purpose, title=title, expires=expires, used=now)
    )
    return secret


def _valid(tx: Transaction, secret: str, purpose: Purpose) -> Pass | None:
    found = users.find_pass(tx, _digest(secret))
    return found if found and found.purpose == purpose and datetime.now(UTC) < found.expires else None


def _link(tx: Transaction, secret: str) -> Pass:
    if (found := _valid(tx, secret, "link")) and (found.user_name or not _has_admin(tx)):
        return found
    raise NotFoundError("this link has been used or is out of date; an administrator can make a new one")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
