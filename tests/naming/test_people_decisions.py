"""Decisions speak of people and faces, and hold whatever is added later."""

import json
from datetime import date

import pytest

from mildml.naming.collection import Earlier, KnownPerson, Mention
from tests.naming.album import Album, labels, merges, persons, statuses, written


def test_an_answer_takes_its_part_of_the_caption_and_frees_the_other_name():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=2)
    tom, ada = album.add(["tom", "new look"], ["Quill", "Tom Reed"])
    album.confirm(ada, "Ada Quill")
    naming = album.name()
    assert (naming.status[ada], written(album, naming, ada)) == ("confirmed", "Quill")
    assert naming.confidence[ada] == 1
    assert persons(naming, [tom]) == {"Tom Reed"}
    assert labels(naming.person_of_mention[-1]) == ["Ada Quill", "Tom Reed"]


@pytest.mark.parametrize("elsewhere", [0, 4])
def test_confirming_a_like_name_leaves_the_captions_person_their_mention(elsewhere):
    album = Album()
    album.add(["maria"], ["Maria Rossi"], times=elsewhere)
    marta, _ = album.add(["marta", "maria"], ["Maria Rossi"])
    album.confirm(marta, "Marta Rossi")
    naming = album.name()
    assert labels(naming.person[marta:]) == ["Marta Rossi", "Maria Rossi"]
    assert labels(naming.person_of_mention[-1]) == ["Maria Rossi"]


def test_a_word_about_one_bush_leaves_the_other_his_mention():
    album = Album()
    for who in "George", "Laura":
        album.add([who], [f"{who} Bush"], times=4)
        album.add([who], ["Bush"], times=2)
    (alone,) = album.add(["George"], ["Bush"])
    laura, george = album.add(["Laura", "George"], ["Bush"])
    album.reject(alone, "Laura Bush")
    album.confirm(laura, "Laura Bush")
    naming = album.name()
    assert persons(naming, [alone, george]) == {"George Bush"}
    assert naming.mention[[alone, laura, george]].tolist() == [0, -1, 0]


def test_one_answer_or_region_reaches_photos_without_a_caption():
    album = Album()
    first, *others = album.add(["ada"], times=3)
    imported = album.name(imported={first: "Ada Quill"})
    album.confirm(first, "Ada Quill")
    for naming, status in (imported, "imported"), (album.name(), "confirmed"):
        assert (naming.status[first], naming.mention[first]) == (status, -1)
        assert persons(naming, [first, *others]) == {"Ada Quill"}


def test_a_region_in_doubt_is_evidence_but_never_sure_by_itself():
    album = Album()
    faces = album.add(["ada"], times=4)
    naming = album.name(hints=dict.fromkeys(faces, "Ada Quill"))
    assert (persons(naming, faces), statuses(naming, faces)) == ({"Ada Quill"}, {"suggested"})


def test_nobody_means_no_name_and_no_suggestion():
    album = Album()
    face = album.add(["ada"], ["Ada Quill"], times=4)[0]
    album.decisions.answers[face] = None
    naming = album.name(imported={face: "Ada Quill"})
    assert (naming.person[face], naming.status[face]) == (None, "unknown")
    assert naming.candidates[face] == []


def test_a_rejected_person_is_never_offered_under_any_name():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=4)
    faces = [album.add(["ada"], names)[0] for names in (["Ada Quill"], ["Quill"], [], [])]
    for face in faces:
        album.reject(face, "Ada Quill")
    album.rename("Ada Quill", "Granny")
    naming = album.name(imported={faces[-1]: "Ada Quill"})
    offered = {person.name for face in faces for person, _ in naming.candidates[face]}
    assert not {"Granny", "Ada Quill"} & (offered | persons(naming, faces))


def test_an_imported_name_stands_against_the_faces_but_not_against_the_user():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=5)
    (face,) = album.add(["ada"], ["Ada Quill"])
    naming = album.name(imported={face: "Tom Reed"})
    assert (naming.person[face].name, naming.status[face]) == ("Tom Reed", "imported")
    album.confirm(face, "Ada Quill")
    naming = album.name(imported={face: "Tom Reed"})
    assert (naming.person[face].name, naming.status[face]) == ("Ada Quill", "confirmed")


