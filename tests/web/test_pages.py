import csv
import io
import re
from contextlib import closing

import pytest
from bs4 import BeautifulSoup

from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support import department
from tests.support.commands import records
from tests.support.department import Visitor


def page(answer):
    assert answer.status_code == 200, answer.text
    return BeautifulSoup(answer.text, "html.parser")


def shown(answer):
    return [each["href"].split("/")[2] for each in page(answer).select("li.card a.cover")]


def test_the_main_pages_on_either_database(archive):
    ids = department.fill(archive)
    department.hire(archive, "admin")
    with closing(Office(archive)) as office:
        admin, case = Visitor(create_app(office, Settings()), "admin"), ids["X0000A"]
        assert len(shown(admin.get("/?kind=vessel&is.artery=RCA&is.excluded=no"))) == 3
        assert shown(admin.get(f"/cases/{case}/precedents")) == [each.case.id for each in archive.query(case).results]
        admin.post(f"/cases/{case}/edit", {"new.procedure": "bypass"})
        admin.post("/shortlist", action="add", case=case, note="tight")
        assert "bypass" in admin.get("/shortlist.csv").text
        for address in ("/map", f"/map?example={case}", f"/cases/{case}", "/status", "/shortlist", "/accounts"):
            page(admin.get(address))
        assert "edit" in page(admin.post("/audit", number="HEART0000")).table.text


def test_an_empty_archive_has_every_page(archive):
    department.hire(archive, "admin")
    with closing(Office(archive)) as office:
        admin = Visitor(create_app(office, Settings()), "admin")
        assert "No cases yet" in admin.get("/").text
        for address in ("/?kind=skull", "/map", "/map?kind=spine", "/shortlist", "/shortlist.csv", "/status", "/audit"):
            assert admin.get(address).status_code == 200


@pytest.mark.parametrize(
    "query",
    [
        "",
        "kind=skull",
        "kind=skull&is.diagnosis=sagittal",
        "is.sex=M&min.age=50",
        "kind=vessel&is.injected=left coronary",
    ],
)
def test_each_count_is_what_its_filter_finds(viewer, query):
    gallery = page(viewer.get(f"/?{query}"))
    options = [(each.parent["name"], each) for each in gallery.select("#choices option") if each["value"]]
    assert options
    for name, option in options[:12]:
        others = "&".join(each for each in query.split("&") if not each.startswith(name))
        found = shown(viewer.get("/", query_string=f"{others}&{name}={option['value']}"))
        assert len(found) == int(re.search(r"\((\d+)\)$", option.text)[1]), (name, option)


def test_pages_cover_the_archive_once(viewer, ids, monkeypatch):
    monkeypatch.setattr("precedent.query.gallery.PAGE", 7)
    assert sorted(case for number in (1, 2, 3, 4) for case in shown(viewer.get(f"/?page={number}"))) == sorted(
        ids.values()
    )


def test_an_age_runs_to_the_next_birthday(viewer, staffed, ids):
    years = staffed.show(ids["L0000A"]).case.facts.age_months / 12
    assert ids["L0000A"] in shown(viewer.get(f"/?min.age={years}&max.age={years}"))
    assert ids["L0000A"] not in shown(viewer.get(f"/?max.age={years - 1}"))


@pytest.mark.parametrize(
    "address",
    [
        "/?page=0",
        "/?page=1e99",
        "/?page=nan",
        "/?kind=liver",
        "/?is.nothing=1",
        "/?min.age=old",
        "/map?kind=liver",
        "/map?example=%00",
        "/cases/%00",
        "/cases/c-none/top.png",
        "/cases/u-none/precedents",
        "/cases/c-sagittal-0/precedents?k=0",
        "/cases/c-sagittal-0/precedents?like=nobody",
        "/cases/c-sagittal-0/precedents?w.size=inf",
        "/cases/c-sagittal-0/trace",
    ],
)
def test_a_wrong_address_gets_a_reason(viewer, address):
    answer = viewer.get(address)
    assert answer.status_code in (400, 404)
    assert 'role="alert"' in answer.text


def test_a_number_is_looked_up_and_kept_nowhere(viewer, staffed, ids, caplog):
    caplog.set_level("DEBUG")
    assert viewer.post("/look-up", number=" spine0001 ").location == f"/cases/{ids['L0001A']}"
    assert viewer.post("/look-up", number="X0002A").location == f"/cases/{ids['X0002A']}"
    assert "No case has that number" in (missing := viewer.post("/look-up", number="77770001").text)
    stored = b"".join(file.read_bytes() for file in staffed.path.glob("catalog*")).lower()
    assert not re.search("spine0001|77770001", stored.decode("latin-1") + caplog.text + missing)


