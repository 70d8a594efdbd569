"""Captions with rows and slips, aligned with faces that appear nowhere else."""

import numpy as np
import pytest

from benchmarks.rows import measure
from mildml import FaceNamer, find_names
from mildml.naming.photo.alignment import align

WIDTH = 1200
GIVEN = ["Ida", "Tom", "Sue", "Bob", "Leo", "Ann", "Ray", "Eva", "Joe", "Amy", "Sam", "Meg"]
NAMES = [f"{given} {family}" for family in ("Rowe", "Marsh") for given in GIVEN]
BACK, MIDDLE, FRONT = NAMES[:6], NAMES[6:13], NAMES[13:18]


def row(names, y, step=110):
    """The faces of a centred row, each as its name and box. None leaves a gap."""
    left = (WIDTH - step * (len(names) - 1)) / 2 - 32
    places = [(name, (left + n * step, y + 8 * (n % 3), 64, 85)) for n, name in enumerate(names)]
    return [face for face in places if face[0] is not None]


def name_photos(*photos):
    """Name photos, each given as its caption, its faces, and the names that the user confirmed.

    Returns, for the first photo, each listed face's probability of its own name. No wrong name may
    be likely. Nobody is in two photos, so that only the captions and the answers speak.
    """
    truth, boxes, groups, names, positions, answers = [], [], [], [], [], {}
    for number, (caption, faces, known) in enumerate(photos):
        mentions = find_names(caption)
        for name, box in faces:
            if name in known:
                answers[len(truth)] = f"{name} {number}"
            truth.append(f"{name} {number}")
            boxes.append(box)
            groups.append(number)
            names.append([f"{mention.name} {number}" for mention in mentions])
            positions.append([mention.position for mention in mentions])
    namer = FaceNamer().fit(
        np.random.default_rng(0).normal(size=(len(truth), 128)),
        names,
        groups=groups,
        boxes=boxes,
        positions=positions,
        photo_sizes=[(WIDTH, 500)] * len(truth),
        detector_scores=[0.65 if name.startswith("a vase") else 0.92 for name in truth],
        answers=answers,
    )
    assert (
        namer.confidence_[(namer.labels_ != truth) & namer.labels_.astype(bool)].max(initial=0)
        < 0.9
    )
    return {
        name[:-2]: confidence * (label == name)
        for name, label, confidence in zip(truth, namer.labels_, namer.confidence_, strict=True)
        if name in names[0]
    }


def right(caption, faces, known=()):
    return name_photos((caption, faces, known))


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
    assert min(right("L-R: " + ", ".join(BACK), faces).values()) > 0.95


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
    found = right("Hans Krug (links) gegen Otto Berg", [("Otto Berg", (900, 99, 64, 85))])
    assert found["Otto Berg"] > 0.5


def test_one_list_for_two_rows_is_never_sure():
    right("L-R: " + ", ".join(BACK + FRONT), row(BACK, 50) + row(FRONT, 190))


def test_mr_and_mrs_may_stand_either_way_round():
    faces = row(["Ida Rowe", "Mrs. Walter Penn", "Walter Penn", "Tom Rowe"], 190)
    found = right("L-R: Ida Rowe, Mr. and Mrs. Walter Penn, Tom Rowe", faces)
    assert min(found["Ida Rowe"], found["Tom Rowe"]) > 0.97


def test_answers_teach_how_far_to_trust_rows_without_a_direction():
    def least(order, answered):
        other = "Front row: " + ", ".join(FRONT[::order]), row(FRONT, 190), FRONT[:1]
        photo = "Front row: " + ", ".join(BACK), row(BACK, 190), ()
        return min(name_photos(photo, *[other] * answered).values())

    assert least(1, 20) > least(1, 0) + 0.01 > 0.96
    assert least(-1, 3) < 0.85


def test_one_answer_turns_a_list_round():
    found = right("Front row: " + ", ".join(BACK[::-1]), row(BACK, 190), known=BACK[:2])
    assert min(found.values()) > 0.95


def test_uneven_tilted_rows_keep_their_precision():
    figures = measure("uneven", photos=25, seed=1)
    assert figures["sure precision"] > 98
    assert figures["sure recall"] > 45
