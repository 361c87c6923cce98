"""A user's own password and tokens."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.web.context import address, desk, office
from precedent.web.guard import allow
from precedent.web.views import door

pages = Blueprint("account", __name__, url_prefix="/account")


@pages.get("")
@allow("viewer")
def page(token: str | None = None) -> str:
    return render_template("account.html", tokens=office().accounts.tokens(desk().user.name), secret=token)


@pages.post("/password")
@allow("viewer")
def password() -> ResponseReturnValue:
    user = office().verified(desk().user.name, request.form["current"], address())
    office().accounts.change_password(user, door.new_password())
    desk().record("change password")
    entered = door.enter(user)
    flash("Your password is changed, and you are signed out everywhere else.")
    return entered


@pages.post("/tokens")
@allow("viewer")
def issue() -> str:
    token = office().accounts.issue_token(desk().user.name, request.form["title"])
    desk().record("issue token", request.form["title"].strip())
    return page(token)


@pages.post("/tokens/revoke")
@allow("viewer")
def revoke() -> ResponseReturnValue:
    office().accounts.revoke_token(desk().user.name, request.form["title"])
    desk().record("revoke token", request.form["title"])
    return redirect(url_for("account.page"), 303)
