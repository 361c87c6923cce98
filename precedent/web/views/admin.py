"""The archive's status, its accounts and its audit trail."""

from collections.abc import Callable

from flask import Blueprint, render_template, request

from precedent.records.errors import NotFoundError, UsageError
from precedent.records.user import ROLES
from precedent.team.accounts import canonical
from precedent.web.context import desk, office
from precedent.web.guard import allow

pages = Blueprint("admin", __name__)
_EVENTS = 300


@pages.get("/status")
@allow("viewer")
def status() -> str:
    return render_template("status.html", status=desk().status())


@pages.route("/accounts", methods=["GET", "POST"])
@allow("admin")
def accounts() -> str:
    name, link = canonical(request.form.get("name", "")), None
    if request.method == "POST":
        link = _change(name, request.form["action"], request.form.get("role", ""))
    return render_template("accounts.html", users=office().accounts.everyone(), roles=ROLES, invitation=link, name=name)


@pages.route("/audit", methods=["GET", "POST"])
@allow("admin")
def trail() -> str:
    patient = request.form.get("number", "").strip()
    try:
        events = list(office().audit.trail(patient=patient, limit=_EVENTS))
    except NotFoundError:
        events = None
    desk().record("read audit trail")
    return render_template("audit.html", events=events, is_one_patient=bool(patient), most=_EVENTS)


def _change(name: str, action: str, role: str) -> str | None:
    """Returns a link to hand over, if the change makes one."""
    book = office().accounts
    changes: dict[str, Callable[[], str | None]] = {
        "add": lambda: book.add(name, role),
        "reset": lambda: book.reset(name),
        "role": lambda: book.set_role(name, role),
        "remove": lambda: book.remove(name),
    }
    if action not in changes or name == desk().user.name:
        raise UsageError("your own account is for another administrator to change, so that there is always one")
    secret = changes[action]()
    office().forget(name)
    desk().record(f"account {action}", " as ".join([name, role] if action in ("add", "role") else [name]))
    return secret and book.link(secret)
