"""Stated positions, in photos of people who appear nowhere else."""

import numpy as np
import pytest

from mildml import Position
from tests.naming.photos import Photos


def line(count, y=200, row=None):
    size = min(70, 500 / count)
    boxes = [((k + 0.5) * 600 / count - size / 2, y, size, 1.3 * size) for k in range(count)]
    return boxes, [Position(k, count - 1 - k, row=row) for k in range(count)]


def name_photo(boxes, positions):
    """Each face's index into `positions`, or -1, and whether it is sure."""
    photos = Photos()
    order = np.random.default_rng(0).permutation(len(positions))
    (rows,) = photos.add(
        [f"face {k}" for k in range(len(boxes))],
        [f"Given{k} Family{k}" for k in order],
        boxes=boxes,
        positions=[positions[k] for k in order],
    )
    namer = photos.name()
    found = [int(name.rpartition("Family")[2]) if name else -1 for name in namer.labels_[rows]]
    return found, namer.sure_[rows]


@pytest.mark.parametrize("count", [2, 3, 6, 14])
def test_a_left_to_right_list(count):
    found, sure = name_photo(*line(count))
    assert found == list(range(count))
    assert sure.all()


@pytest.mark.parametrize(
    ("count", "position", "face"),
    [
        (2, Position(from_left=0), 0),
        (2, Position(from_right=0), 1),
        (5, Position(from_left=1), 1),
        (5, Position(from_right=1), 3),
        (3, Position(centre=True), 1),
        (5, Position(centre=True), 2),
    ],
)
def test_one_stated_place(count, position, face):
    found, _ = name_photo(line(count)[0], [position])
    assert found == [0 if k == face else -1 for k in range(count)]


def test_background_faces_are_not_counted():
    boxes, positions = line(4)
    found, sure = name_photo([*boxes, (5, 60, 22, 28), (290, 50, 25, 32)], positions)
    assert found == [0, 1, 2, 3, -1, -1]
    assert sure[:4].all()


@pytest.mark.parametrize("missed", range(5))
def test_no_wrong_name_is_sure_when_a_face_was_missed(missed):
    boxes, positions = line(5)
    found, sure = name_photo(boxes[:missed] + boxes[missed + 1 :], positions)
    assert not (sure & (found != np.delete(np.arange(5), missed))).any()


@pytest.mark.parametrize("extra", range(5))
def test_no_wrong_name_is_sure_beside_an_unlisted_person(extra):
    found, sure = name_photo(line(5)[0], line(4)[1])
    assert not (sure & (found != np.insert(np.arange(4), extra, -1))).any()


@pytest.mark.parametrize("rows", [(0, -1), (0, 1, -1), (0, -2, -1), (0, 1, 2)])
def test_rows(rows):
    boxes, positions = [], []
    for level, row in enumerate(rows):
        more = line(7 + level % 2, y=40 + 110 * level, row=row)
        boxes += [
            (x, y + 9 * (k % 3), width, height) for k, (x, y, width, height) in enumerate(more[0])
        ]
        positions += more[1]
    found, sure = name_photo(boxes, positions)
    assert found == list(range(len(boxes)))
    assert sure.all()


def test_a_missed_face_leaves_the_other_row_alone():
    back, front = line(5, y=60, row=0), line(4, y=220, row=-1)
    found, sure = name_photo(back[0][1:] + front[0], back[1] + front[1])
    assert found[4:] == [5, 6, 7, 8]
    assert sure[4:].all()
    assert not sure[:4].any()


def test_only_the_front_row_is_named():
    back, front = line(5, y=60), line(3, y=220, row=-1)
    assert name_photo(back[0] + front[0], front[1])[0] == [-1] * 5 + [0, 1, 2]


@pytest.mark.parametrize(
    "position", [Position(from_left=7), Position(10**9, 10**9), Position(row=4), Position(-3)]
)
def test_a_place_that_the_photo_lacks_is_never_sure(position):
    assert not name_photo(line(2)[0], [position])[1].any()


def test_faces_overrule_a_caption_with_left_and_right_swapped():
    photos = Photos()
    photos.add(["ann"], ["Ann Archer"], times=10)
    photos.add(["bob"], ["Bob Baker"], times=10)
    (rows,) = photos.add(["bob", "ann"], ["Ann Archer", "Bob Baker"], positions=line(2)[1])
    assert photos.name().labels_[rows].tolist() == ["Bob Baker", "Ann Archer"]
