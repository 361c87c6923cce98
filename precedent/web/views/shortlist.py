"""The shortlist, which is also the planning report."""

from datetime import UTC, datetime

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.team import shortlist
from precedent.web.context import desk, wants_json
from precedent.web.guard import allow

pages = Blueprint("shortlist", __name__)


@pages.get("/shortlist")
@allow("viewer")
def page() -> str:
    found = shortlist.read(desk(), "view shortlist")
    roles = desk().roles(each.case for each in found.entries)
    return render_template(
        "shortlist.html", found=found, roles=roles, now=datetime.now(UTC), longest=shortlist.LONGEST_NOTE
    )


@pages.post("/shortlist")
@allow("viewer")
def change() -> ResponseReturnValue:
    if request.form["action"] == "remove":
        shortlist.remove(desk(), request.form.get("case"))
    else:
        shortlist.put(desk(), request.form["case"], request.form.get("note"))
    return {"count": len(shortlist.ids(desk()))} if wants_json() else redirect(url_for("shortlist.page"), 303)


@pages.post("/shortlist/printed")
@allow("viewer")
def printed() -> ResponseReturnValue:
    shortlist.read(desk(), "print shortlist")
    return {}


@pages.get("/shortlist.csv")
@allow("viewer")
def export() -> Response:
    saved = {"Content-Disposition": "attachment; filename=shortlist.csv"}
    return Response(shortlist.as_csv(desk()), mimetype="text/csv", headers=saved)