def test_an_imported_name_joins_its_person_and_takes_the_captions_mention():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    (face,) = album.add(["ada"], ["Quill"])
    naming = album.name(imported={face: "Ada M. Quill"})
    assert (naming.person[face].name, written(album, naming, face)) == ("Ada Quill", "Quill")


def test_one_person_may_be_confirmed_or_imported_twice_in_a_collage():
    album = Album()
    faces = album.add(["ada", "ada"], ["Ada Quill"])
    imported = album.name(imported=dict.fromkeys(faces, "Ada Quill"))
    for face in faces:
        album.confirm(face, "Ada Quill")
    for naming, status in (imported, "imported"), (album.name(), "confirmed"):
        assert (persons(naming, faces), statuses(naming, faces)) == ({"Ada Quill"}, {status})
        assert sorted(naming.mention[faces]) == [-1, 0]


def test_after_a_split_the_mention_follows_the_face_and_so_does_its_like():
    album = Album(bystanders=0)
    first = album.add(["elder"], ["John Smith"], times=6)
    second = album.add(["younger"], ["John Smith"], times=3)
    assert persons(album.name(), second) == {"John Smith"}
    album.split("John Smith", second[:1], "Jack Smith")
    second += album.add(["younger"], ["John Smith"], times=9)
    naming = album.name()
    assert (persons(naming, first), persons(naming, second)) == ({"John Smith"}, {"Jack Smith"})
    assert {written(album, naming, face) for face in second} == {"John Smith"}


def test_splitting_two_faces_off_and_confirming_another_leaves_the_rest_alone():
    album = Album()
    faces = album.add(["family face"], ["John Smith"], times=10)
    album.split("John Smith", faces[:2], "John Smith", 2)
    for _ in range(2):
        naming = album.name()
        assert persons(naming, faces[:2]) == {"John Smith (2)"}
        assert persons(naming, faces[2:]) == {"John Smith"}
        assert naming.merges == []
        album.confirm(faces[2], "John Smith")


def test_a_split_undoes_a_wrong_merge_for_the_whole_spelling():
    album = Album()
    maria = album.add(["twin"], ["Maria Rossi"], times=4)
    marta = album.add(["twin"], ["Marta Rossi"], times=3)
    assert persons(album.name(), marta) == {"Maria Rossi"}
    album.split("Maria Rossi", marta[:1], "Marta Rossi")
    naming = album.name()
    assert (persons(naming, maria), persons(naming, marta)) == ({"Maria Rossi"}, {"Marta Rossi"})


@pytest.mark.parametrize("renamed", ["John Smith", "John Smith (2)"])
def test_a_rename_stays_with_its_namesake_when_the_other_has_fewer_faces(renamed):
    album = Album()
    faces = {"John Smith": album.add(["elder"], ["John Smith"], times=6)}
    faces["John Smith (2)"] = album.add(["younger"], ["John Smith"], times=4)
    album.rename(renamed, "Jo Smith")
    faces["John Smith (2)"] += album.add(["younger"], ["John Smith"], times=10)
    naming = album.name()
    for label, own in faces.items():
        assert persons(naming, own) == {"Jo Smith" if label == renamed else "John Smith"}


def test_a_pinned_namesake_stays_apart_when_age_becomes_the_likelier_cause():
    album = Album()
    first = album.add(["elder"], ["John Smith"], times=6)
    second = album.add(["younger"], ["John Smith"], times=4)
    album.pin("John Smith (2)")
    album.rename("John Smith", "Jo Smith")
    album.dates[-10:] = [(date(1950, 1, 1),) * 2] * 6 + [(date(1900, 1, 1),) * 2] * 4
    naming = album.name()
    assert (persons(naming, first), persons(naming, second)) == ({"Jo Smith"}, {"John Smith"})


