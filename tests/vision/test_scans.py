"""Prints that lie any way up on the scanner, or have faded."""

import numpy as np
import pytest
from PIL import Image

from mildml.archive.images.pixels import open_photo
from mildml.vision.faces import load_method
from mildml.vision.models import choose_features
from mildml.vision.turns import search_any_way_up
from tests.vision.scenes import faces_per_box, faded, scene

SCENES = {
    "portrait": ((300, 400), [(0, 40, 60, 220)]),
    "pair": ((320, 200), [(0, 30, 20, 92), (4, 190, 60, 92)]),
    "far group": ((1000, 700), [(i, 150 + 100 * i, 300, 46) for i in range(7)]),
}


@pytest.fixture(scope="module", params=["sface", "sift"])
def method(request, models):
    return load_method(choose_features(request.param, models))


def search(photo, folder, method, **options):
    photo.save(folder / "a.bmp")
    return search_any_way_up(open_photo(folder / "a.bmp"), method, **options)


@pytest.mark.parametrize("name", SCENES)
def test_a_print_gives_the_same_faces_any_way_up(tmp_path, method, name):
    photo, boxes = scene(*SCENES[name])
    # sift needs a caption's word that somebody is there to see such small faces when turned.
    people = 7 if name == "far group" and method.smallest_face > 20 else 0
    for turn in (0, 90, 180, 270):
        upright = search(photo.rotate(turn, expand=True), tmp_path, method, people=people)
        assert upright.turn == turn
        assert faces_per_box(upright.search.found, boxes) == [1] * len(upright.search.found)


def test_one_child_on_its_head_does_not_turn_the_photo(tmp_path, method):
    photo, _ = scene((420, 200), [(0, 20, 20, 92), (4, 160, 40, 92)])
    photo.paste(scene((92, 112), [(7, 0, 0, 92)])[0].rotate(180), (300, 40))
    assert search(photo, tmp_path, method).turn == 0


def test_a_blank_page_is_not_turned_and_has_no_face(tmp_path, method):
    grain = np.random.default_rng(0).normal(220, 3, (300, 400)).astype(np.uint8)
    assert search(Image.fromarray(grain), tmp_path, method, people=4) == (0, ([], False))


def test_a_faded_face_keeps_its_vector(models):
    method = load_method(choose_features("sface", models))
    for person in range(4):
        face = scene((112, 112), [(person, 0, -12, 112)])[0]
        fresh, old = (method.describe(np.asarray(print)) for print in (face, faded(face)))
        assert fresh @ old > 0.9


@pytest.mark.parametrize("turn", [0, 90])
def test_the_second_look_finds_small_faded_faces(tmp_path, models, turn):
    method = load_method(choose_features("sface", models))
    photo, boxes = scene((200, 120), [(i, 20 + 45 * i, 45, 18) for i in range(4)])
    photo = faded(photo).rotate(turn, expand=True)
    assert search(photo, tmp_path, method).search == ([], True)
    second = search(photo, tmp_path, method, people=4)
    assert second.turn == turn
    assert faces_per_box(second.search.found, boxes) == [1] * len(second.search.found) == [1] * 4
