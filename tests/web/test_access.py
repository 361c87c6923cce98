import re
from datetime import UTC, datetime, timedelta

import pytest
from flask import url_for

from precedent.records.errors import BusyError, UsageError
from precedent.records.user import ROLES
from precedent.store import schema
from precedent.team.throttle import Throttle
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support.commands import records, run
from tests.support.department import PASSWORD, Visitor

OPEN = {"door.sign_in", "door.welcome"}
ABOVE_VIEWER = {
    **dict.fromkeys(["case.edit", "case.exclude", "case.correct", "api.edit"], "editor"),
    **dict.fromkeys(["sheets.choose", "sheets.hold", "sheets.preview"], "editor"),
    **dict.fromkeys(["admin.accounts", "admin.trail"], "admin"),
}


def routes(app, case):
    values = {"key": case, "one": case, "other": case, "role": "top", "filename": "style.css", "ticket": "u-1"}
    with app.test_request_context():
        return [
            (rule.endpoint, method, url_for(rule.endpoint, **{name: values[name] for name in rule.arguments}))
            for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.endpoint == "door.sign_out")
            if rule.endpoint not in OPEN
            for method in sorted(rule.methods)
        ]


def test_every_route_refuses_a_stranger_and_a_role_too_low(app, office, ids):
    table, stranger = routes(app, ids["sagittal-0"]), Visitor(app)
    assert {rule.endpoint for rule in app.url_map.iter_rules()} - {each for each, *_ in table} == OPEN
    assert set(ABOVE_VIEWER) < {each for each, *_ in table}
    for endpoint, method, address in table:
        answer = stranger.client.open(address, method=method, headers={"X-CSRFToken": stranger.token})
        is_api = endpoint.startswith("api.")
        assert answer.status_code == 401 if is_api else answer.location.startswith("/sign-in"), (method, address)
    for role in ROLES:
        visitor, token = Visitor(app, role), office.accounts.issue_token(role, "test")
        headers = {"X-CSRFToken": visitor.token, "Authorization": f"Bearer {token}"}
        for endpoint, method, address in table:
            status = visitor.client.open(address, method=method, headers=headers).status_code
            is_too_low = ROLES.index(role) < ROLES.index(ABOVE_VIEWER.get(endpoint, "viewer"))
            assert (status == 403) == is_too_low, (role, method, address)
            assert status != 401
            assert status < 500, (role, method, address)


def test_a_cookie_opens_no_api_and_a_token_no_page(app, viewer):
    assert viewer.get("/api/v1/cases").status_code == 401
    (token,) = re.findall(r">(\w{40})</code>", viewer.post("/account/tokens", title="test").text)
    bearer = {"Authorization": f"Bearer {token}"}
    assert app.test_client().get("/", headers=bearer).status_code == 303
    assert app.test_client().get("/api/v1/cases", headers=bearer).status_code == 200
    viewer.post("/account/tokens/revoke", title="test")
    assert app.test_client().get("/api/v1/cases", headers=bearer).status_code == 401


def test_no_form_is_taken_without_its_own_token(app, ids):
    admin, other = Visitor(app, "admin"), Visitor(app, "editor")
    posts = [
        address
        for endpoint, method, address in routes(app, ids["sagittal-0"])
        if method == "POST" and "/api/" not in address
    ]
    for address in ["/sign-in", *posts]:
        for headers in ({}, {"X-CSRFToken": other.token}):
            assert "came from another site" in admin.client.post(address, headers=headers).text, address


def test_other_host_names_are_refused(viewer):
    assert viewer.get("/sign-in", headers={"Host": "rebound.example"}).status_code == 400
    assert viewer.get("/sign-in", headers={"Host": "127.0.0.1:8040"}).status_code == 200


def test_pages_are_not_cached_framed_or_open_to_scripts(viewer):
    headers = viewer.get("/").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "10.1.2.3", "ward.example.org"])
def test_only_a_proxy_may_face_the_network(host):
    with pytest.raises(UsageError, match="TLS proxy"):
        Settings(host=host)
    with pytest.raises(UsageError, match="https"):
        Settings(host=host, behind_proxy="http://precedent.example.org")


def test_behind_a_proxy_cookies_are_secure_and_only_its_name_is_answered(office):
    client = create_app(office, Settings(behind_proxy="https://precedent.example.org")).test_client()
    assert "Secure" in client.get("/sign-in", base_url="https://precedent.example.org").headers["Set-Cookie"]
    assert client.get("/sign-in").status_code == 400