def test_a_confirmed_label_outlasts_new_photos_that_would_change_it():
    album = Album()
    ada = album.add(["ada"], ["Ada Quill"], times=2)
    first = album.add(["elder"], ["John Smith"], times=4)
    second = album.add(["younger"], ["John Smith"], times=3)
    album.confirm(ada[0], "Ada Quill")
    album.confirm(second[0], "John Smith (2)")
    ada += album.add(["ada"], ["Ada M. Quill"], times=4)
    second += album.add(["younger"], ["John Smith"], times=6)
    naming = album.name()
    assert persons(naming, ada) == {"Ada Quill"}
    assert (persons(naming, first), persons(naming, second)) == ({"John Smith"}, {"John Smith (2)"})


def test_a_rename_outlasts_new_captions_and_a_new_roster():
    album = Album()
    faces = album.add(["ada"], ["Ada Quill"], times=4)
    album.rename("Ada Quill", "Granny")
    for own in album.mentions[-4:]:
        own[0] = Mention("Ada M. Quill")
    naming = album.name(roster=[KnownPerson("Ada Quill")])
    assert persons(naming, faces) == {"Granny"}
    assert naming.person[faces[0]].entry == 0


@pytest.mark.parametrize("young", ["Pip", "Philip Pirrip"])
def test_a_merge_wins_over_the_faces(young):
    album = Album()
    faces = album.add(["adult"], ["Philip Pirrip"], times=5)
    faces += album.add(["baby"], [young], times=4)
    album.merge("Pip" if young == "Pip" else "Philip Pirrip (2)", "Philip Pirrip")
    faces += album.add(["baby"], [young], times=6)
    naming = album.name()
    assert persons(naming, faces) == {"Philip Pirrip"}
    assert naming.splits == []


def test_two_people_stay_apart_when_new_photos_would_merge_them():
    def album_with(kept_apart):
        album = Album()
        album.add(["twin"], ["Lynne Cheney"], times=4)
        album.add([], ["Lynn Cheney"])
        if kept_apart:
            album.keep_apart("Lynn Cheney", "Lynne Cheney")
        album.add(["twin"], ["Lynn Cheney"], times=3)
        return album.name()

    assert len(persons(album_with(kept_apart=False), range(-7, 0))) == 1
    naming = album_with(kept_apart=True)
    assert labels(naming.person[-7:]) == ["Lynne Cheney"] * 4 + ["Lynn Cheney"] * 3
    assert merges(naming) == []


def test_a_local_update_keeps_earlier_people_and_places_new_photos():
    album = Album()
    album.add(["elder"], ["John Smith"], times=4)
    album.add(["younger"], ["John Smith"], times=3)
    album.add(["ada"], ["Ada Quill"], times=2)
    whole = album.name()
    habits = json.loads(json.dumps(whole.habits))
    assert "Smith" not in str(habits)
    with_id = {person: person._replace(id=id) for id, person in enumerate(whole.people)}
    earlier = Earlier(habits, [[with_id[one] for one in own] for own in whole.person_of_mention])
    again = album.name(earlier=earlier)
    assert (again.person, again.status) == ([with_id[one] for one in whole.person], whole.status)

    new = album.add(["younger"], ["John Smith"]) + album.add(["ada"], ["Ada M. Quill"], times=3)
    earlier.person_of_mention.extend([[None]] * 4)
    naming = album.name(earlier=earlier)
    assert labels(naming.person[new[0] :]) == ["John Smith (2)", *["Ada Quill"] * 3]


@pytest.mark.parametrize(("few", "many"), [(1, 10), (3, 8), (2, 20)])
def test_twins_who_are_kept_apart_keep_their_own_captions(few, many):
    album = Album()
    ann = album.add(["twins"], ["Ann Rowe"], times=few)
    beth = album.add(["twins"], ["Beth Rowe"], times=many)
    album.confirm(beth[0], "Beth Rowe")
    album.keep_apart("Ann Rowe", "Beth Rowe")
    naming = album.name()
    assert (persons(naming, ann), persons(naming, beth)) == ({"Ann Rowe"}, {"Beth Rowe"})


def test_a_rename_changes_no_probability():
    album = Album(noise=1.6)
    album.add(["ada", "tom"], ["Ada Quill", "Tom Reed"], times=3)
    album.add(["ada"], ["Ada Quill"], times=2)
    album.rename("Ada Quill", "Ada Stone")
    before = album.name().confidence
    album.rename("Ada Stone", "Zoe Stone")
    assert album.name().confidence.tolist() == before.tolist()
