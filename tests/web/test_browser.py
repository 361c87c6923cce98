"""The app as a surgeon meets it, in headless Chromium."""

import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from precedent import Archive
from precedent.demo import CLINICS
from tests.support import department, heads
from tests.support.commands import records

DESKTOP, TABLET = {"width": 1400, "height": 900}, {"width": 820, "height": 1100}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Whatever a test does, its pages may log no error and may call on no one else."""
    troubles, context = [], browser.new_context(viewport=DESKTOP)

    def opened(server):
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on(
            "request", lambda sent: sent.url.startswith((f"{server.address}/", "data:")) or troubles.append(sent.url)
        )
        return page

    yield opened
    context.close()
    assert troubles == []


@pytest.fixture
def page(open_page, staffed):
    with department.serving(staffed) as server:
        page = open_page(server)
        page.visit = lambda address: page.goto(server.address + address)
        page.visit("/")
        page.get_by_label("Name").fill("admin")
        page.keyboard.press("Tab")
        page.keyboard.type(department.PASSWORD + "\n")
        expect(page.locator("li.card").first).to_be_visible()
        yield page
        page.close()


def ranked(page):
    return page.locator("#answer li.card a.cover").evaluate_all("links => links.map(a => a.href.split('/').pop())")


def assert_pictures_load(page):
    page.wait_for_load_state()
    assert page.locator("img").evaluate_all(
        "all => Promise.all(all.map(each => (each.loading = 'eager', each.decode())))"
    )


def test_the_first_start(open_page, tmp_path):
    with Archive(tmp_path / "new", database_url="") as archive:
        with department.serving(archive) as server:
            page = open_page(server)
            page.goto(server.first_link)
            page.get_by_label("Name").fill("first")
            for label in ("Password", "The same again"):
                page.get_by_label(label).fill(department.PASSWORD)
            page.get_by_role("button", name="Start").click()
            expect(page.get_by_role("heading", name="No cases yet")).to_be_visible()
            page.get_by_text("first", exact=True).click()
            page.get_by_role("button", name="Sign out").click()
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        with department.serving(archive) as server:
            assert server.first_link is None


@pytest.mark.parametrize("kind", ["Skull", "Spine", "Vessel"])
def test_browse_search_and_compare(page, staffed, kind):
    page.get_by_role("link", name=kind).first.click()
    page.get_by_role("link", name="Find precedents").first.click()
    page.wait_for_url("**/precedents")
    assert_pictures_load(page)
    assert ranked(page) == [each.case.id for each in staffed.query(page.url.split("/")[-2], k=12).results]
    assert len({round(each.bounding_box()["width"]) for each in page.locator("#answer img").all()}) == 1
    page.get_by_role("link", name="Compare", exact=True).first.click()
    expect(page.get_by_role("heading", name=f"Two {kind.lower()} cases")).to_be_visible()


@pytest.mark.parametrize("kind", ["skull", "spine", "vessel"])
def test_search_by_upload(page, staffed, tmp_path, kind):
    page.get_by_role("link", name="Search by scan").click()
    page.wait_for_load_state()
    if kind == "spine":
        scan = CLINICS[kind](30)[0].write(tmp_path)
        page.get_by_label("Choose a folder").set_input_files(scan)
    elif kind == "vessel":
        scan = shutil.make_archive(tmp_path / "run", "zip", CLINICS[kind](30)[0].write(tmp_path))
        page.get_by_label("Choose files").set_input_files(scan)
    else:
        scan = heads.save_mesh(heads.vault_mesh(heads.head("metopic", 999).scalp), tmp_path / "new.ply")
        files = {each.name: list(each.read_bytes()) for each in tmp_path.glob("new.*")}
        dragged = """files => {
            const all = new DataTransfer();
            for (const name in files) all.items.add(new File([new Uint8Array(files[name])], name));
            return all;
        }"""
        page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(dragged, files)})
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("heading", name="Precedents for your scan")).to_be_visible()
    assert_pictures_load(page)
    assert ranked(page) == [each.case.id for each in staffed.query(scan, k=12).results]
    page.get_by_role("link", name="On the map").click()
    expect(page.locator(".map .example")).to_be_visible()


def test_refining_changes_the_results_and_their_link(page):
    page.visit("/cases/c-sagittal-0/precedents")
    first = ranked(page)
    page.get_by_text("Refine:").click()
    page.get_by_label("Size").press("End")
    page.wait_for_url("**w.size=4")
    expect(page.get_by_label("Size")).to_be_focused()
    page.get_by_label("Diagnosis").select_option("metopic")
    expect(page.get_by_text("No close precedent.")).to_be_visible()
    unwanted = ranked(page)[0]
    page.get_by_role("link", name="Less like this").first.click()
    page.wait_for_url("**unlike=*")
    page.get_by_text("Side", exact=True).click()
    expect(page.locator("#answer img").first).to_have_attribute("alt", "Side view")
    refined = ranked(page)
    assert refined != first
    assert unwanted not in refined
    page.reload()
    assert ranked(page) == refined
    page.evaluate("history.go(-4)")
    expect(page.get_by_label("Diagnosis")).to_have_value("")
    assert ranked(page) == first


def test_heads_turn_together_and_show_where_they_differ(page, tmp_path):
    def heads_now():
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page.locator("#heads").screenshot(path=tmp_path / "heads.png")
        return np.array_split(np.asarray(Image.open(tmp_path / "heads.png").convert("RGB"), int)[10:-50], 3, axis=1)

    page.visit("/compare/c-sagittal-0/c-metopic-0")
    page.get_by_label("Scale B").check()
    page.get_by_role("button", name="Above").click()
    above = heads_now()
    long, short = (np.ptp(np.argwhere(np.ptp(each, axis=-1) > 28), axis=0) for each in above[:2])
    assert long[0] / long[1] > 1.1 * short[0] / short[1]
    red, blue = (np.argwhere(sign * (above[2][..., 0] - above[2][..., 2]) > 50) for sign in (1, -1))
    middle = np.array(above[2].shape[:2]) / 2
    assert np.abs(red - middle).mean(axis=0).argmax() == 1, "the shorter head stands out at the sides"
    assert np.abs(blue - middle).mean(axis=0).argmax() == 0, "and lies within the longer at its ends"
    for _ in range(5):
        page.locator("#heads").press("ArrowUp")
    assert all(np.abs(before - after).mean() > 1 for before, after in zip(above, heads_now(), strict=True))


def test_a_vessel_is_traced_by_two_clicks(page, staffed, ids):
    page.visit(f"/compare/{ids['X0000A']}/{ids['X0002A']}")
    panel = page.locator(".tracer").first
    expect(panel.locator(".profile .curve")).to_be_visible()
    points = [tuple(map(float, each.split(","))) for each in panel.locator(".line").get_attribute("points").split()]
    scale = panel.locator("svg.frame").bounding_box()["width"] / 512
    for x, y in (points[20], points[90]):
        panel.locator("svg.frame").click(position={"x": (x + 0.5) * scale, "y": (y + 0.5) * scale})
    length = staffed.trace(ids["X0000A"], points[20], points[90]).distances[-1]
    expect(panel.locator(".said")).to_contain_text("mm long")
    assert float(panel.locator(".said").inner_text().split()[0]) == pytest.approx(length, abs=1.5)


def test_a_shortlist_prints_as_a_report(page, staffed, ids):
    page.visit(f"/cases/{ids['X0000A']}/precedents")
    for count in (1, 2):
        page.get_by_role("button", name="Shortlist").nth(count).click()
        expect(page.locator("#shortlisted")).to_have_text(str(count))
    page.get_by_role("link", name="Planning report").click()
    page.get_by_label("Note").first.fill("Same bend before the lesion")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Note saved.")).to_be_visible()
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "Same bend" in download.value.path().read_text()
    with page.expect_response("**/printed"):
        assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    expect(page.get_by_text("The patient being planned for:")).to_be_visible()
    expect(page.get_by_text("Precedent 2, similarity")).to_be_visible()
    expect(page.locator("p.note").first).to_have_text("Same bend before the lesion")
    assert not page.locator("button:visible, textarea:visible, nav:visible").count()
    assert records("--archive", staffed.path, "audit")[0]["action"] == "print shortlist"


@pytest.mark.parametrize("size", [DESKTOP, TABLET], ids=["desktop", "tablet"])
def test_no_page_is_wider_than_the_screen_or_has_a_nameless_control(page, ids, size):
    page.set_viewport_size(size)
    pairs = [
        (ids[one], ids[other])
        for one, other in (("sagittal-0", "metopic-0"), ("L0000A", "L0001A"), ("X0000A", "X0001A"))
    ]
    own = [
        each
        for one, other in pairs
        for each in (f"/cases/{one}", f"/cases/{one}/precedents", f"/compare/{one}/{other}")
    ]
    for address in (
        "/",
        "/map",
        "/upload",
        "/shortlist",
        "/import",
        "/status",
        "/account",
        "/accounts",
        "/audit",
        *own,
    ):
        assert page.visit(address).ok
        page.locator("main details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], address
        nameless = "all => all.filter(each => !each.labels.length && !each.ariaLabel).map(each => each.outerHTML)"
        assert page.locator("input:visible, select:visible, textarea:visible").evaluate_all(nameless) == [], address


def test_a_volume_is_turned_and_its_tissues_changed(page, ids):
    page.visit(f"/cases/{ids['L0001A']}")
    image, seen = page.locator("#volume img"), set()

    def assert_redrawn():
        page.wait_for_function("image => image.complete && image.naturalWidth === 560", arg=image.element_handle())
        picture = page.request.get(image.evaluate("image => image.src")).body()
        assert picture not in seen
        seen.add(picture)

    first = page.locator("#volume li").first
    expect(first).to_contain_text("Bone")
    assert_redrawn()
    image.drag_to(image, source_position={"x": 100, "y": 100}, target_position={"x": 200, "y": 120})
    assert_redrawn()
    first.locator("[name=colour]").fill("#3366ff")
    assert_redrawn()
    page.locator("#volume [name=shown]:not(:checked)").first.click()
    assert_redrawn()
    first.get_by_role("button", name="Reshape").click()
    page.get_by_label("The whole outline").press("ArrowUp")
    assert_redrawn()
