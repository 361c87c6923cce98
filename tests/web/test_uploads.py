import io
import json

import pytest
import sqlalchemy as sa

from precedent.demo import CLINICS
from precedent.store import scratch
from tests.support import heads


@pytest.fixture
def api(app, office):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {office.accounts.issue_token('editor', 'test')}"
    return client


@pytest.fixture
def mesh(tmp_path):
    return heads.save_mesh(heads.vault_mesh(heads.head("metopic", 999).scalp), tmp_path / "Jane Doe.ply")


def with_landmarks(mesh, folder=""):
    return [(each.open("rb"), folder + each.name) for each in mesh.parent.glob(f"{mesh.stem}.*")]


def everything(archive):
    with archive.catalog.reading() as tx:
        tables = [name for name in sa.inspect(tx).get_table_names() if name not in ("events", "sightings", "passes")]
        rows = {name: tx.exec_driver_sql(f"SELECT * FROM {name}").all() for name in tables}
    return rows, {file for file in archive.path.rglob("*") if file.is_file() and "index" not in file.parts}


def test_an_upload_is_searched_and_leaves_nothing(viewer, editor, staffed, mesh):
    before = everything(staffed)
    address = viewer.post("/upload", scan=with_landmarks(mesh, "../../")).json["url"]
    assert "Metopic" in viewer.get(address).text
    assert viewer.get(address.replace("precedents", "top.png")).data.startswith(b"\x89PNG")
    assert "Cephalic index" in viewer.get(address.removesuffix("/precedents")).text
    assert editor.get(address).status_code == 404
    assert everything(staffed) == before
    assert b"Jane" not in b"".join(file.read_bytes() for file in staffed.path.glob("catalog*"))
    viewer.post("/sign-out")
    assert type(viewer)(viewer.client.application, "viewer").get(address).status_code == 404


def test_several_scans_are_offered_with_the_reasons_for_the_rest(viewer, staffed, mesh, tmp_path):
    run = CLINICS["vessel"](40)[0].write(tmp_path) / "run.dcm"
    files = [*with_landmarks(mesh, "a/"), (run.open("rb"), "b/IM1"), (io.BytesIO(b"ply\n"), "b/<b>.ply")]
    html = viewer.post("/upload", scan=files).json["html"]
    assert html.count("Find precedents") == 2
    assert "&lt;b&gt;.ply: the mesh is damaged" in html
    assert str(staffed.path) not in html


def test_uploads_have_limits(viewer, staffed):
    assert "limit here is 40 MB" in viewer.post("/upload", scan=(io.BytesIO(bytes(41 * 10**6)), "a.nii")).text
    assert "no scan was found" in viewer.post("/upload", scan=(io.BytesIO(b"hello"), "notes.txt")).text.lower()
    assert "over 24 scans" in viewer.post("/upload", scan=[(io.BytesIO(b"%d" % n), f"{n}.ply") for n in range(25)]).text
    assert viewer.post("/look-up", number="1" * 2 * 10**6).status_code == 413
    assert not list((staffed.path / scratch.FOLDER).iterdir())


def test_what_a_crash_left_is_swept_but_not_what_is_in_use(tmp_path):
    with scratch.folder(tmp_path) as busy:
        (left := busy.with_name("left")).mkdir()
        (left / "scan.dcm").touch()
        scratch.sweep(tmp_path)
        assert (busy.exists(), left.exists()) == (True, False)


def test_the_api_gives_the_command_lines_answer(api, staffed, mesh):
    question = {"k": 3, "where": ["diagnosis=metopic"], "weights": {"size": 1}}
    by_case = api.post("/api/v1/query", json={"case": "c-metopic-0", **question}).json
    sent = {"scan": with_landmarks(mesh), "question": json.dumps(question)}
    (by_scan,) = api.post("/api/v1/query/scan", data=sent).json["answers"]
    for example, answer in (("metopic-0", by_case), (mesh, by_scan)):
        expected = staffed.query(example, **question).results
        assert [(each["case"], each["distance"]) for each in answer["results"]] == [
            (each.case.id, each.distance) for each in expected
        ]
        assert api.get(answer["results"][0]["renderings"][0]).mimetype == "image/png"


def test_the_api_lists_finds_and_edits_cases(api, ids):
    listed = api.get("/api/v1/cases?where=kind=spine&where=age_months>0").json
    assert (listed["total"], len(listed["cases"]), listed["has_more"]) == (3, 3, False)
    assert [each["case"] for each in api.post("/api/v1/look-up", json={"number": "X0001A"}).json["cases"]] == [
        ids["X0001A"]
    ]
    changed = api.patch(
        f"/api/v1/cases/{ids['X0001A']}", json={"reintervention": True, "length_of_stay_days": None}
    ).json
    assert changed["outcomes"] == {"reintervention": True}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        '{"case": 3}',
        '{"case": "c-metopic-0", "k": true}',
        '{"case": "c-metopic-0", "where": [1]}',
        '{"case": "c-metopic-0", "weights": {"size": "a"}}',
        '{"case": "c-metopic-0", "kk": 1}',
        "[" * 100_000,
    ],
    ids=lambda body: body[:50],
)
def test_a_malformed_question_gets_a_reason(api, body):
    answer = api.post("/api/v1/query", data=body)
    assert (answer.status_code, list(answer.json)) == (400, ["error"])
