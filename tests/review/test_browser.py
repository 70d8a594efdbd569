"""The main flows in Chromium, against the real command.

The tests share one server, as starting it takes longer than any of them. Each starts from the
album as it was named.
"""

import csv
import shutil
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from mildml.store.project import Project
from tests.review.serving import NEVER_LISTED, running_review

PATIENCE = 60_000  # milliseconds, for a busy machine


@pytest.fixture(scope="module")
def served(album, tmp_path_factory):
    folder = shutil.copytree(album.photos.parent / "project", tmp_path_factory.mktemp("p") / "copy")
    with running_review(folder) as (_, address), Project(folder) as project:
        yield address, project


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Tab:
    def __init__(self, page, address, project):
        self.page, self.address, self.project = page, address, project

    def open(self, view, **parameters):
        self.page.goto(f"{self.address}#{view}?{urlencode(parameters)}")
        expect(self.page.locator(f".{view}-view")).to_be_visible()

    def click(self, name, inside="body"):
        self.page.locator(inside).get_by_role("button", name=name, exact=True).first.click()

    def says(self, text):
        expect(self.page.locator("#notice")).to_contain_text(text)

    def value(self, query, *parameters):
        return self.project.db.execute(query, parameters).fetchone()[0]

    def answer_to(self, face):
        return self.value("SELECT coalesce(answer, verdict, rejected) FROM face WHERE id = ?", face)

    def most_pictured(self):
        return self.value("SELECT person FROM face GROUP BY 1 ORDER BY count(person) DESC")

    def question(self):
        expect(self.page.locator(".view[aria-busy=true]")).to_have_count(0)
        return int(self.page.locator(".question").get_attribute("data-face"))

    def press(self, key):
        """Returns the face that was being asked about."""
        face = self.question()
        self.page.keyboard.press(key)
        return face

    def type_name(self, text):
        expect(self.page.get_by_role("dialog")).to_be_visible()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")


@pytest.fixture
def tab(browser, served, album, tmp_path):
    address, project = served
    photos = shutil.copytree(album.photos, tmp_path / "photos")
    with Project(album.photos.parent / "project") as original:
        original.db.backup(project.db)
    project.remember(root=str(photos), changes=tmp_path.stat().st_ino)  # so the server rereads it
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        yield Tab(page, address, project)
        while context.request.get(f"{address}api/state?wait=1").json()["spreading"]:
            pass
        assert not faults


def test_the_queue_by_keyboard_alone(tab):
    tab.open("queue")
    best = tab.page.locator(".choice strong").first.inner_text()
    expect(tab.page.locator(".box.chosen")).to_be_visible()
    expect(tab.page.locator(".choice img").first).to_be_visible()
    accepted = tab.press("Enter")
    assert tab.question() != accepted and tab.answer_to(accepted) == best

    for key, saved in ("n", "nobody"), ("x", "not_a_face"):
        face = tab.press(key)
        assert tab.question() != face and tab.answer_to(face) == saved
    tab.press("u")
    expect(tab.page.locator(f".question[data-face='{face}']")).to_be_visible()
    assert tab.answer_to(face) == "[]"

    skipped = tab.press("s")
    assert tab.question() != skipped and tab.answer_to(skipped) == "[]"
    tab.press("u")
    assert tab.question() == skipped

    tab.press("t")
    tab.type_name("Zoë <b>Quill</b>")
    tab.says("Confirmed Zoë <b>Quill</b>.")
    assert tab.answer_to(skipped) == "Zoë <b>Quill</b>"

    tab.question()
    best = tab.page.locator(".choice strong").first.inner_text()
    rejected = tab.press("r")
    tab.says(f"not {best}")
    assert best in tab.answer_to(rejected)


def test_the_spot_check_reports_its_margin(tab):
    tab.open("check")
    tab.press("y")
    while tab.question() and tab.page.locator(".choice").count() < 2:
        tab.press("s")
    other = tab.page.locator(".choice strong").nth(1).inner_text()
    face = tab.press("2")
    tab.question()
    assert tab.answer_to(face) == other
    tab.open("overview")
    expect(tab.page.get_by_text("1 of 2 right: 50.0%")).to_contain_text("9.5% to 90.5%")


