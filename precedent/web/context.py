"""What every view has to hand."""

from flask import current_app, g, request

from precedent.team.desk import Desk
from precedent.team.office import Office
from precedent.web.settings import Settings


def office() -> Office:
    found: Office = current_app.extensions["office"]
    return found


def settings() -> Settings:
    found: Settings = current_app.extensions["settings"]
    return found


def desk() -> Desk:
    """The guard has set it for every view that is not open to anyone."""
    found: Desk = g.desk
    return found


def address() -> str:
    return request.remote_addr or ""


def wants_json() -> bool:
    return request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json"
