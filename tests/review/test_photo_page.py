"""Reading and naming a photo of 42 people, in Chromium."""

from itertools import product

import pytest
from playwright.sync_api import expect

from mildml.geometry import Box
from mildml.pipeline import decisions
from tests.review.staging import STAR, STRANGER, TEAM, TEAM_SIZE


@pytest.fixture
def team(tab, faces_of):
    faces = [faces_of[who][0] for who in TEAM]
    tab.open("photo", id=1)
    return faces


def rectangles(tab, selector):
    script = "all => all.map(one => one.getBoundingClientRect().toJSON())"
    found = tab.page.locator(selector).evaluate_all(script)
    return [Box(one["x"], one["y"], one["width"], one["height"]) for one in found]


def names(tab):
    script = "all => all.map(one => one.querySelector('strong')?.textContent)"
    return tab.page.locator(".seat").evaluate_all(script)


def test_labels_cover_no_face_and_each_click_finds_its_own(tab, team):
    boxes, labels = rectangles(tab, ".box"), rectangles(tab, ".label")
    assert len(boxes) == len(labels) == 42
    assert not any(box.shared_area(label) for box, label in product(boxes, labels))
    for face, box in list(zip(team, boxes, strict=True))[::3]:
        tab.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2)
        expect(tab.page.locator(f"#seat-{face}[aria-selected=true]")).to_be_in_viewport()
    expect(tab.page.locator(".frame")).to_be_in_viewport(ratio=1)
    tab.press("l")
    expect(tab.page.locator(".label").first).to_be_hidden()


def test_zooming_shows_the_full_resolution_and_whole_names(tab, team):
    tab.press("+", "+", "+")
    expect(tab.page.locator(".world img")).to_have_js_property("naturalWidth", TEAM_SIZE[0])
    expect(tab.page.locator(".label").nth(20)).to_have_text(TEAM[20])
    (before,), (frame,) = rectangles(tab, ".world"), rectangles(tab, ".frame")
    tab.page.mouse.move(frame.x + 400, frame.y + 5)
    tab.page.mouse.down()
    tab.page.mouse.move(frame.x + 100, frame.y + 5)
    tab.page.mouse.up()
    assert rectangles(tab, ".world")[0].x == pytest.approx(before.x - 300, abs=1)

    tab.open("photo", id=1, face=team[-1])
    expect(tab.page.locator(f".box.chosen[data-face='{team[-1]}']")).to_be_in_viewport(ratio=0.9)
    expect(tab.page.locator(f"#seat-{team[-1]}")).to_be_in_viewport()


def test_names_are_dragged_moved_by_keys_and_swapped(tab, team):
    tab.page.locator(f".label[data-face='{team[0]}']").drag_to(tab.page.locator(".box").nth(15))
    tab.says(f"Confirmed {TEAM[0]}")
    assert (names(tab)[0], names(tab)[15]) == (TEAM[15], TEAM[0])
    assert tab.answers() == {team[15]: TEAM[0]}  # The other has only moved aside so far.
    tab.press("Enter")
    tab.says(f"Confirmed {TEAM[15]}")
    tab.press("m", *["ArrowUp"] * 15, "Enter")
    tab.says(f"Confirmed {TEAM[0]} and {TEAM[15]}")
    assert tab.answers() == {team[0]: TEAM[0], team[15]: TEAM[15]}


def test_a_hidden_person_gives_up_their_face_and_the_row_closes_up(tab, team):
    tab.page.locator(".seat").nth(11).click()
    tab.press("h", "[")
    assert names(tab)[10:15] == [TEAM[10], TEAM[12], TEAM[13], None, TEAM[14]]
    expect(tab.page.locator(".unused")).to_contain_text(f"Hidden: {TEAM[11]}")
    tab.press("Control+z")
    assert names(tab)[11:14] == [None, TEAM[12], TEAM[13]]
    tab.press("[", "Enter")
    tab.says(f"Confirmed {TEAM[12]}")
    assert list(tab.answers(team).values()) == [TEAM[12], TEAM[13], f"not {TEAM[13]}"]


