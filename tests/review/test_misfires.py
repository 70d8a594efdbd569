"""Every key and click goes to what the user saw, however slow the server is."""

import pytest
from playwright.sync_api import expect

from mildml.pipeline import decisions
from tests.review.staging import CROWD, STAR, STRANGER, TEAM


def choices(tab):
    return tab.page.locator(".choice strong").all_inner_texts()


@pytest.mark.parametrize("way", ["key", "notice"])
def test_a_digit_right_after_undo_answers_the_undone_question(tab, way):
    tab.open("queue", only="face")
    face, names = tab.asked(), choices(tab)
    tab.press("1")
    assert tab.asked() != face
    with tab.stalled():
        tab.page.keyboard.press("Control+z") if way == "key" else tab.click("Undo", "#notice")
        tab.page.keyboard.press("2")
    tab.says(f"Confirmed {names[1]}")
    assert tab.answers() == {face: names[1]} and len(tab.history()) == 1


def test_undo_and_a_typed_name_while_the_answer_is_still_on_its_way(tab):
    tab.open("queue", only="face")
    face = tab.asked()
    with tab.stalled():
        tab.page.keyboard.type("1utMary Dixon\n")
    tab.says("Confirmed Mary Dixon")
    assert tab.answers() == {face: "Mary Dixon"}


def test_a_name_typed_before_the_next_question_answers_nothing(tab):
    def type_at(milliseconds, text):
        script = "(value) => void Object.defineProperty(Event.prototype, 'timeStamp', { value })"
        tab.page.evaluate(script, milliseconds)
        tab.page.keyboard.type(text)

    tab.open("queue", only="face")
    face, names = tab.asked(), choices(tab)
    with tab.stalled():
        type_at(0, "1tMa")
    tab.ready()
    type_at(3000, "ry Dixon\n")
    tab.says("ignored")
    assert tab.answers() == {face: names[0]}


def test_undo_takes_back_the_box_and_not_an_answer_out_of_sight(tab, faces_of, models):
    tab.project.remember(models=str(models))
    tab.open("queue", only="face")
    tab.press("y")
    tab.says("Confirmed")
    (answer,) = tab.history()
    tab.open("photo", id=tab.photo_of(faces_of[STAR][0]))
    tab.press("d", *["ArrowDown"] * 24, "Enter")
    expect(tab.page.locator(".seat")).to_have_count(2)
    tab.press("Control+z")
    tab.says("Undone: Drew a face in star-0.jpg")
    expect(tab.page.locator(".seat")).to_have_count(1)
    tab.press("Control+z")
    expect(tab.page.get_by_role("dialog")).to_contain_text(answer)
    assert tab.history() == [answer]
    tab.click("Undo", "dialog")
    tab.says(f"Undone: {answer}")


def test_enter_takes_the_typed_name_and_never_one_that_begins_so(tab, faces_of):
    first, second = faces_of[STRANGER][:2]
    for face, keys, note in (first, [], "New person"), (second, ["ArrowDown"], "face"):
        tab.open("photo", id=tab.photo_of(face))
        tab.press("t")
        tab.page.keyboard.type("Tom")
        # The first line has a note once the list is that of the whole word.
        expect(tab.page.locator("#option-0")).to_contain_text(note)
        expect(tab.page.get_by_role("dialog")).to_contain_text(STAR)
        tab.type_name("", *keys)
        tab.says(f"in unknown-{faces_of[STRANGER].index(face)}.jpg")
    assert tab.answers() == {first: "Tom", second: STAR}


def test_a_resting_mouse_does_not_move_the_selection(tab, faces_of):
    tab.open("photo", id=1, face=faces_of[TEAM[0]][0])
    tab.page.locator(".seat").first.hover()
    with tab.stalled():
        tab.press(*["ArrowDown"] * 3, "t")
        tab.type_name("Ida Rowe")
        tab.press("ArrowDown", "x")
    tab.says("not a face")
    assert tab.answers() == {faces_of[TEAM[3]][0]: "Ida Rowe", faces_of[TEAM[4]][0]: "not_a_face"}
    expect(tab.page.locator(".seat[aria-selected=true] .number")).to_have_text("5")


def test_naming_a_group_leaves_out_the_faces_that_were_left_unknown(tab, faces_of):
    faces = faces_of[STRANGER]
    tab.open("group", face=faces[0])
    tab.tick(*faces[:2])
    tab.click("Leave unknown")
    expect(tab.page.locator(".tile")).to_have_count(11)
    tab.open("unknown")
    tab.click("Name 11 faces…")
    tab.type_name("Ida Rowe")
    tab.says("Confirmed Ida Rowe for 11 faces")
    assert list(tab.answers(faces).values()) == ["nobody"] * 2 + ["Ida Rowe"] * 11


