"""Precedents, for a stored case or an upload."""

from collections import Counter

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from precedent.team.desk import is_upload
from precedent.web import asking, receiving
from precedent.web.context import desk, office
from precedent.web.guard import allow

pages = Blueprint("search", __name__)


@pages.get("/upload")
@allow("viewer")
def drop() -> str:
    return render_template("upload.html", most_files=receiving.MOST_FILES)


@pages.post("/upload")
@allow("viewer", megabytes=None)
def upload() -> ResponseReturnValue:
    with office().uploads.folder() as folder:
        receiving.receive(folder)
        held, rejected = desk().upload(folder)
    if len(held) == 1 and all(each.status == "skipped" for each in rejected):
        return {"url": url_for("search.results", key=next(iter(held)))}
    return {"html": render_template("uploaded.html", held=held, rejected=rejected)}


@pages.get("/cases/<key>/precedents")
@allow("viewer")
def results(key: str) -> str:
    example = desk().example(key)
    kind, model = example.case.kind, desk().model(example.case.kind)
    answer = desk().search(key, example, asking.question(model))
    roles = desk().roles(each.case for each in answer.results)
    shared = Counter(role for own in roles.values() for role in own)
    views = list(example.renderings)
    return render_template(
        "results.html",
        key=key,
        is_upload=is_upload(key),
        answer=answer,
        facets=[each.name for each in model.facets if each.weight],
        roles=roles,
        inputs=desk().inputs(kind),
        views=views,
        view=request.args["view"] if request.args.get("view") in views else max(views, key=shared.__getitem__),
        options=desk().choices([f"kind={kind}"]),
        ranges=asking.ranges(kind, desk().columns()),
    )