def test_selecting_many_faces_of_a_person(tab):
    person = tab.most_pictured()
    tab.open("people")
    tab.page.get_by_role("searchbox").fill(person.split()[1].upper())
    expect(tab.page.locator(".people li")).to_have_count(1)
    tab.page.locator(".people a").click()
    boxes = tab.page.get_by_role("checkbox")

    def select(*places):
        for place in places:
            boxes.nth(place).click(modifiers=["Shift"] if place != places[0] else [])
        expect(tab.page.locator(".selected")).to_have_text(f"{places[-1] - places[0] + 1} selected")

    select(0, 2)
    tab.click("Confirm")
    expect(tab.page.locator(".badge.confirmed")).to_have_count(3)
    count = boxes.count()
    select(0)
    tab.click("Reject")
    expect(boxes).to_have_count(count - 1)
    tab.click("Undo")
    expect(boxes).to_have_count(count)
    select(0)
    tab.click("Move to…")
    tab.type_name("Ida Rowe")
    tab.says("Confirmed Ida Rowe")
    expect(boxes).not_to_have_count(count)
    select(0)
    tab.click("Split off…")
    tab.click("Split", inside="dialog")
    tab.says(f"Confirmed {person} (2)")
    assert person in tab.value("SELECT rejected FROM face WHERE answer = ?", f"{person} (2)")


def test_rename_merge_and_forget(tab):
    person = tab.most_pictured()
    other = tab.value("SELECT person FROM face WHERE person != ?", person)
    tab.open("person", name=person)
    tab.click("Rename…")
    tab.type_name("A&B / #1?")
    expect(tab.page.locator("h1")).to_have_text("A&B / #1?")
    tab.click("Merge…")
    tab.type_name(other)
    tab.click("Merge", inside="dialog")
    expect(tab.page.locator("h1")).to_have_text(other)
    assert tab.value("SELECT person FROM alias WHERE alias = ?", person) == other
    tab.click("Forget…")
    tab.click("Forget", inside="dialog")
    tab.says("Erased")
    dump = "".join(tab.project.db.iterdump())
    assert person not in dump and other not in dump


def test_accepting_and_declining_proposed_merges(tab):
    person = tab.most_pictured()
    other = tab.value("SELECT person FROM face WHERE person != ?", person)
    third = tab.value("SELECT person FROM face WHERE person NOT IN (?, ?)", person, other)
    tab.project.db.execute("DELETE FROM proposal")
    rows = (other, person, 0.8), (third, person, 0.7)
    tab.project.db.executemany("INSERT INTO proposal VALUES (?, ?, ?)", rows)
    tab.open("merges")
    tab.click(f"Merge as {person}")
    expect(tab.page.locator(".merge")).to_have_count(1)
    # The second half of a double click, on the next pair's button.
    tab.page.locator(".merge .primary").dispatch_event("click", {"detail": 2})
    tab.click("Two people")
    expect(tab.page.get_by_text("No merge is in doubt")).to_be_visible()
    assert [alias for (alias,) in tab.project.db.execute("SELECT alias FROM alias")] == [other]


def test_an_unknown_group_is_named_in_one_step(tab, album):
    tab.open("unknown")
    size = tab.page.locator(".group").first.locator("img").count()
    tab.click(f"Name {size} faces…")
    tab.type_name(NEVER_LISTED)
    tab.says(f"faces as {NEVER_LISTED}")
    named = tab.project.db.execute("SELECT path FROM shown_face WHERE answer NOT NULL").fetchall()
    truth = {sitter.photo for sitter in album.sitters if sitter.name == NEVER_LISTED}
    assert len(named) == size and {path for (path,) in named} <= truth