def test_the_dialog_shows_the_face_and_offers_the_unused_names(tab, team):
    tab.page.locator(".seat").first.click()
    tab.press("n", "ArrowDown", "t")
    expect(tab.page.locator(f"dialog .in-question img[src='face/{team[1]}']")).to_be_visible()
    expect(tab.page.locator("dialog li bdi")).to_have_text([TEAM[0]])
    tab.type_name("", "ArrowDown")
    tab.press("ArrowUp", "1")
    tab.says(f"Confirmed {TEAM[1]}")
    assert tab.answers() == {team[0]: TEAM[1], team[1]: TEAM[0]}


def test_names_on_show_change_only_at_the_users_word(tab, faces_of):
    tab.open("photo", id=tab.photo_of(faces_of[STRANGER][0]))
    decisions.answer(tab.project, [decisions.Answer(faces_of[STRANGER][1], "confirm", "Ida Rowe")])
    tab.let_run()
    expect(tab.page.get_by_role("button", name="1 new suggestion")).to_be_visible()
    assert names(tab) == [None]
    tab.press("g")
    expect(tab.page.locator(".seat strong")).to_have_text("Ida Rowe")


def test_a_box_is_moved_and_resized_and_that_is_undone(tab, faces_of):
    face = faces_of[STAR][0]
    query = "SELECT json_array(round(x), round(width)) FROM face WHERE id = ?"
    tab.open("photo", id=tab.photo_of(face))
    tab.press("b")
    scale = rectangles(tab, ".outline")[0].width / 90
    for handle, pixels in (".outline", 10), (".corner:last-child", 20):
        x, y, width, height = rectangles(tab, handle)[0]
        tab.page.mouse.move(x + width / 2, y + height / 2)
        tab.page.mouse.down()
        tab.page.mouse.move(x + width / 2 + pixels * scale, y + height / 2)
        tab.page.mouse.up()
    tab.press("Enter")
    tab.says("Moved the box")
    assert tab.value(query, face) in ("[70.0,110.0]", "[70.0,109.0]", "[70.0,108.0]")
    tab.press("Control+z")
    tab.says("Undone")
    assert tab.value(query, face) == "[60.0,90.0]"


def test_the_key_numbers_the_faces_and_leaves_doubts_blank(tab, team):
    tab.project.db.execute("UPDATE face SET status = 'named' WHERE photo_id = 1")
    tab.project.db.execute("UPDATE face SET status = 'suggested' WHERE id = ?", (team[1],))
    tab.page.get_by_role("link", name="Printable key").click()
    tab.shows("key")
    expect(tab.page.locator(".names li")).to_have_text([TEAM[0], "Not known", *TEAM[2:]])
    expect(tab.page.locator(".numeral")).to_have_text([str(n) for n in range(1, 43)])
    tab.page.get_by_role("checkbox").check()
    expect(tab.page.locator(".names li").nth(1)).to_have_text(f"{TEAM[1]} (?)")
    tab.page.emulate_media(media="print")
    expect(tab.page.locator(".bar")).to_be_hidden()
    assert tab.page.pdf().count(b"/Type /Page\n") == 1


def test_the_back_of_a_print_is_beside_it(tab):
    tab.project.db.execute("UPDATE photo SET back = 'star-0.jpg' WHERE id = 1")
    tab.open("photo", id=1)
    expect(tab.page.get_by_alt_text("The back")).to_have_js_property("naturalWidth", 480)
    (frame,), (back,) = rectangles(tab, ".frame"), rectangles(tab, ".verso")
    assert back.x >= frame.x + frame.width and back.y == frame.y


def test_captions_stay_text_and_say_where_names_came_from(tab):
    text = '😀 <img src=x onerror="document.title=1"> Tom &amp; <b>friends</b>'
    photo, start = tab.value("SELECT id FROM photo WHERE path LIKE 'DSC%'"), text.index("Tom")
    tab.project.db.execute("UPDATE photo SET caption = ? WHERE id = ?", (text, photo))
    tab.project.db.execute(
        "UPDATE mention SET source = iif(rank, 'file name', 'caption'), spans = iif(rank, '[]', ?)"
        " WHERE photo_id = ?",
        (str([[start, start + 3]]), photo),
    )
    tab.open("photo", id=photo)
    expect(tab.page.locator(".caption p")).to_have_text([text, "From the file name:Jürgen Weiß"])
    expect(tab.page.locator(".caption mark").first).to_have_text("Tom")
    assert tab.page.locator(".caption img, .caption b").count() == 0