def test_sliders_and_steering_are_the_command_lines(viewer, staffed):
    weights = staffed.query("sagittal-0").weights
    asked = {
        "weights": {"size": 8 * weights["size"], "surface": 0},
        "like": ["metopic-1"],
        "where": "diagnosis=metopic",
    }
    expected = [each.case.id for each in staffed.query("sagittal-0", **asked).results]
    address = "/cases/c-sagittal-0/precedents?w.size=3&w.surface=-4&like=c-metopic-1&is.diagnosis=metopic"
    assert shown(viewer.get(address)) == expected
    assert "No close precedent" in viewer.get(address).text


def test_the_outcome_chart_counts_only_what_is_recorded(editor, ids):
    for case, answer in zip(("X0001A", "X0002A", "X0003A", "X0004A"), ("yes", "no", "no", ""), strict=True):
        editor.post(f"/cases/{ids[case]}/edit", {"new.procedure": "stent", "new.reintervention": answer})
    charts = page(editor.get(f"/cases/{ids['X0000A']}/precedents")).select("table.chart")
    (chart,) = [each for each in charts if each.caption.text == "Reintervention"]
    assert chart.select("td")[-1].text == "1 of 3; 1 not recorded"


def test_edits_are_kept_with_their_history_and_stay_text(editor, staffed, ids):
    case, text = ids["X0000A"], "=<img src=x onerror=alert(1)>"
    before = staffed.show(case).case
    assert (
        editor.post(f"/cases/{case}/edit", {"new.procedure": text, "new.length_of_stay_days": "soon"}).status_code
        == 400
    )
    assert staffed.show(case).case == before
    editor.post(
        f"/cases/{case}/edit",
        {"new.procedure": text, "new.length_of_stay_days": "12", "new.artery": " lca", "new.site": ""},
    )
    after = staffed.show(case).case.clinical
    assert (after["procedure"], after["length_of_stay_days"], after["artery"], "site" in after) == (
        text,
        12,
        "LCA",
        False,
    )
    editor.post("/shortlist", action="add", case=case, note=f"@{text}\nsecond line")
    for address in (
        f"/cases/{case}",
        "/",
        "/shortlist",
        "/map?kind=vessel&colour=procedure",
        f"/cases/{ids['X0002A']}/precedents",
    ):
        assert text in (found := page(editor.get(address))).text
        assert not found.select("img[onerror]")
    assert "RCA → LCAeditor" in page(editor.get(f"/cases/{case}")).select_one(".history").text
    (row,) = csv.DictReader(io.StringIO(editor.get("/shortlist.csv").data.decode("utf-8-sig")))
    assert (row["procedure"], row["shortlist_note"]) == (f"'{text}", f"'@{text}\nsecond line")
    assert float(row["secondary_angle_deg"]) == before.measurements["secondary_angle_deg"]


def test_an_untouched_field_does_not_undo_a_colleagues_change(editor, staffed, ids):
    editor.post(f"/cases/{ids['X0000A']}/edit", {"new.site": "East"})
    editor.post(f"/cases/{ids['X0000A']}/edit", {"old.site": "North", "new.site": "North", "new.view": "AP"})
    assert staffed.show(ids["X0000A"]).case.labels["site"] == "East"


def test_an_excluded_case_is_no_precedent_and_teaches_nothing(editor, staffed):
    taught = staffed.train(kind="skull")[0].cases
    editor.post("/cases/c-sagittal-1/exclude", excluded="yes", reason="moved in the scanner")
    assert "c-sagittal-1" not in [each.case.id for each in staffed.query("sagittal-0", k=99).results]
    assert staffed.train(kind="skull")[0].cases == taught - 1
    assert "moved in the scanner" in editor.get("/cases/c-sagittal-1").text
    editor.post("/cases/c-sagittal-1/exclude", excluded="no")
    assert "c-sagittal-1" in shown(editor.get("/cases/c-sagittal-0/precedents"))


def test_a_level_is_corrected(editor, staffed, ids):
    case = ids["L0000A"]
    l2 = staffed.show(case).case.measurements["l2_hu"]
    editor.post(f"/cases/{case}/correct", level="L2", verdict="is L1")
    assert staffed.show(case).case.measurements["l1_hu"] == l2
    assert "L2 is L1" in editor.get(f"/cases/{case}").text


