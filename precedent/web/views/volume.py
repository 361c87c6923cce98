"""A CT case's volume rendering. The server draws every view, so it needs nothing of the browser's graphics."""

import base64
import json

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from precedent.records.errors import UsageError
from precedent.records.view import Tissue, View
from precedent.web import asking
from precedent.web.context import desk
from precedent.web.guard import allow

pages = Blueprint("volume", __name__, url_prefix="/cases/<key>")


@pages.get("/tissues")
@allow("viewer")
def tissues(key: str) -> ResponseReturnValue:
    from precedent.descriptors.volume.histogram import TICKS_HU, place

    scene = desk().scene(key)
    return {
        "tissues": [vars(each) for each in scene.tissues],
        "histogram": "data:image/png;base64," + base64.b64encode(scene.chart).decode(),
        "ticks": [(each, float(place(each))) for each in TICKS_HU],
        "turn": View.turn,
        "tilt": View.tilt,
    }


@pages.get("/volume.png")
@allow("viewer")
def picture(key: str) -> Response:
    try:
        chosen = [Tissue(**each) for each in json.loads(request.args["tissues"])] if "tissues" in request.args else None
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise UsageError("the tissues cannot be read") from None
    turn, tilt, size = (asking.number(name, getattr(View, name)) for name in ("turn", "tilt", "size"))
    return Response(
        desk().scene(key).draw(View(turn=turn, tilt=tilt, size=int(size), tissues=chosen)), mimetype="image/png"
    )
