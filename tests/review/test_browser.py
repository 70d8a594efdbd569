"""The page's other flows, in Chromium."""

import csv
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mildml.pipeline import decisions
from mildml.pipeline.naming import name_everything
from tests.review.staging import EXTRAS, FRIEND, HUSBAND, STAR, STRANGER, WIFE


def propose(tab, faces_of):
    """One merge and one split."""
    star, friend = tab.person(STAR), tab.person(FRIEND)
    tab.project.db.executescript("DELETE FROM proposed_merge; DELETE FROM proposed_split")
    tab.project.db.execute("INSERT INTO proposed_merge VALUES (?, ?, 0.8)", (star, friend))
    faces = str(faces_of[FRIEND][:3])
    tab.project.db.execute("INSERT INTO proposed_split VALUES (?, ?, 0.7)", (friend, faces))


def test_a_newcomer_starts_reviewing_and_answers_for_whole_people(tab):
    tab.open("overview")
    figures = tab.page.locator(".figure").all_inner_texts()
    assert sum(map(int, figures)) == tab.value("SELECT count(*) FROM face")
    expect(tab.page.locator("main .primary")).to_have_text("Start reviewing")

    tab.open("queue", only="people")
    shown = {
        int(box.get_attribute("id").removeprefix("face-")): claim.get_attribute("aria-label")
        for claim in tab.page.locator(".claim").all()
        for box in claim.get_by_role("checkbox").all()
    }
    assert {WIFE, HUSBAND} <= set(shown.values())
    tab.press("ArrowRight", "Space", "Enter")
    tab.says("rejected")
    stranger = list(shown)[1]
    assert tab.answers() == shown | {stranger: f"not {shown[stranger]}"}
    tab.press("u")
    expect(tab.page.locator(f"#face-{stranger}")).to_be_checked()
    tab.says("Undone")
    assert tab.answers() == {}


def test_enter_accepts_a_photo_and_a_skip_can_be_undone(tab):
    def asked():
        tab.ready()
        return tab.page.locator(".split").get_attribute("data-photo")

    tab.open("queue", only="photo")
    photo, names = asked(), tab.page.locator(".seat:has(.suggested) strong").all_inner_texts()
    tab.press("s")
    assert asked() != photo
    tab.press("u")
    assert asked() == photo
    tab.press("Enter")
    assert asked() != photo
    assert sorted(tab.answers().values()) == sorted(names) and len(names) > 1


def test_the_queue_asks_about_a_recurring_stranger(tab):
    tab.open("queue", only="group")
    tab.press("Space", "t")
    tab.type_name("Zoë <b>Quill</b>")
    tab.says("Confirmed Zoë <b>Quill</b> for 29 faces and rejected")


def test_rename_merge_undo_from_the_history_and_forget(tab):
    tab.open("person", id=tab.person(STAR))
    tab.click("Rename…")
    tab.type_name("A&B / #1?")
    expect(tab.page.locator("h1")).to_have_text("A&B / #1?")
    tab.click("Merge…")
    tab.choose("weiss", FRIEND)
    expect(tab.page.locator("h1")).to_have_text(FRIEND)

    tab.open("history")
    tab.page.reload()
    expect(tab.page.locator(".entries p")).to_have_text(tab.history())
    for undone in "Merged", "Renamed":
        tab.click("Undo", ".entries")
        tab.says(f"Undone: {undone}")
    tab.open("person", id=tab.person(STAR))
    tab.click("Forget…")
    tab.click("Forget", "dialog")
    tab.says("Forgot")
    assert "Hanks" not in "".join(tab.project.db.iterdump())


def test_proposed_merges_and_splits(tab, faces_of):
    propose(tab, faces_of)
    tab.open("merges")
    tab.click("Two people", f"[aria-label='{FRIEND}']")
    tab.says(f"Split 3 faces off {FRIEND}")
    propose(tab, faces_of)
    tab.page.reload()
    tab.click("Two people")
    tab.says(f"Kept {STAR} and {FRIEND} apart")


def test_finding_the_photos_of_two_people_and_coming_back_to_the_same_place(tab):
    tab.open("photos")
    tab.page.locator(".photos a").nth(40).scroll_into_view_if_needed()
    place = tab.page.evaluate("scrollY")
    tab.page.locator(".photos a").nth(40).click()
    tab.shows("photo")
    tab.page.go_back()
    tab.shows("photos")
    assert tab.page.evaluate("scrollY") == place > 0

    tab.open("photos", person=tab.person(STAR))
    tab.click("And another…")
    tab.choose("jurg", FRIEND)
    expect(tab.page.locator(".photos li")).to_have_count(2)
    tab.page.get_by_label("From year").fill("1950")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator(".photos strong")).to_have_text(["DSC001955.jpg"])


def test_the_page_follows_a_command_and_a_drive(tab, faces_of, tmp_path):
    face, root = faces_of[STRANGER][0], tab.project.root
    tab.open("overview")
    tab.let_run()
    with tab.project.alone(60):
        expect(tab.page.get_by_role("alert")).to_contain_text("mildml name")
        decisions.answer(tab.project, [decisions.Answer(face, "nobody")])
        name_everything(tab.project)
    expect(tab.page.locator(".legend")).to_contain_text("Left unknown1")
    expect(tab.page.get_by_role("alert")).to_be_hidden()

    tab.project.remember(root=str(tmp_path / "drive"))
    tab.open("photo", id=tab.photo_of(face))
    expect(tab.page.get_by_role("alert")).to_contain_text("plug that in")
    expect(tab.page.locator(".world")).to_contain_text("its drive is unplugged")
    expect(tab.page.locator(".seat")).to_contain_text("Photo missing")
    shutil.copytree(root, tmp_path / "drive")
    expect(tab.page.locator(".world img")).to_have_js_property("naturalWidth", 480)
    expect(tab.page.locator(".seat img")).to_be_visible()


def test_export(tab, tmp_path):
    tab.project.remember(root=str(shutil.copytree(tab.project.root, tmp_path / "photos")))
    tab.open("overview")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == tab.value("SELECT count(*) FROM face")
    tab.click("Write sidecars…")
    expect(tab.page.get_by_role("dialog")).to_contain_text("names to add")
    assert not list(tab.project.root.glob("*.xmp"))
    tab.click("Write", "dialog")
    tab.says("Wrote")
    with_names = tab.value("SELECT count(DISTINCT photo_id) FROM face WHERE status = 'named'")
    assert len(list(tab.project.root.glob("*.xmp"))) == with_names


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 340)])
def test_every_view_is_accessible_and_fits_the_window(tab, faces_of, scheme, width):
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 800})
    pair = faces_of[EXTRAS[-1]][0]
    decisions.answer(tab.project, [decisions.Answer(pair, "clear")])
    propose(tab, faces_of)
    tab.server.open_to_looks.set()  # for the count in the bar
    views = [
        *((view, {}) for view in ("overview", "merges", "unknown", "history")),
        ("people", {"q": "q"}),
        ("photos", {"q": "wedding"}),
        ("person", {"id": tab.person(STAR)}),
        ("key", {"id": 1}),
        ("photo", {"id": tab.photo_of(pair)}),
        *(("queue", {"only": kind}) for kind in ("people", "face")),
    ]

    def check():
        results = Axe().run(tab.page)
        assert not results.violations_count, results.generate_report()
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width

    for view, parameters in views:
        tab.page.goto("about:blank")
        tab.open(view, **parameters)
        check()
    tab.press("t")
    tab.page.keyboard.type("a")
    expect(tab.page.get_by_role("option").nth(2)).to_be_attached()
    check()
