"""The shortlist, which is also the planning report."""

from dataclasses import replace
from datetime import UTC, datetime

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from precedent.team import shortlist
from precedent.web import asking
from precedent.web.context import desk, wants_json
from precedent.web.guard import allow

pages = Blueprint("shortlist", __name__)
_PLACED = 60  # A listed case is given its rank if it is among this many of the example's nearest.


@pages.get("/shortlist")
@allow("viewer")
def page() -> str:
    found = shortlist.read(desk(), "view shortlist")
    roles, key, answer = desk().roles(each.case for each in found.entries), request.args.get("example"), None
    if key:
        example = desk().example(key)
        answer = desk().search(key, example, replace(asking.question(desk().model(example.case.kind)), k=_PLACED))
    return render_template(
        "shortlist.html",
        key=key,
        answer=answer,
        found=found,
        roles=roles,
        now=datetime.now(UTC),
        longest=shortlist.LONGEST_NOTE,
    )


@pages.post("/shortlist")
@allow("viewer")
def change() -> ResponseReturnValue:
    if request.form["action"] == "remove":
        shortlist.remove(desk(), request.form.get("case"))
    else:
        shortlist.put(desk(), request.form["case"], request.form.get("note"))
    return {"count": len(shortlist.notes(desk()))} if wants_json() else redirect(request.full_path, 303)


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
