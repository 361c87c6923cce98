"""One case, and what editors do to it."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.records.findings import Correction
from precedent.team import editing
from precedent.web.context import desk
from precedent.web.guard import allow

pages = Blueprint("case", __name__, url_prefix="/cases/<key>")


@pages.get("")
@allow("viewer")
def page(key: str) -> str:
    chart = desk().chart(key)
    scans = sorted([chart.detail.case, *chart.detail.same_patient], key=lambda each: str(each.facts.study_date or "~"))
    return render_template(
        "case.html",
        key=key,
        chart=chart,
        case=chart.detail.case,
        scans=scans,
        roles=desk().roles(scans) | {chart.detail.case.id: chart.roles},
    )


@pages.get("/<role>.png")
@allow("viewer")
def picture(key: str, role: str) -> Response:
    return Response(desk().picture(key, role), mimetype="image/png")


@pages.post("/edit")
@allow("editor")
def edit(key: str) -> ResponseReturnValue:
    """Only what this editor changed is sent on, so that a colleague's change in the meantime stands."""
    form = request.form
    typed = {name.removeprefix("new."): form[name] for name in form if name.startswith("new.")}
    changed = {name: each for name, each in typed.items() if each != form.get(f"old.{name}")}
    fresh = editing.edit(desk(), key, changed, siblings="siblings" in form)
    check = " One of the values is new to the archive: check its spelling." * bool(fresh)
    return _back(key, f"Saved.{check}" if changed else "Nothing was changed.")


@pages.post("/exclude")
@allow("editor")
def exclude(key: str) -> ResponseReturnValue:
    excluded = request.form["excluded"] == "yes"
    editing.exclude(desk(), key, excluded=excluded, reason=request.form.get("reason", ""))
    return _back(key, "Excluded from searches." if excluded else "Included in searches again.")


@pages.post("/correct")
@allow("editor")
def correct(key: str) -> ResponseReturnValue:
    level, verdict = request.form["level"], request.form["verdict"]
    verdicts = {name: [level] * (verdict == name) for name in ("exclude", "include", "fractured", "not_fractured")}
    rename = {level: verdict.removeprefix("is ")} if verdict.startswith("is ") else {}
    editing.correct(desk(), key, Correction(rename=rename, reset=verdict == "reset", **verdicts))
    return _back(key, "Corrected, and measured again.")


def _back(key: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for("case.page", key=key), 303)
