"""The JSON API. docs/api.md is its manual."""

import json
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, request, url_for
from flask.typing import ResponseReturnValue

from precedent.query.answer import Example, Question
from precedent.records.case import word
from precedent.records.errors import RefusedError, UsageError
from precedent.team import editing
from precedent.web import asking, receiving
from precedent.web.context import desk, office
from precedent.web.guard import allow

pages = Blueprint("api", __name__, url_prefix="/api/v1")
_FIELDS = {
    "case": str,
    "k": int,
    "where": list,
    "weights": dict,
    "like": list,
    "unlike": list,
    "given": list,
    "include_same_patient": bool,
}


@pages.get("/cases")
@allow("viewer")
def cases() -> ResponseReturnValue:
    found = desk().gallery(request.args.getlist("where"), int(asking.number("page", 1)))
    listed = [each.to_json() for each in found.cases]
    return {"cases": listed, "total": found.total, "page": found.page, "has_more": found.has_more}


@pages.get("/cases/<key>")
@allow("viewer")
def case(key: str) -> ResponseReturnValue:
    chart = desk().chart(key)
    return chart.detail.to_json() | {"renderings": _addresses(key, chart.roles)}


@pages.patch("/cases/<key>")
@allow("editor")
def edit(key: str) -> ResponseReturnValue:
    values = _object(request.get_data())
    if any(isinstance(each, list | dict) for each in values.values()):
        raise UsageError("a value is a word, a number, true, false, or null to remove it")
    editing.edit(desk(), key, {name: "" if each is None else word(each) for name, each in values.items()})
    return case(key)


@pages.get("/cases/<key>/<role>.png")
@allow("viewer")
def picture(key: str, role: str) -> Response:
    return Response(desk().picture(key, role), mimetype="image/png")


@pages.post("/look-up")
@allow("viewer")
def look_up() -> ResponseReturnValue:
    if not isinstance(number := _object(request.get_data()).get("number"), str):
        raise UsageError('send {"number": "..."}, with the number as text so that it keeps its leading zeros')
    return {"cases": [each.to_json() for each in desk().look_up(number)]}


@pages.post("/query")
@allow("viewer")
def query() -> ResponseReturnValue:
    asked = _asked(request.get_data())
    if (key := asked.pop("case", None)) is None:
        raise UsageError("name the example's id as `case`, or send a scan to /api/v1/query/scan")
    return _answer(key, desk().example(key), Question(**asked))


@pages.post("/query/scan")
@allow("viewer", megabytes=None)
def query_scan() -> ResponseReturnValue:
    with office().uploads.folder() as folder:
        asked = _asked(receiving.receive(folder).get("question", "{}"))
        question = Question(**{name: each for name, each in asked.items() if name != "case"})
        held, rejected = desk().upload(folder)
    if not held:
        raise RefusedError("; ".join(f"{each.source}: {each.reason}" for each in rejected))
    return {
        "answers": [_answer(ticket, example, question) for ticket, example in held.items()],
        "rejected": [{"source": each.source, "status": each.status, "reason": each.reason} for each in rejected],
    }


def _answer(key: str, example: Example, question: Question) -> dict[str, object]:
    answer = desk().search(key, example, question)
    roles = desk().roles(each.case for each in answer.results)
    results = [
        each.to_json() | {"renderings": _addresses(each.case.id, roles[each.case.id])} for each in answer.results
    ]
    return answer.to_json() | {"results": results, "renderings": _addresses(key, list(example.renderings))}


def _addresses(key: str, roles: Sequence[str]) -> list[str]:
    return [url_for("api.picture", key=key, role=role) for role in roles]


def _object(text: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise UsageError("send one JSON object")
    return found


def _asked(text: str | bytes) -> dict[str, Any]:
    asked = _object(text)
    for name, value in asked.items():
        if name not in _FIELDS:
            raise UsageError(f"a question has no {name!r}; it may have {', '.join(_FIELDS)}")
        members = [type(each) in (int, float) for each in value.values()] if isinstance(value, dict) else []
        members += [isinstance(each, str) for each in value] if isinstance(value, list) else []
        if type(value) is not _FIELDS[name] or not all(members):
            raise UsageError(
                f"{name} has the wrong type: k is a whole number, weights map facets to numbers, and lists hold text"
            )
    return asked
