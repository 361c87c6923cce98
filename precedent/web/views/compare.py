"""Two cases together. Each kind has a template of its own."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from precedent.web import asking
from precedent.web.context import desk
from precedent.web.guard import allow

pages = Blueprint("compare", __name__)


@pages.get("/compare/<one>/<other>")
@allow("viewer")
def page(one: str, other: str) -> str:
    pair, data = desk().compare(one, other)
    return render_template(f"compare/{pair[0].case.kind}.html", keys=[one, other], pair=pair, data=data)


@pages.get("/cases/<key>/trace")
@allow("viewer")
def trace(key: str) -> ResponseReturnValue:
    x1, y1, x2, y2 = (asking.number(name, 0) for name in ("x1", "y1", "x2", "y2"))
    return desk().trace(key, (x1, y1), (x2, y2)).to_json()
