"""Captions with rows and slips, aligned with faces that appear nowhere else."""

from itertools import combinations

import numpy as np
import pytest

from benchmarks.rows import measure
from mildml import find_names
from mildml.naming.photo.alignment import align
from mildml.naming.photo.arrangements import Arrangements
from mildml.naming.photo.places import ASSUMED_ORDER, learn_trust, place_faces, states_a_place

WIDTH = 1200
GIVEN = ["Ida", "Tom", "Sue", "Bob", "Leo", "Ann", "Ray", "Eva", "Joe", "Amy", "Sam", "Meg"]
NAMES = [f"{given} {family}" for family in ("Rowe", "Marsh") for given in GIVEN]
BACK, MIDDLE, FRONT = NAMES[:6], NAMES[6:13], NAMES[13:18]


def row(names, y, step=110):
    """The faces of a centred row, each as its name and box. None leaves a gap."""
    left = (WIDTH - step * (len(names) - 1)) / 2 - 32
    places = [(name, (left + n * step, y + 8 * (n % 3), 64, 85)) for n, name in enumerate(names)]
    return [face for face in places if face[0] is not None]


def placement(caption, faces, scores=None, known=()):
    mentions = [m for m in find_names(caption) if states_a_place(m.position)]
    boxes = np.array([box for _, box in faces], float)
    photo = Arrangements(boxes, [m.position for m in mentions], scores, WIDTH)
    evidence = [
        [(12 if name == m.name else -12) * (name in known) for m in mentions] for name, _ in faces
    ]
    return [m.name for m in mentions], place_faces(photo, np.array(evidence, float))


def right(caption, faces, trust=None, **clues):
    """Each listed face's probability of its own name, having seen that no wrong one is sure."""
    names, placed = placement(caption, faces, **clues)
    found = placed.probabilities(trust)
    own = np.array([[name == other for other in names] for name, _ in faces])
    assert found[~own].max(initial=0) < 0.9
    return {names[j]: found[i, j] for i, j in zip(*np.nonzero(own), strict=True)}


def listed(**rows):
    return ". ".join(f"{word} row, L-R: {', '.join(names)}" for word, names in rows.items())


def test_the_sum_is_over_all_alignments():
    random = np.random.default_rng(0)
    matches, unlisted, unseen = (random.normal(size=s) for s in [(3, 2), (3, 3), (4, 2)])
    swaps = random.normal(size=(3, 2))

    def paths(i, j):
        if (i, j) == (3, 2):
            yield 0, ()
        steps = []
        if i < 3:
            steps.append((1, 0, unlisted[i, j], ()))
        if j < 2:
            steps.append((0, 1, unseen[i, j], ()))
        if i < 3 and j < 2:
            steps.append((1, 1, matches[i, j], ((i, j),)))
        if i < 2 and j < 1:
            crossed = swaps[i, j] + matches[i, j + 1] + matches[i + 1, j]
            steps.append((2, 2, crossed, ((i, j + 1), (i + 1, j))))
        for di, dj, weight, pairs in steps:
            yield from ((weight + w, pairs + p) for w, p in paths(i + di, j + dj))

    expected, total = np.zeros((3, 2)), sum(np.exp(weight) for weight, _ in paths(0, 0))
    for weight, pairs in paths(0, 0):
        for pair in pairs:
            expected[pair] += np.exp(weight) / total
    log_total, found = align(matches, unlisted, unseen, swaps)
    assert log_total == pytest.approx(np.log(total))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("slip", ["unlisted", "no face", "gap"])
@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_slip_lowers_its_own_row_alone(slip, place):
    names, shown = list(MIDDLE), list(MIDDLE)
    if slip == "unlisted":
        del names[place]
    elif slip == "gap":
        shown[place] = None
    else:
        del shown[place]
    faces = row(BACK, 50) + row(shown, 190) + row(FRONT, 330)
    found = right(listed(Back=BACK, Middle=names, Front=FRONT), faces)
    assert min(found[name] for name in BACK + FRONT) > 0.97
    in_row = [found[name] for name in MIDDLE if name in found]
    assert min(in_row) > 0.5 if slip == "gap" else min(in_row) < 0.9


def test_one_answer_settles_a_shifted_row():
    faces = row(MIDDLE[1:], 190)
    caption = "L-R: " + ", ".join(MIDDLE)
    assert right(caption, faces)[MIDDLE[2]] < 0.9
    assert min(right(caption, faces, known=[MIDDLE[1]]).values()) > 0.97


@pytest.mark.parametrize("box", [(560, 200, 20, 26), (545, 185, 60, 80)])
def test_a_false_detection_does_not_shift_a_row(box):
    faces = [*row(BACK, 190), ("a vase", box)]
    scores = np.array([0.92] * 6 + [0.65])
    assert min(right("L-R: " + ", ".join(BACK), faces, scores=scores).values()) > 0.95


@pytest.mark.parametrize("shows", [False, True])
def test_a_hidden_person_holds_a_place(shows):
    names = [*BACK[:2], f"{BACK[2]} (hidden)", *BACK[3:]]
    faces = row([name if shows or name != BACK[2] else None for name in BACK], 190)
    assert min(right("L-R: " + ", ".join(names), faces).values()) > (0.7 if shows else 0.97)


def test_a_bare_row_one_is_settled_by_counts_or_stays_in_doubt():
    def caption(first, second):
        return f"Row 1, L-R: {', '.join(first)}. Row 2: {', '.join(second)}"

    for rows in (BACK, FRONT[:4]), (FRONT[:4], BACK):
        assert min(right(caption(*rows), row(BACK, 50) + row(FRONT[:4], 190)).values()) > 0.97
    even = right(caption(BACK[:5], FRONT), row(BACK[:5], 50) + row(FRONT, 190))
    assert max(even.values()) < 0.5


def test_the_one_face_on_the_right_is_not_the_man_on_the_left():
    _, placed = placement("Hans Krug (links) gegen Otto Berg", [("Otto Berg", (900, 99, 64, 85))])
    assert placed.probabilities()[0, 0] < 0.2


def test_one_list_for_two_rows_is_never_sure():
    right("L-R: " + ", ".join(BACK + FRONT), row(BACK, 50) + row(FRONT, 190))


def test_mr_and_mrs_may_stand_either_way_round():
    faces = row(["Ida Rowe", "Mrs. Walter Penn", "Walter Penn", "Tom Rowe"], 190)
    found = right("L-R: Ida Rowe, Mr. and Mrs. Walter Penn, Tom Rowe", faces)
    assert min(found["Ida Rowe"], found["Tom Rowe"]) > 0.97


def test_known_faces_teach_how_far_to_trust_rows_without_a_direction():
    def trust(order):
        photos = [list(names) for names in combinations(NAMES[:7], 4)][:20]
        return learn_trust(
            [
                placement("Front row: " + ", ".join(names[::order]), row(names, 190), known=names)[
                    1
                ]
                for names in photos
            ]
        )

    assert trust(1)[0] > ASSUMED_ORDER[0] > 0.5 > trust(-1)[0]
    caption, faces = "Front row: " + ", ".join(BACK), row(BACK, 190)
    assert min(right(caption, faces, trust(1)).values()) > 0.97
    assert max(right(caption, faces, trust(-1)).values()) < 0.5


def test_uneven_tilted_rows_keep_their_precision():
    figures = measure("uneven", photos=25, seed=1)
    assert figures["sure precision"] > 98
    assert figures["sure recall"] > 45