def test_the_rest_of_a_group_stays_on_its_page(tab, faces_of):
    faces = faces_of[STRANGER]
    tab.open("group", face=faces[0])
    tab.tick(faces[0])
    tab.click("Not a face")
    expect(tab.page.locator(".tile")).to_have_count(12)
    tab.page.locator(".tile .open").first.click()
    tab.shows("photo")
    tab.page.go_back()
    tab.shows("group")
    tab.tick(*faces[1:6])
    tab.click("Name…")
    tab.let_run()
    tab.type_name("Ida Rowe")
    expect(tab.page.locator(".badge", has_text="Ida Rowe")).to_have_count(7)
    expect(tab.page.locator(".heading")).to_contain_text("gave a name to 7 of them")


def test_select_all_takes_more_than_a_page(tab, faces_of):
    tab.open("group", face=faces_of[CROWD][0])
    tab.click("Select all")
    tab.click("Name…")
    tab.type_name("Ida Rowe")
    tab.says("for 164 faces")
    tab.open("person", id=tab.person("Ida Rowe"))
    expect(tab.page.locator(".tile")).to_have_count(120)
    tab.click("Select all")
    expect(tab.page.locator(".selected")).to_have_text("164 selected")


def test_a_rejection_in_one_tab_is_not_overwritten_from_another(tab, faces_of):
    face, second = faces_of[STAR][1], tab.another()
    for one in tab, second:
        one.open("photo", id=tab.photo_of(face))
    second.press("n")
    second.says(f"Rejected {STAR}")
    tab.press("y")
    tab.says("answered elsewhere")
    expect(tab.page.locator(".about")).to_contain_text(f"not {STAR}")
    assert tab.answers() == {face: f"not {STAR}"}


def test_in_the_spot_check_n_means_no(tab):
    tab.open("check")
    face, names = tab.asked(), choices(tab)
    tab.press("n", "y")
    expect(tab.page.locator(".heading")).to_contain_text("1 of 2 right: 50.0%")
    assert tab.answers([face]) == {face: f"not {names[0]}"}


def test_each_split_makes_a_new_person(tab, faces_of):
    faces = faces_of[STAR][1:3]
    tab.open("person", id=tab.person(STAR))
    for number, face in enumerate(faces, 2):
        tab.tick(face)
        tab.click("Split off…")
        tab.click("Split", "dialog")
        tab.says(f"as {STAR} ({number})")
    assert list(tab.answers(faces).values()) == [f"{STAR} (2)", f"{STAR} (3)"]
    tab.open("person", id=tab.person(f"{STAR} (2)"))
    tab.click("Accept this name")
    tab.says("Accepted")
    expect(tab.page.locator(".hint")).to_be_hidden()


def test_enter_does_not_confirm_faces_below_the_window(tab):
    tab.page.set_viewport_size({"width": 340, "height": 400})
    tab.open("queue", only="people")
    tab.press("Enter")
    tab.says("There are more faces")
    assert tab.page.evaluate("scrollY") > 0 and not tab.history()


def test_a_double_click_answers_once(tab):
    tab.open("queue", only="face")
    with tab.stalled():
        tab.page.locator(".choice").first.click()
        tab.page.locator(".choice").nth(1).click()
    tab.says("Confirmed")
    tab.ready()
    tab.page.locator(".choice").first.dispatch_event("click", {"detail": 2})
    tab.ready()
    assert len(tab.history()) == 1


def test_a_click_on_what_has_just_moved_by_itself_is_ignored(tab, faces_of):
    faces = faces_of[STRANGER]
    tab.open("group", face=faces[0])
    tab.page.evaluate("""() => {
      const grid = document.querySelector(".tiles");
      new MutationObserver(() => grid.querySelector("input").click())
        .observe(grid, { childList: true });
    }""")
    decisions.answer(tab.project, [decisions.Answer(faces[0], "nobody")])
    tab.server.open_to_looks.set()
    expect(tab.page.locator(".tile")).to_have_count(12)
    expect(tab.page.locator(".selected")).to_have_text("0 selected")
    tab.tick(faces[1])
    expect(tab.page.locator(".selected")).to_have_text("1 selected")


def test_a_click_that_cannot_answer_works_while_the_page_is_busy(tab):
    tab.open("queue", only="face")
    labels = tab.page.get_by_role("button", name="Labels")
    with tab.stalled():
        tab.press("1")
        labels.click()
        expect(labels).to_have_attribute("aria-pressed", "false")