def test_drawing_a_missed_face(tab):
    face = tab.project.db.execute(
        "SELECT face.*, photo.width AS whole FROM face JOIN photo ON photo.id = photo_id"
        " WHERE status = 'named' ORDER BY confidence DESC"
    ).fetchone()
    tab.project.db.execute("DELETE FROM face WHERE id = ?", (face["id"],))
    tab.open("photo", id=face["photo_id"])
    tab.click("Draw a missed face")
    stage = tab.page.locator(".drawing").bounding_box()
    scale = stage["width"] / face["whole"]
    left, top = stage["x"] + scale * face["x"], stage["y"] + scale * face["y"]
    tab.page.mouse.move(left, top)
    tab.page.mouse.down()
    tab.page.mouse.move(left + scale * face["width"], top + scale * face["height"])
    tab.page.mouse.up()
    expect(tab.page.locator(".faces .chosen strong")).to_have_text(face["person"])
    drawn = tab.project.db.execute("SELECT x, y, width, height FROM face WHERE drawn").fetchone()
    assert list(drawn) == pytest.approx([face[key] for key in drawn.keys()], abs=2)  # noqa: SIM118

    tab.click("Draw a missed face")
    for key in *["ArrowLeft"] * 45, *["ArrowUp"] * 45, *["Shift+ArrowLeft"] * 2, "Enter":
        tab.page.keyboard.press(key)
    expect(tab.page.locator(".faces .chosen strong")).to_have_text("Face 1")
    assert tab.value("SELECT count(*) FROM face WHERE drawn AND x = 0 AND y = 0") == 1


def test_captions_stay_text_with_their_names_marked(tab):
    text = '😀 <img src=x onerror="document.title=1"> Ida Rowe &amp; <b>friends</b>'
    start = text.index("Ida")
    tab.project.db.execute("UPDATE photo SET caption = ? WHERE id = 1", (text,))
    tab.project.db.execute("DELETE FROM mention WHERE photo_id = 1")
    tab.project.db.execute(
        "INSERT INTO mention (photo_id, rank, name, weight, spans) VALUES (1, 0, 'Ida Rowe', 1, ?)",
        (str([[start, start + 8]]),),
    )
    tab.open("photo", id=1)
    expect(tab.page.locator(".caption")).to_have_text(text)
    assert tab.page.locator(".caption mark").all_text_contents() == ["Ida Rowe"]
    assert tab.page.locator(".caption img, .caption b").count() == 0


def test_a_second_tab_does_not_replace_the_firsts_answer(tab):
    second = Tab(tab.page.context.new_page(), tab.address, tab.project)
    tab.open("queue")
    face = tab.question()
    second.open("photo", id=tab.value("SELECT photo_id FROM face WHERE id = ?", face))
    second.click("Not a face", inside=f".faces [data-face='{face}']")
    second.says("Removed 1 box")
    tab.press("y")
    tab.says("another tab")
    assert tab.answer_to(face) == "not_a_face"


def test_export(tab):
    tab.open("overview")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == tab.value("SELECT count(*) FROM face")
    tab.click("Write sidecars…")
    expect(tab.page.get_by_role("dialog")).to_contain_text("names to add")
    assert not list(tab.project.root.glob("*.xmp"))
    tab.click("Write", inside="dialog")
    tab.says("Wrote")
    with_names = tab.value("SELECT count(DISTINCT photo_id) FROM face WHERE status = 'named'")
    assert len(list(tab.project.root.glob("*.xmp"))) == with_names


def test_an_unplugged_drive_is_said_plainly(tab):
    shutil.rmtree(tab.project.root)
    tab.open("queue")
    expect(tab.page.get_by_role("alert")).to_contain_text("plug that in")
    expect(tab.page.locator(".stage")).to_contain_text("its drive is unplugged")
    expect(tab.page.locator(".asked")).to_contain_text("Photo missing")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 340)])
def test_every_view_is_accessible_and_fits_the_window(tab, scheme, width):
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 800})
    grouped = tab.value("SELECT id FROM face WHERE unknown_group NOT NULL")
    views = {
        "person": {"name": tab.most_pictured()},
        "group": {"face": grouped},
        "photo": {"id": 2},
    }

    def check():
        results = Axe().run(tab.page)
        assert not results.violations_count, results.generate_report()
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width

    for view in "overview", "people", "merges", "unknown", "photos", *views, "queue":
        tab.open(view, **views.get(view, {}))
        check()
    tab.press("t")
    tab.page.keyboard.type("a")
    expect(tab.page.get_by_role("listbox")).to_be_visible()
    check()
