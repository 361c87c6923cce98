"""Signing in and out."""

import re

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from precedent.records.errors import BusyError, UsageError
from precedent.records.user import User
from precedent.web.context import address, desk, office
from precedent.web.guard import ANYONE, SESSION, allow

pages = Blueprint("door", __name__)
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@pages.route("/sign-in", methods=["GET", "POST"])
@allow(ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html", problem=None)
    try:
        return enter(office().verified(request.form["name"], request.form["password"], address()))
    except (UsageError, BusyError) as error:
        return render_template("sign_in.html", problem=str(error)), 429 if isinstance(error, BusyError) else 400


@pages.route("/welcome/<secret>", methods=["GET", "POST"])
@allow(ANYONE)
def welcome(secret: str) -> ResponseReturnValue:
    name = office().accounts.invited(secret)
    if request.method != "POST":
        return render_template("welcome.html", name=name, problem=None)
    try:
        return enter(office().accounts.accept(secret, request.form.get("name", ""), new_password()))
    except UsageError as error:
        return render_template("welcome.html", name=name, problem=str(error)), 400


@pages.post("/sign-out")
@allow("viewer")
def sign_out() -> ResponseReturnValue:
    desk().record("sign out")
    office().accounts.close_session(session.pop(SESSION))
    office().forget(desk().user.name)
    return redirect(url_for("door.sign_in"), 303)


@pages.get("/session")
@allow("viewer", is_use=False)
def alive() -> ResponseReturnValue:
    """An open page asks, so that it can leave the screen once its user has been signed out."""
    return {}


def new_password() -> str:
    if request.form["password"] != request.form["again"]:
        raise UsageError("the two passwords differ")
    return request.form["password"]


def enter(user: User) -> ResponseReturnValue:
    session.clear()
    session[SESSION] = office().accounts.open_session(user)
    office().audit.record(user.name, address(), "sign in")
    wanted = request.args.get("next", "")
    return redirect(wanted if _OWN_PAGE.fullmatch(wanted) else url_for("browse.gallery"), 303)