@pytest.mark.parametrize(
    ("wanted", "landing"),
    [("/map?kind=spine", None), ("//elsewhere.example", "/"), ("/\\x.example", "/"), ("https://x.example", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(app, wanted, landing):
    answer = Visitor(app).post(f"/sign-in?next={wanted}", name=" Viewer", password=PASSWORD)
    assert answer.location == (landing or wanted)


def test_guessing_is_throttled_and_recorded_without_what_was_typed(app, staffed):
    stranger = Visitor(app)
    for name in ("editor", "my secret typed here"):
        statuses = [stranger.post("/sign-in", name=name, password="wrong").status_code for _ in range(6)]
        assert statuses == [400] * 5 + [429]
    assert stranger.post("/sign-in", name="editor", password=PASSWORD).status_code == 429
    assert stranger.post("/sign-in", name="viewer", password=PASSWORD).status_code == 303
    assert {each["user"] for each in records("--archive", staffed.path, "audit")} == {"editor", "(unknown)", "viewer"}


def test_the_wait_doubles_and_is_forgotten():
    now = [0]
    throttle = Throttle(1, lambda: now[0])
    throttle.attempt("a")
    for wait in (15, 30, 60):
        now[0] += wait - 1
        with pytest.raises(BusyError, match="wait 1 sec"):
            throttle.attempt("a")
        now[0] += 1
        throttle.attempt("a")
    now[0] += 3600
    throttle.attempt("a")
    now[0] += 15
    throttle.attempt("a")


def test_an_idle_session_ends_and_asking_after_it_is_no_use_of_it(viewer, staffed):
    def idle(minutes):
        with staffed.catalog.noting() as tx:
            tx.execute(schema.passes.update().values(used=datetime.now(UTC) - timedelta(minutes=minutes)))

    def unused():
        with staffed.catalog.reading() as tx:
            return datetime.now(UTC) - tx.execute(schema.passes.select()).one().used

    idle(29)
    assert viewer.get("/session").status_code == 200
    assert unused() > timedelta(minutes=28)
    assert viewer.get("/").status_code == 200
    assert unused() < timedelta(minutes=1)
    idle(31)
    assert viewer.get("/").status_code == 303


@pytest.mark.parametrize("ending", ["sign out", "reset", "remove", "new password"])
def test_a_copied_cookie_dies_with_its_session(app, staffed, viewer, ending):
    thief, name = app.test_client(), app.config["SESSION_COOKIE_NAME"]
    thief.set_cookie(name, viewer.client.get_cookie(name).value)
    assert thief.get("/").status_code == 200
    if ending == "sign out":
        viewer.post("/sign-out")
    elif ending == "new password":
        viewer.post("/account/password", current=PASSWORD, password="quite another one", again="quite another one")
        assert viewer.get("/").status_code == 200
    else:
        run("--archive", staffed.path, "users", ending, "viewer")
    assert thief.get("/").status_code == 303


def test_a_link_works_once_and_nothing_secret_is_stored(app, staffed):
    link = run("--archive", staffed.path, "users", "add", "J.Smith", "--role", "editor").stdout.strip()
    address, newcomer = link.removeprefix("http://127.0.0.1:8040"), Visitor(app)
    assert "first guesses" in newcomer.post(address, password="password1234", again="password1234").text
    assert "differ" in newcomer.post(address, password="a good long phrase", again="a good long phrasd").text
    assert (
        newcomer.post(address, name="admin2", password="a good long phrase", again="a good long phrase").status_code
        == 303
    )
    assert newcomer.get("/import").status_code == 200
    assert Visitor(app).get(address).status_code == 404
    token = run("--archive", staffed.path, "users", "token", "j.smith", "notebook").stdout.strip()
    listed = {"name": "j.smith", "role": "editor", "has_password": True, "tokens": ["notebook"]}
    assert listed in records("--archive", staffed.path, "users")
    stored = b"".join(file.read_bytes() for file in staffed.path.glob("catalog*"))
    assert [each for each in ("a good long phrase", token, address[9:]) if each.encode() in stored] == []


def test_an_administrator_manages_others_but_cannot_lock_themselves_out(app):
    admin = Visitor(app, "admin")
    link = re.search(r"/welcome/\w+", admin.post("/accounts", action="add", name="new", role="viewer").text)[0]
    assert "Choose a password" in Visitor(app).get(link).text
    assert admin.post("/accounts", action="role", name="Admin", role="viewer").status_code == 400
    viewer = Visitor(app, "viewer")
    admin.post("/accounts", action="role", name="viewer", role="editor")
    assert viewer.get("/import").status_code == 200
