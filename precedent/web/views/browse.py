"""The gallery, the look-up and the map."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.descriptors import kind_named
from precedent.query.answer import Question
from precedent.web import asking, mapping
from precedent.web.context import desk
from precedent.web.guard import allow

pages = Blueprint("browse", __name__)


@pages.get("/")
@allow("viewer")
def gallery() -> str:
    kind = request.args.get("kind") and kind_named(request.args["kind"]).name
    found = desk().gallery([*([f"kind={kind}"] if kind else []), *asking.where()], int(asking.number("page", 1)))
    return render_template(
        "gallery.html",
        kind=kind,
        found=found,
        totals=desk().choices([])["kind"],
        roles=desk().roles(found.cases),
        ranges=asking.ranges(kind, desk().columns()),
    )


@pages.post("/look-up")
@allow("viewer")
def look_up() -> ResponseReturnValue:
    """By POST, so that the number is in no address."""
    found = desk().look_up(request.form["number"])
    if len(found) == 1:
        return redirect(url_for("case.page", key=found[0].id), 303)
    return render_template("look_up.html", found=found, roles=desk().roles(found))


@pages.get("/map")
@allow("viewer")
def atlas() -> str:
    totals, key = desk().choices([])["kind"], request.args.get("example")
    kind = desk().example(key).case.kind if key else request.args.get("kind") or next(iter(totals), None)
    if kind not in totals:
        return render_template("map.html", kind=kind and kind_named(kind).name, totals=totals, drawn=None)
    found, answer = desk().atlas(kind, key, asking.question(desk().model(kind)) if key else Question())
    choices = mapping.colourings(found.cases)
    colour = next(
        each
        for each in (request.args.get("colour"), desk().model(kind).label, kind_named(kind).label, *choices, "")
        if each in (*choices, "")
    )
    return render_template(
        "map.html",
        kind=kind,
        totals=totals,
        key=key,
        answer=answer,
        ranks={each.case.id: each.rank for each in answer.results} if answer else {},
        drawn=mapping.draw(found, colour),
        explained=found.explained,
        choices=choices,
        colour=colour,
    )
