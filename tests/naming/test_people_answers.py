"""Answers, rejections and imported names speak of persons; captions of spellings."""

import json
from dataclasses import replace

from mildml.naming.collection import KnownPerson, name_collection
from tests.naming.album import Album, persons, statuses


def test_an_answer_takes_the_captions_spelling_and_frees_the_other_name():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=2)
    tom, ada = album.add(["tom", "new look"], ["Quill", "Tom Reed"])
    naming = album.name(answers={ada: "Ada Quill"})
    assert (naming.status[ada], naming.caption_name[ada]) == ("confirmed", "Quill")
    assert naming.confidence[ada] == 1
    assert naming.person[tom] == "Tom Reed"
    assert naming.person_of_name[-1] == ["Ada Quill", "Tom Reed"]


def test_a_person_whom_no_caption_names_is_suggested_from_one_answer_or_region():
    album = Album()
    first, *others = album.add(["ada"], times=3)
    for given, status in ("answers", "confirmed"), ("imported", "imported"):
        naming = album.name(**{given: {first: "Ada Quill"}})
        assert (naming.status[first], naming.caption_name[first]) == (status, None)
        assert persons(naming, [first, *others]) == {"Ada Quill"}
        assert statuses(naming, others) == {"suggested"}


def test_nobody_means_no_name_and_no_suggestion():
    album = Album()
    face = album.add(["ada"], ["Ada Quill"], times=4)[0]
    naming = album.name(answers={face: None}, imported={face: "Ada Quill"})
    assert (naming.person[face], naming.status[face]) == (None, "unknown")
    assert naming.candidates[face] == []


def test_a_rejected_person_is_never_offered_under_any_spelling():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=4)
    faces = [album.add(["ada"], names)[0] for names in (["Ada Quill"], ["Quill"], [], [])]
    naming = album.name(
        known=[KnownPerson("Granny", ("Ada Quill",), chosen=True)],
        rejections={face: {"Granny"} for face in faces},
        imported={faces[-1]: "Ada Quill"},
    )
    assert persons(naming, faces) == {None}
    assert [naming.candidates[face] for face in faces] == [[]] * 4


def test_an_imported_name_stands_against_the_faces_but_not_against_the_user():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=5)
    (face,) = album.add(["ada"], ["Ada Quill"])
    naming = album.name(imported={face: "Tom Reed"})
    assert (naming.person[face], naming.status[face]) == ("Tom Reed", "imported")
    naming = album.name(imported={face: "Tom Reed"}, answers={face: "Ada Quill"})
    assert (naming.person[face], naming.status[face]) == ("Ada Quill", "confirmed")


def test_an_imported_name_joins_its_person_and_keeps_the_captions_spelling():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    (face,) = album.add(["ada"], ["Quill"])
    naming = album.name(imported={face: "Ada M. Quill"})
    assert (naming.person[face], naming.caption_name[face]) == ("Ada Quill", "Quill")


def test_one_person_may_be_confirmed_or_imported_twice_in_a_collage():
    album = Album()
    faces = album.add(["ada", "ada"], ["Ada Quill"])
    for given, status in ("answers", "confirmed"), ("imported", "imported"):
        naming = album.name(**{given: dict.fromkeys(faces, "Ada Quill")})
        assert (persons(naming, faces), statuses(naming, faces)) == ({"Ada Quill"}, {status})
        assert [naming.caption_name[face] for face in faces] == ["Ada Quill", None]


def test_after_a_split_the_mention_follows_the_face_and_so_does_its_like():
    album = Album()
    first = album.add(["elder"], ["John Smith"], times=6)
    second = album.add(["younger"], ["John Smith"], times=3)
    naming = album.name(answers={second[0]: "John Smith Jr."})
    assert persons(naming, first) == {"John Smith"}
    assert persons(naming, second) == {"John Smith Jr."}
    assert naming.person_of_name[-3] == ["John Smith Jr."]
    assert naming.caption_name[second[0]] == "John Smith"


def test_splitting_off_a_look_alike_leaves_the_rest_alone():
    album = Album()
    split, *rest = album.add(["family face"], ["John Smith"], times=6)
    for person in "John Smith (2)", "John Smith Jr.":
        naming = album.name(answers={split: person}, rejections={split: {"John Smith"}})
        assert naming.person[split] == person
        assert persons(naming, rest) == {"John Smith"}
        assert naming.confidence[rest].min() > 0.9


def test_an_answer_undoes_a_wrong_merge_for_the_whole_spelling():
    album = Album()
    maria = album.add(["twin"], ["Maria Rossi"], times=4)
    marta = album.add(["twin"], ["Marta Rossi"], times=3)
    assert persons(album.name(), marta) == {"Maria Rossi"}
    naming = album.name(answers={marta[0]: "Marta Rossi"}, rejections={marta[0]: {"Maria Rossi"}})
    assert (persons(naming, maria), persons(naming, marta)) == ({"Maria Rossi"}, {"Marta Rossi"})


def test_answers_keep_a_name_that_new_photos_would_change():
    album = Album()
    faces = album.add(["ada"], ["Ada Quill"], times=2) + album.add(
        ["ada"], ["Ada M. Quill"], times=4
    )
    first = album.add(["elder"], ["John Smith"], times=3)
    second = album.add(["younger"], ["John Smith"], times=6)
    naming = album.name(answers={faces[0]: "Ada Quill", second[0]: "John Smith (2)"})
    assert persons(naming, faces) == {"Ada Quill"}
    assert (persons(naming, first), persons(naming, second)) == ({"John Smith"}, {"John Smith (2)"})


def test_a_local_update_keeps_settled_persons_and_places_new_photos():
    album = Album()
    album.add(["elder"], ["John Smith"], times=4)
    album.add(["younger"], ["John Smith"], times=3)
    album.add(["ada"], ["Ada Quill"], times=2)
    whole = album.name()
    habits = json.loads(json.dumps(whole.habits))
    assert "Smith" not in str(habits)
    for names, settled in zip(album.names, whole.person_of_name, strict=True):
        names[:] = [replace(n, person=p) for n, p in zip(names, settled, strict=True)]
    again = name_collection(album.collection(habits=habits))
    assert (again.person, again.status) == (whole.person, whole.status)

    new = album.add(["younger"], ["John Smith"]) + album.add(["ada"], ["Ada M. Quill"], times=3)
    naming = album.name(habits=habits)
    assert [naming.person[face] for face in new] == ["John Smith (2)", *["Ada Quill"] * 3]
