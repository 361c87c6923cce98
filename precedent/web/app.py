"""The application factory."""

import base64
import hashlib
from importlib import import_module
from pathlib import Path

from flask import Flask, Response, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from precedent.records import errors
from precedent.team.office import Office
from precedent.web import guard, templating
from precedent.web.context import wants_json
from precedent.web.settings import Settings

_VIEWS = ("door", "browse", "search", "case", "compare", "shortlist", "volume", "sheets", "account", "admin", "api")
_STATIC = Path(__file__).parent / "static"
_STATUSES = {
    errors.NotFoundError: 404,
    errors.UsageError: 400,
    errors.BusyError: 429,
    errors.ArchiveError: 503,
    errors.PrecedentError: 422,
}


def create_app(office: Office, settings: Settings) -> Flask:
    app, pseudonyms = Flask("precedent.web", static_folder=None), office.archive.pseudonyms
    style = (_STATIC / "style.css").read_text()
    app.extensions |= {"office": office, "settings": settings}
    app.config.update(
        SECRET_KEY=pseudonyms.digest("web sessions"),
        # Cookies take no account of ports, so two archives on one machine need two names.
        SESSION_COOKIE_NAME=f"precedent-{pseudonyms.digest('cookie')[:6]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=bool(settings.behind_proxy),
        TRUSTED_HOSTS=settings.hosts,
        PROVIDE_AUTOMATIC_OPTIONS=False,
        WTF_CSRF_TIME_LIMIT=None,
        STYLE_HASH="sha256-" + base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    # Not even a style sheet is served to a stranger, so the pages that they see carry it within them.
    templating.install(app, inline_style=Markup(style))
    app.add_url_rule("/static/<filename>", "static", _static)
    for name in _VIEWS:
        app.register_blueprint(import_module(f"precedent.web.views.{name}").pages)
    app.before_request(guard.check)
    app.after_request(guard.protect)
    app.register_error_handler(errors.PrecedentError, _explain)
    app.register_error_handler(HTTPException, _explain)
    return app


@guard.allow("viewer", is_use=False)
def _static(filename: str) -> Response:
    return send_from_directory(_STATIC, filename)


def status_of(error: errors.PrecedentError) -> int:
    return next(status for sort, status in _STATUSES.items() if isinstance(error, sort))


def _explain(error: errors.PrecedentError | HTTPException) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return "This server does not answer to that name.", 400, {"Content-Type": "text/plain"}
    if isinstance(error, RequestEntityTooLarge):
        status, message = (
            413,
            f"that is too much to send: the limit here is {(request.max_content_length or 0) // 10**6:,} MB",
        )
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, "there is no such page" if error.code == 404 else str(error.description)
    else:
        status, message = status_of(error), str(error)
    return {"error": message} if wants_json() else render_template("error.html", message=message), status
