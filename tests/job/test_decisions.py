"""What the user says holds, whatever happens afterwards, until they take it back."""

import pytest

from mildml.archive.catalogue.roster import RosterEntry
from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.pipeline import decisions
from mildml.pipeline.decisions import Answer, Hidden
from mildml.pipeline.metric import face_bags
from mildml.store.collection import load_snapshot
from mildml.store.exports import results
from mildml.store.faces import load_faces
from mildml.store.people import load_people, people_named, proposed_merges
from mildml.store.roster import authority_ids, save_roster
from tests.job.drawn import namesakes, portraits

IDA, JOHN, PENN = "Ida Rowe", "John Smith", "Walter Penn"


def words(album):
    return [entry.words for entry in decisions.history(album.project)]


def test_a_split_and_a_confirmation_move_only_their_own_faces(album):
    before = album.add(*portraits(IDA, 10)).name().state()
    faces = album.faces(IDA)
    decisions.split(album.project, album.id(IDA), faces[:2])
    album.name().answer("confirm", faces[2:3], IDA)
    assert [label for label, _ in album.name().outcome(faces)] == [f"{IDA} (2)"] * 2 + [IDA] * 8
    decisions.undo(album.project)
    decisions.undo(album.name().project)
    assert album.name().state() == before


def test_a_rename_stays_with_the_namesake_who_got_it(album):
    album.add(*namesakes(JOHN)).name()
    id = album.name().id(album.label("younger"))
    decisions.rename(album.project, id, "Jo Smith")
    album.add(*portraits("younger", 10, JOHN)).name()
    assert (album.label("elder"), album.label("younger")) == (JOHN, "Jo Smith")
    assert album.id("Jo Smith") == id


def test_the_other_namesake_never_gets_the_new_name(album):
    album.add(*namesakes(JOHN)).name()
    decisions.rename(album.project, album.id(JOHN), "Jack Smith")
    assert len(load_snapshot(album.project).collection.decisions.people) == 2
    album.add(*portraits("younger", 10, JOHN)).name()
    assert (album.label("elder"), album.label("younger")) == ("Jack Smith", JOHN)


def test_two_people_stay_two_however_many_photos_come(album):
    album.add(*portraits("one", 3, "Maria Rossi"), *portraits("other", 1, "Marta Rossi")).name()
    decisions.keep_apart(album.project, album.id("Maria Rossi"), album.id("Marta Rossi"))
    album.add(*portraits("one", 8, "Maria Rossi"), *portraits("one", 8, "Marta Rossi")).name()
    assert album.id("Maria Rossi") != album.id("Marta Rossi")
    assert "Marta Rossi" in album.labels("one") | album.labels("other")
    assert not proposed_merges(album.project)


@pytest.mark.parametrize("action", ["confirm", "reject", "nobody", "not_a_face"])
def test_an_answer_that_is_undone_leaves_no_trace(album, action):
    lynne = portraits("Lynne", 4, "Lynne Cheney") + portraits("Lynne", 2, "Lynn Cheney")
    before = album.add(*lynne).name().state()
    entry = album.answer(action, album.faces("Lynne")[-2:], "Cora Dunn")
    assert album.name().state() != before or action == "reject"
    assert decisions.undo(album.project) == entry
    assert album.name().state() == before


def test_any_decision_can_be_undone_under_later_ones(album):
    album.add(*portraits(IDA, 5), *portraits(PENN, 5)).name()
    merged = decisions.merge(album.project, album.id(IDA), album.id(PENN))
    album.name().answer("confirm", album.faces(PENN)[:1], PENN)
    decisions.rename(album.name().project, album.id(PENN), "Walt Penn")
    assert album.name().label(IDA) == "Walt Penn"
    decisions.undo(album.project, merged.number)
    assert (album.name().label(IDA), album.label(PENN)) == (IDA, "Walt Penn")
    assert words(album) == [f"Renamed {PENN} to Walt Penn.", "Confirmed Walt Penn in 0037.jpg."]


def test_a_name_that_was_merged_away_can_be_given_again(album):
    album.add(*portraits(IDA, 5), *portraits(PENN, 5)).name()
    decisions.merge(album.project, album.id(IDA), album.id(PENN))
    entry = album.name().answer("confirm", album.faces(IDA), IDA)
    assert entry.words == f"Confirmed {IDA} for 5 faces in 5 photos."
    assert (album.name().label(IDA), album.label(PENN)) == (IDA, PENN)