def test_a_case_has_its_timeline_and_its_link_to_the_pacs(viewer, staffed):
    (later, *_) = staffed.cases("stage=after")
    found = page(viewer.get(f"/cases/{later.id}"))
    assert re.search(
        "before surgery.*Before and after.*Surgery.*after surgery", found.select_one(".timeline").text, re.DOTALL
    )
    assert Settings(pacs_link="viewer://open/{study_uid}").in_pacs("1.2/3&") == "viewer://open/1.2%2F3%26"


def test_a_shortlist_is_its_owners_alone(viewer, editor):
    viewer.post("/shortlist", action="add", case="c-metopic-0", note="mine")
    viewer.post("/shortlist", action="add", case="c-metopic-0")
    assert "mine" in viewer.get("/shortlist").text
    assert "is empty" in editor.get("/shortlist").text


def test_a_sheet_changes_nothing_until_its_preview_is_confirmed(editor, staffed):
    sheet = b"file,Patient name,grade\nsagittal-0,Jane Doe,II\nnobody,John Doe,I\n"
    address = editor.post("/import", sheet=(io.BytesIO(sheet), "grades.csv")).location
    preview = page(editor.get(address))
    assert "1 of 2 rows matched" in preview.text
    assert "Doe" not in preview.text
    form = {"confirm": preview.select_one("[name=confirm]")["value"], "role.grade": "outcome"}
    form["confirm"] = page(editor.post(address, form)).select_one("[name=confirm]")["value"]
    assert "grade" not in staffed.show("sagittal-0").case.clinical
    assert "Imported" in editor.post(address, form).text
    assert staffed.show("sagittal-0").case.outcomes == {"grade": "II"}
    assert editor.get(address).status_code == 404


def test_the_audit_trail_says_who_saw_a_patient_and_how(app, viewer, editor, staffed, ids):
    case, other = ids["X0001A"], ids["X0003A"]
    for address in (
        "/?kind=vessel",
        f"/cases/{case}",
        f"/cases/{case}/tree.png",
        f"/cases/{other}/precedents",
        f"/compare/{other}/{case}",
        "/map?kind=vessel",
        "/?kind=spine",
        f"/cases/{other}",
    ):
        viewer.get(address)
    viewer.post("/shortlist", action="add", case=case)
    viewer.get("/shortlist.csv")
    editor.get(f"/cases/{case}/tree.png")
    editor.post(f"/cases/{case}/edit", {"new.site": "East"})
    seen = [(each["user"], each["action"]) for each in records("--archive", staffed.path, "audit", "HEART0001")]
    looked = ["browse", "view", "search", "compare", "map", "export shortlist"]
    assert seen[::-1] == [*(("viewer", each) for each in looked), ("editor", "view picture"), ("editor", "edit")]
    assert len(records("--archive", staffed.path, "audit", case, "--user", "Editor")) == 2


def test_a_sheet_that_replaces_a_value_shows_it_and_keeps_the_old(editor, staffed):
    address = editor.post("/import", sheet=(io.BytesIO(b"file,diagnosis\nsagittal-0,metopic\n"), "a.csv")).location
    preview = page(editor.get(address))
    assert "sagittal → metopic" in preview.text
    editor.post(address, confirm=preview.select_one("[name=confirm]")["value"])
    assert "sagittal → metopiceditor" in page(editor.get("/cases/c-sagittal-0")).select_one(".history").text
    assert "import sheet" in [each["action"] for each in records("--archive", staffed.path, "audit", "sagittal-0")]


def test_an_edit_can_reach_the_patients_other_scans(editor, staffed):
    (later, *_) = staffed.cases("stage=after")
    (earlier,) = staffed.show(later.id).same_patient
    editor.post(f"/cases/{later.id}/edit", {"new.blood_loss_ml": "111", "siblings": "on"})
    editor.post(f"/cases/{later.id}/edit", {"new.site": "East"})
    assert editor.post(f"/cases/{later.id}/edit", {"new.blood_loss_ml": "-5"}).status_code == 400
    assert staffed.show(earlier.id).case.clinical == {**earlier.clinical, "blood_loss_ml": 111}


def test_a_number_typed_into_a_filter_is_not_recorded(viewer, staffed):
    assert viewer.get("/?is.patient=77770001").status_code == 400
    assert viewer.get("/?is.name=77770001&is.diagnosis=77770001").status_code == 200
    assert b"77770001" not in b"".join(file.read_bytes() for file in staffed.path.glob("catalog*"))
