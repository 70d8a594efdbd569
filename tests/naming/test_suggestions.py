"""What faces alone can say: known persons, repeats within a photo, recurring strangers."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildml.naming.collection import KnownPerson, Listed
from mildml.position import Position
from tests.naming.album import Album, look_of, persons, statuses


def test_a_known_person_is_suggested_where_the_caption_omits_them():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    album.add(["tom"], ["Tom Reed"], times=3)
    faces = [*album.add(["ada"]), album.add(["tom", "ada"], ["Tom Reed"])[1]]
    strangers = [album.add([f"stranger {number}"])[0] for number in range(100)]
    naming = album.name()
    assert (persons(naming, faces), statuses(naming, faces)) == ({"Ada Quill"}, {"suggested"})
    assert [naming.caption_name[face] for face in faces] == [None, None]
    assert all(0.9 < naming.confidence[face] < 1 for face in faces)
    assert persons(naming, strangers) == {None}


def test_weak_features_suggest_little_rather_than_wrongly():
    album = Album(noise=2.5)
    strangers = [album.add([f"stranger {number}"])[0] for number in range(200)]
    naming = album.name()
    assert sum(naming.person[face] is not None for face in strangers) <= 2
    assert np.count_nonzero(naming.unknown_group >= 0) <= 2


def test_weak_features_among_few_people_suggest_only_a_close_match():
    album = Album(bystanders=10, noise=0.35)
    album.add(["ada"], ["Ada Quill"], times=2)
    (stranger,) = album.add([0.75 * look_of("ada") + 0.66 * look_of("stranger")])
    (ada,) = album.add(["ada"])
    assert album.name().person[stranger] == "Ada Quill"
    naming = album.name(weak_features=True)
    assert (naming.person[stranger], naming.person[ada]) == (None, "Ada Quill")


def test_someone_said_not_to_be_pictured_is_not_suggested():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    faces = album.add(["ada"], [Listed("Ada Quill", Position(pictured=False))])
    assert statuses(album.name(), faces) == {"unknown"}


@pytest.mark.parametrize("elsewhere", [0, 4])
@pytest.mark.parametrize("repeats", [2, 3])
def test_in_a_collage_one_face_gets_the_name_and_the_others_are_suggested(repeats, elsewhere):
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=elsewhere)
    faces = album.add(["ada"] * repeats, ["Ada Quill"])
    naming = album.name()
    assert persons(naming, faces) == {"Ada Quill"}
    (first,) = [face for face in faces if naming.caption_name[face]]
    assert statuses(naming, set(faces) - {first}) == {"suggested"}
    assert naming.confidence[first] > (0.95 if elsewhere else 0.75)


def test_a_collage_does_not_make_a_doubtful_word_a_name():
    album = Album()
    faces = album.add(["ada"] * 3, [Listed("Easter", weight=0.4)])
    assert album.name().confidence[faces].max() <= 0.4


def test_twins_stay_suggested_unless_positions_settle_it():
    album = Album()
    names = ["Ada Quill", "Eve Quill"]
    faces = album.add(["twin", "twin"], names)
    naming = album.name()
    assert (persons(naming, faces), statuses(naming, faces)) == (set(names), {"suggested"})
    album.names[-1] = [Listed(names[0], Position(1, 0)), Listed(names[1], Position(0, 1))]
    naming = album.name()
    assert [naming.person[face] for face in faces] == names[::-1]
    assert naming.confidence[faces].min() > 0.9


@pytest.mark.parametrize("offset", [0, 3])
@pytest.mark.parametrize("bystanders", [0, 30])
def test_recurring_unknown_faces_are_grouped_largest_first(bystanders, offset):
    album = Album(bystanders, offset=offset)
    pair = album.add(["b"], times=2)
    many = album.add(["a"], times=12)
    alone = [album.add([f"stranger {number}"])[0] for number in range(20)]
    groups = album.name().unknown_group
    assert (set(groups[many]), set(groups[pair]), set(groups[alone])) == ({0}, {1}, {-1})


def test_unknown_groups_leave_out_tiny_faces_and_never_share_a_photo():
    album = Album()
    tiny = album.add(["blur"], times=4, size=15)
    left, right = album.add(["twin", "twin"])
    album.add(["twin"], times=3)
    groups = album.name().unknown_group
    assert set(groups[tiny]) == {-1}
    assert groups[left] != groups[right]


def test_a_collection_may_lack_photos_or_faces():
    album = Album(bystanders=0)
    assert album.name().person == []
    album.add([], ["Ada Quill"])
    naming = album.name()
    assert (naming.person, naming.person_of_name) == ([], [["Ada Quill"]])
    faces = album.add(["ada"], ["Ada Quill"])
    assert persons(album.name(habits=naming.habits), faces) == {"Ada Quill"}


NAMES = st.sampled_from(["Ada Quill", "Quill", "Ada M. Quill", "Tom Quill", "Ada Quill (2)", "Eve"])
LOOKS = st.sampled_from("abc")
DAYS = st.sampled_from([None, date(1900, 1, 1), date(2000, 1, 1)])
FACES = st.integers(0, 11)


@given(
    st.lists(st.tuples(st.lists(LOOKS, max_size=3), st.lists(NAMES, max_size=3), DAYS), max_size=9),
    st.sampled_from([0, 0.6]),
    st.dictionaries(FACES, st.none() | NAMES, max_size=3),
    st.dictionaries(FACES, st.sets(NAMES, max_size=2), max_size=3),
    st.dictionaries(FACES, NAMES, max_size=3),
    st.lists(
        st.builds(KnownPerson, NAMES, st.just(()), died=st.just(date(1950, 1, 1))), max_size=2
    ),
)
def test_any_collection_keeps_the_rules(photos, noise, answers, rejections, imported, known):
    album = Album(bystanders=0, noise=noise)
    for looks, names, day in photos:
        album.add(looks, names, day=day)
    answers, rejections, imported = (
        {face: value for face, value in said.items() if face < len(album.vectors)}
        for said in (answers, rejections, imported)
    )
    naming = album.name(answers=answers, rejections=rejections, imported=imported, known=known)
    assert [len(own) for own in naming.person_of_name] == [len(own) for own in album.names]
    taken = set()
    for face, photo in enumerate(album.photos):
        person, status, written = (
            naming.person[face],
            naming.status[face],
            naming.caption_name[face],
        )
        assert (person is None) == (status == "unknown")
        assert 0 <= naming.confidence[face] <= 1
        assert sum(chance for _, chance in naming.candidates[face]) <= 1.01
        if face in answers:
            assert person == answers[face]
        else:
            assert person not in rejections.get(face, ())
            assert face not in imported or face in rejections or status == "imported"
        assert written or status != "named"
        if written:
            assert written in [listed.name for listed in album.names[photo]]
            assert (photo, written) not in taken
            taken.add((photo, written))