def test_a_rename_never_merges(album):
    album.add(*portraits(IDA, 4), (["a stranger"], [PENN, JOHN])).name()
    with pytest.raises(decisions.NameTaken):
        decisions.rename(album.project, album.id(IDA), PENN.upper())
    decisions.rename(album.project, album.id(IDA), PENN, namesake=True)
    assert album.name().label(IDA) == f"{PENN} (2)"


def test_an_answer_takes_no_mention_from_somebody_else(album):
    album.add(*portraits("Maria Rossi", 4), *portraits("Marta Rossi", 4))
    album.add(*portraits("George Bush", 4), *portraits("Laura Bush", 4))
    album.add((["Maria Rossi", "Marta Rossi"], ["Maria Rossi"]), (["George Bush"], ["Bush"]))
    faces = [album.faces(who)[-1] for who in ("Maria Rossi", "George Bush")]
    before = [face[4:6] for face in results(album.name().project, face_ids=faces)]
    assert [listed for _, listed in before] == ["Maria Rossi", "Bush"]
    album.answer("confirm", album.faces("Marta Rossi")[-1:], "Marta Rossi")
    album.answer("reject", album.faces("George Bush")[-1:], "Laura Bush")
    assert [face[4:6] for face in results(album.name().project, face_ids=faces)] == before


def test_the_metric_learns_a_renamed_person_as_one(album):
    decisions.rename(album.add(*portraits(IDA, 4)).name().project, album.id(IDA), "Ida Hallam")
    album.answer("confirm", album.faces(IDA)[:1], "Ida Hallam")
    names, _ = face_bags(load_snapshot(album.project).collection)
    assert names[-4:] == [["Ida Hallam"]] * 4


@pytest.mark.parametrize(
    ("name", "typed"), [("Jürgen Weiß", "JÜRGEN WEISS"), ("Anne-Marie Roux", "Anne Marie Roux")]
)
def test_a_name_typed_another_way_is_the_same_person(album, name, typed):
    album.add(*portraits(name, 3)).name().answer("confirm", album.faces(name)[:1], typed)
    assert album.name().label(name) == name


def test_a_forgotten_person_holds_their_place_and_takes_their_spellings_along(album):
    album.add(*portraits(PENN, 6), *portraits("a poor picture", 1, "W. Penn"))
    album.add(*portraits("Laura Penn", 4), (["Laura Penn"], ["Penn"]), *portraits(IDA, 3)).name()
    album.answer("reject", album.faces(IDA)[:1], PENN)
    album.answer("confirm", album.faces(PENN)[:1], PENN)
    decisions.rename(album.project, album.id(PENN), "Walter J. Penn")
    related = decisions.related_people(album.project, album.id("Walter J. Penn"))
    assert [person.label for person in related] == ["W. Penn"] or album.labels(
        "a poor picture"
    ) == {"Walter J. Penn"}
    decisions.forget(album.project, album.id("Walter J. Penn"), [person.id for person in related])
    assert words(album) == ["Forgot a person."]

    album.add(*portraits(PENN, 3, "Penn"), *portraits(PENN, 2, "Walter T. Penn"))
    album.add(*[([PENN], [PENN, "Edna Vale"])] * 4).name()
    assert album.labels(PENN) == album.labels("a poor picture") == {None}
    assert album.outcome(album.faces("Laura Penn"))[-1][0] in ("Laura Penn", "Penn")
    assert not any(trace in album.dump().lower() for trace in ("walter", "w. penn"))
    with pytest.raises(MildMLError, match="forgotten"):
        album.answer("confirm", album.faces(IDA)[:1], PENN)
    with pytest.raises(MildMLError, match="cannot be undone"):
        decisions.undo(album.project)


def test_a_whole_photo_is_one_decision(album):
    album.add(([IDA, PENN, "a stain"], [IDA, PENN, JOHN])).name()
    ida, penn, stain = (album.faces(who)[0] for who in (IDA, PENN, "a stain"))
    photo, before = load_faces(album.project, [ida])[0].photo_id, album.state()
    decisions.answer(album.project, [Answer(ida, "confirm", PENN), Answer(penn, "confirm", IDA)])
    swapped = [
        Answer(ida, "confirm", IDA),
        Answer(penn, "confirm", PENN),
        Answer(stain, "not_a_face"),
    ]
    entry = decisions.answer(album.project, swapped, [Hidden(photo, album.id(JOHN))])
    assert entry.words == (
        f"Confirmed {IDA} and {PENN}, marked a face as not a face and marked {JOHN} as hidden"
        " in 0032.jpg."
    )
    assert album.name().outcome([ida, penn]) == [(IDA, "confirmed"), (PENN, "confirmed")]
    decisions.undo(album.project)
    assert album.outcome([ida, penn]) == [(PENN, "confirmed"), (IDA, "confirmed")]
    decisions.undo(album.project)
    assert album.name().state() == before


