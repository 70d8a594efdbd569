"""What each face is given, with or without a caption, and the rules that always hold."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mildml.naming.assign import SURE
from mildml.naming.collection import (
    Collection,
    DecidedPerson,
    Earlier,
    KnownPerson,
    Mention,
    Person,
    name_collection,
)
from mildml.position import Position
from tests.naming.album import Album, labels, persons, statuses


def test_a_known_person_is_recognised_where_the_caption_omits_them():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=10)
    album.add(["tom"], ["Tom Reed"], times=4)
    faces = [*album.add(["ada"]), album.add(["tom", "ada"], ["Tom Reed"])[1]]
    strangers = [album.add([f"stranger {number}"])[0] for number in range(10)]
    naming = album.name()
    assert (persons(naming, faces), naming.status[faces[0]]) == ({"Ada Quill"}, "named")
    assert naming.mention[faces].tolist() == [-1, -1]
    assert persons(naming, strangers) == {None}


def test_weak_features_suggest_little_rather_than_wrongly():
    album = Album(noise=2.5)
    strangers = [album.add([f"stranger {number}"])[0] for number in range(200)]
    naming = album.name()
    assert sum(naming.person[face] is not None for face in strangers) <= 2
    assert np.count_nonzero(naming.unknown_group >= 0) <= 2


def test_someone_said_not_to_be_pictured_is_not_named():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    faces = album.add(["ada"], [Mention("Ada Quill", Position(pictured=False))])
    assert "named" not in statuses(album.name(), faces)


def test_a_name_is_not_given_to_two_faces_of_a_photo_as_if_both_were_likely():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=4)
    album.add(["ada"], ["Ada M. Quill"], times=3)
    for names in [], ["Ada Quill"], ["Ada Quill", "Ada M. Quill"]:
        faces = album.add(["ada", "ada"], names)
        naming = album.name()
        chances = [p for f in faces for one, p in naming.candidates[f] if one.name == "Ada Quill"]
        assert sum(chances) <= 1.01


def test_an_unnamed_or_forgotten_person_holds_a_place_and_gets_no_name():
    album = Album()
    forgotten = album.add(["walter"], ["#1", "Ida Rowe"], times=4)
    forgotten += album.add(["walter"], ["#1"], times=4)
    unnamed, ida = album.add(["x", "ida"], [Mention("", Position(0, 1)), "Ida Rowe"])
    naming = album.name(forgotten={"#1"})
    assert persons(naming, [*forgotten, unnamed]) == {None}
    assert naming.mention[[*forgotten, unnamed]].tolist() == [0] * 9
    assert persons(naming, [ida]) == {"Ida Rowe"}
    assert labels(naming.person_of_mention[-1]) == [None, "Ida Rowe"]
    assert not {"", "#1"} & {person.name for person in naming.people}
    assert set(naming.unknown_group[forgotten]) == {-1}
    (again,) = album.add(["x"])
    groups = album.name(forgotten={"#1"}).unknown_group
    assert groups[unnamed] == groups[again] >= 0


def test_twins_stay_suggested_unless_positions_settle_it():
    album = Album()
    names = ["Ada Quill", "Eve Quill"]
    faces = album.add(["twin", "twin"], names)
    naming = album.name()
    assert (persons(naming, faces), statuses(naming, faces)) == (set(names), {"suggested"})
    album.mentions[-1] = [Mention(names[0], Position(1, 0)), Mention(names[1], Position(0, 1))]
    naming = album.name()
    assert labels(naming.person[face] for face in faces) == names[::-1]
    assert naming.confidence[faces].min() > 0.9


@pytest.mark.parametrize("bystanders", [0, 30])
def test_recurring_unknown_faces_are_grouped_largest_first(bystanders):
    album = Album(bystanders)
    pair = album.add(["b"], times=2)
    many = album.add(["a"], times=12)
    alone = [album.add([f"stranger {number}"])[0] for number in range(20)]
    groups = album.name().unknown_group
    assert (set(groups[many]), set(groups[pair]), set(groups[alone])) == ({0}, {1}, {-1})


def test_unknown_groups_never_share_a_photo():
    album = Album()
    left, right = album.add(["twin", "twin"])
    album.add(["twin"], times=3)
    groups = album.name().unknown_group
    assert groups[left] != groups[right]


def test_a_collection_may_lack_photos_or_faces():
    album = Album(bystanders=0)
    assert album.name().person == []
    album.add([], ["Ada Quill"])
    naming = album.name()
    assert (naming.person, labels(naming.person_of_mention[0])) == ([], ["Ada Quill"])
    faces = album.add(["ada"], ["Ada Quill"])
    earlier = Earlier(naming.habits, [[None], [None]])
    assert persons(album.name(earlier=earlier), faces) == {"Ada Quill"}


def test_the_order_of_photos_and_faces_changes_nothing():
    album = Album(bystanders=10, noise=0.9)
    album.add(["elder"], ["John Smith"], times=4)
    album.add(["younger", "x"], ["John Smith", ""], times=4)
    for names in ["Ada Quill"], ["Quill", "Tom Quill"], ["Ada M. Quill", "Tom"], []:
        album.add(["ada", "tom", "guest"], names, times=3)
    given = album.collection()
    photos = np.random.default_rng(1).permutation(len(album.mentions))
    faces = np.random.default_rng(2).permutation(len(album.vectors))
    shuffled = Collection(
        given.vectors[faces],
        np.argsort(photos)[given.photo_of_face[faces]],
        given.boxes[faces],
        given.detector_scores,
        given.photo_sizes,
        given.dates,
        [given.mentions[photo] for photo in photos],
        given.ordered,
    )
    first, second = name_collection(given), name_collection(shuffled)
    assert second.person == [first.person[face] for face in faces]
    assert second.confidence == pytest.approx(first.confidence[faces], abs=1e-5)
    assert second.unknown_group.tolist() == first.unknown_group[faces].tolist()
    assert [merge[:2] for merge in second.merges] == [merge[:2] for merge in first.merges]


NAMES = st.sampled_from(["Ada Quill", "Quill", "Ada M. Quill", "Tom Quill", "Ada Quill (2)", "Mum"])
LOOKS = st.sampled_from("abc")
DAYS = st.sampled_from([None, date(1900, 1, 1), date(2000, 1, 1)])
FACES, IDS = st.integers(0, 11), st.integers(0, 2)
PHOTOS = st.tuples(st.lists(LOOKS, max_size=3), st.lists(NAMES | st.just(""), max_size=3), DAYS)
PINS = st.tuples(NAMES, st.booleans(), st.lists(NAMES, max_size=2), st.lists(FACES), st.booleans())


@settings(max_examples=150)
@given(
    st.lists(PHOTOS, max_size=9),
    st.sampled_from([0, 0.6]),
    st.lists(PINS, min_size=3, max_size=3),
    st.dictionaries(FACES, st.none() | IDS, max_size=3),
    st.dictionaries(FACES, st.sets(IDS, max_size=2), max_size=3),
    st.tuples(*[st.dictionaries(FACES, NAMES, max_size=3)] * 2),
    st.lists(
        st.builds(KnownPerson, NAMES, st.just(()), died=st.just(date(1950, 1, 1))), max_size=2
    ),
)
def test_any_collection_keeps_the_rules(photos, noise, pins, answers, rejections, regions, roster):
    album = Album(bystanders=0, noise=noise)
    for looks, names, day in photos:
        album.add(looks, names, day=day)
    size = len(album.vectors)
    answers, rejections, imported, hints = (
        {face: value for face, value in said.items() if face < size}
        for said in (answers, rejections, *regions)
    )
    album.decisions.answers, album.decisions.rejections = answers, rejections
    for id, (name, accepted, spellings, faces, merged) in enumerate(pins):
        faces = tuple(face for face in faces if face < size)
        person = Person(name, None, id, accepted)
        album.decided[id] = DecidedPerson(person, tuple(spellings), faces, merged)
    naming = album.name(imported=imported, hints=hints, roster=roster)

    by_id = {person.id: person for person in naming.people}
    assert all(by_id[id].name == pin[0] or not pin[1] for id, pin in enumerate(pins))
    assert len(set(labels(naming.people))) == len(naming.people)
    assert [len(own) for own in naming.person_of_mention] == [len(own) for own in album.mentions]
    taken = set()
    for face, photo in enumerate(album.photos):
        person, status, rank = naming.person[face], naming.status[face], naming.mention[face]
        assert (person is None) == (status == "unknown")
        assert sum(chance for _, chance in naming.candidates[face]) <= 1.01
        if face in answers:
            assert (person and person.id) == answers[face]
        else:
            assert not rejections.get(face, set()) & {p.id for p, _ in naming.candidates[face]}
            assert person is None or person.id not in rejections.get(face, ())
            assert face not in imported or face in rejections or status == "imported"
        if status in ("named", "suggested"):
            assert (status == "named") == (naming.confidence[face] >= SURE)
        if rank >= 0:
            assert naming.person_of_mention[photo][rank] == person
            assert (photo, rank) not in taken
            taken.add((photo, rank))


def test_a_repeated_title_does_not_say_which_of_two_names_is_pictured():
    album = Album()
    faces = album.add(["dad"], ["Ida Rowe", "Tom Rowe"], times=8)
    assert statuses(album.name(), faces) == {"suggested"}
    album.confirm(faces[0], "Tom Rowe")
    naming = album.name()
    assert (persons(naming, faces), statuses(naming, faces[1:])) == ({"Tom Rowe"}, {"named"})


@pytest.mark.parametrize("bystanders", [0, 30])
def test_one_caption_does_not_make_a_second_look_sure_but_an_answer_does(bystanders):
    album = Album(bystanders)
    own = album.add(["ida"], ["Ida Rowe"], times=2)
    other = album.add(["child"], ["Ida Rowe"]) + album.add(["child"], times=8)
    naming = album.name()
    assert (persons(naming, own), statuses(naming, other)) == ({"Ida Rowe"}, {"suggested"})
    album.confirm(other[0], "Ida Rowe")
    assert statuses(album.name(), other[1:]) == {"named"}
