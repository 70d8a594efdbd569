"""A project of drawn vectors, with a few people in known predicaments among many others."""

import numpy as np

from benchmarks.synthetic import draw_photos, write_project
from mildml.pipeline.reviewing.answers import Answer

WIFE, HUSBAND = "Odile Quennell", "Ulric Quennell"  # only ever pictured and listed together
STRANGER = "a stranger"  # recurs, and is never listed
STAR = "Zora Vexley"
PHOTOS = [
    *[([WIFE, HUSBAND], [WIFE, HUSBAND]), ([HUSBAND, WIFE], [WIFE, HUSBAND])] * 4,
    *[([STRANGER], [])] * 6,
    *[([STAR], [STAR])] * 12,
    *draw_photos(np.random.default_rng(0), 900),
]


def write_scene(folder):
    return write_project(folder, PHOTOS, np.random.default_rng(1))


def faces_of(person):
    """The ids of the faces that truly are this person."""
    everyone = (who for pictured, _ in PHOTOS for who in pictured)
    return [id for id, who in enumerate(everyone, 1) if who == person]


def outcome(project, face_ids=None):
    """Each face's person and status."""
    rows = project.db.execute("SELECT id, person, status FROM face")
    faces = {id: (person, status) for id, person, status in rows}
    return faces if face_ids is None else [faces[id] for id in face_ids]


def settle(review, project):
    while review.is_spreading:
        review.spread(project)


def give(review, project, action, face_ids, person=None, **details):
    """Answer, wait for it to spread, and return the number that undoes it."""
    answer = Answer(action, dict.fromkeys(face_ids, ""), person, **details)
    number, _ = review.answer(project, answer)
    settle(review, project)
    return number