def test_a_hidden_person_gets_no_face_until_one_is_confirmed(album):
    (*_, face) = album.add(*portraits(IDA, 4)).name().faces(IDA)
    photo = load_faces(album.project, [face])[0].photo_id
    decisions.answer(album.project, [], [Hidden(photo, album.id(IDA))])
    assert album.outcome([face]) == album.name().outcome([face]) == [(None, "unknown")]
    assert "not hidden" in album.answer("confirm", [face], IDA).words


def test_a_confirmation_takes_the_name_from_another_face_until_it_is_undone(album):
    album.add(([IDA, PENN], [IDA])).name()
    faces = album.faces(PENN) + album.faces(IDA)
    for face in faces:
        album.answer("confirm", [face], IDA)
    assert album.name().outcome(faces) == [(None, "unknown"), (IDA, "confirmed")]
    decisions.undo(album.project)
    assert album.outcome(faces)[0] == (IDA, "confirmed")


def test_an_answer_from_an_outdated_view_saves_nothing(album):
    first, second = album.add(*portraits(IDA, 2)).name().faces(IDA)
    seen = album.answer("reject", [first], IDA).number
    with pytest.raises(decisions.Outdated):
        decisions.answer(album.project, [Answer(f, "confirm", JOHN, 0) for f in (second, first)])
    assert len(words(album)) == 1 and JOHN not in album.dump()
    decisions.answer(album.project, [Answer(first, "confirm", JOHN, seen)])


def test_a_box_moves_and_moves_back(album):
    (face,) = load_faces(album.project, album.add(*portraits(IDA, 1)).name().faces(IDA))
    wider = face.box._replace(width=face.box.width + 10)
    decisions.move_face(album.project, face.id, wider)
    assert load_faces(album.project, [face.id])[0].box == pytest.approx(wider)
    with pytest.raises(MildMLError, match="left its face"):
        decisions.move_face(album.project, face.id, Box(0, 0, 20, 20))
    decisions.undo(album.project)
    assert load_faces(album.project, [face.id]) == [face]


def test_a_numbered_label_waits_until_it_is_accepted(album):
    face = album.add(*portraits(JOHN, 4)).name().faces(JOHN)[0]
    other = decisions.split(album.project, album.id(JOHN), [face]).people[-1]

    def waits():
        return next(results(album.name().project, face_ids=[face])).awaits_label

    assert waits()
    decisions.accept_label(album.project, other)
    assert not waits()
    decisions.undo(album.project)
    assert waits()


def test_ids_survive_namings_and_stay_with_the_names_of_a_couple_who_swap_faces(album):
    album.add(*[([IDA, PENN], [IDA, PENN])] * 4).name()
    before = load_people(album.project)
    wrong = next(label for label in (IDA, PENN) if label != album.outcome(album.faces(IDA))[0][0])
    album.answer("confirm", album.faces(IDA)[:1], wrong)
    assert load_people(album.add(*portraits(JOHN, 9)).name().project, before) == before


def test_a_decision_follows_its_entry_through_a_roster_that_is_sorted(album):
    entries = [RosterEntry(JOHN, ids={"wikidata": id}) for id in ("Q1", "Q2")]
    save_roster(album.project, entries)
    album.add(*portraits(JOHN, 4)).name().answer("confirm", album.faces(JOHN), f"{JOHN} (2)")
    save_roster(album.project, entries[::-1])
    assert authority_ids(album.name().project)[album.id(album.label(JOHN))] == {"wikidata": "Q2"}


def test_two_entries_of_the_roster_can_be_merged(album):
    save_roster(album.project, [RosterEntry(IDA), RosterEntry("Ida Hallam", ("Ida Mae Hallam",))])
    album.add(*portraits("young", 4, IDA), *portraits("old", 4, "Ida Hallam")).name()
    decisions.merge(album.project, album.id("Ida Hallam"), album.id(IDA))
    album.add(*portraits("old", 2, "Ida Hallam"), *portraits("old", 2, "Ida Mae Hallam")).name()
    assert album.label("young") == album.label("old") == IDA
    assert not people_named(album.project, "Ida Hallam")
