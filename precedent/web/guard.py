"""Who may reach what. A view that says nothing of itself is for administrators alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Response, abort, current_app, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from wtforms import ValidationError

from precedent.team.desk import Desk
from precedent.web.context import address, office, settings, wants_json

View = TypeVar("View", bound=Callable[..., Any])

ANYONE = "anyone"
SESSION = "secret"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' '{}'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


@dataclass(frozen=True)
class Rule:
    role: str = "admin"
    megabytes: int | None = 1
    """The most that may be sent. None for scans, whose limit is a setting."""
    is_use: bool = True
    """It puts off the idle time-out."""


def allow(role: str, *, megabytes: int | None = 1, is_use: bool = True) -> Callable[[View], View]:
    def mark(view: View) -> View:
        vars(view)["rule"] = Rule(role, megabytes, is_use)
        return view

    return mark


def rule_of(view: Callable[..., Any]) -> Rule:
    return getattr(view, "rule", Rule())


def check() -> ResponseReturnValue | None:
    """Before each request. Nothing that was sent is read until its sender is known."""
    if request.routing_exception:
        raise request.routing_exception
    rule, is_api = rule_of(current_app.view_functions[str(request.endpoint)]), request.blueprint == "api"
    request.max_content_length = (rule.megabytes or settings().upload_mb) * 10**6
    if rule.role != ANYONE:
        if is_api:  # Never by cookie, so no other site can have a browser call it.
            user = office().accounts.holder(getattr(request.authorization, "token", None) or "", "token", None)
        else:
            user = office().accounts.holder(session.get(SESSION, ""), "session", settings().idle, is_use=rule.is_use)
        if user is None:
            return _turn_away(is_api=is_api)
        g.desk = Desk(office(), user, address())
        if not user.may(rule.role):
            g.desk.record("refused", str(request.endpoint))
            abort(403, f"That takes an {rule.role}'s account.")
    if request.method not in ("GET", "HEAD") and not is_api:
        _check_origin(is_large=rule.megabytes is None)
    return None


def protect(response: Response) -> Response:
    """After each request."""
    response.headers["Content-Security-Policy"] = _POLICY.format(current_app.config["STYLE_HASH"])
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cross-Origin-Resource-Policy"] = response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
    if request.endpoint != "static" or response.status_code not in (200, 304):
        response.headers["Cache-Control"] = "no-store"
    if settings().behind_proxy:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _turn_away(*, is_api: bool) -> ResponseReturnValue:
    if is_api:
        return {"error": "send a token as `Authorization: Bearer TOKEN`"}, 401, {"WWW-Authenticate": "Bearer"}
    if wants_json():
        return {"error": "you have been signed out; sign in again"}, 401
    return redirect(
        url_for("door.sign_in", next=request.full_path.rstrip("?") if request.method == "GET" else None), 303
    )


def _check_origin(*, is_large: bool) -> None:
    try:
        validate_csrf(request.headers.get("X-CSRFToken") or (None if is_large else request.form.get("csrf_token")))
    except ValidationError:
        abort(400, "That form is out of date, or came from another site. Go back, reload the page, and try again.")
