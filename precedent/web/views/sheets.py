"""Importing a sheet, after a look at what it would change."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.indexer.sheets.files import MAX_MEGABYTES
from precedent.records.errors import NotFoundError, RefusedError, UsageError
from precedent.team import editing
from precedent.team.office import Sheet
from precedent.web.context import desk, office
from precedent.web.guard import allow

pages = Blueprint("sheets", __name__, url_prefix="/import")
_CHOICES = {"date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}


@pages.get("")
@allow("editor")
def choose() -> str:
    return render_template("import.html")


@pages.post("")
@allow("editor", megabytes=MAX_MEGABYTES + 1)
def hold() -> ResponseReturnValue:
    file = request.files["sheet"]
    ticket = office().sheets.put(desk().user.name, Sheet(file.filename or "", file.read()))
    return redirect(url_for("sheets.preview", ticket=ticket), 303)


@pages.route("/<ticket>", methods=["GET", "POST"])
@allow("editor")
def preview(ticket: str) -> str:
    form, report, problem = request.form, None, None
    options: dict[str, Any] = {
        **{name: form.get(name) or None for name in ("kind", "key", "worksheet")},
        **{name: form[name] for name, values in _CHOICES.items() if form.get(name) in values},
        **{
            f"{role}s": [key[5:] for key in form if key.startswith("role.") and form[key] == role]
            for role in ("outcome", "label")
        },
        "keep_text": form.getlist("keep_text"),
        "missing": form.get("missing", "").split(),
    }
    # What is imported is what was last shown: a changed option leads to another preview first.
    shown = repr(sorted(options.items()))
    try:
        report = editing.import_sheet(desk(), ticket, dry_run=form.get("confirm") != shown, **options)
    except NotFoundError:
        raise
    except (UsageError, RefusedError) as error:
        problem = str(error)
    return render_template("preview.html", report=report, problem=problem, shown=shown)
