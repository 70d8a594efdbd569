"""A simulated reviewer on news, and the review page's times on a large synthetic project.

The reviewer answers from truth.csv, through the same calls as the page. Faces that it does not
annotate are passed over at no cost, in either order. Random order draws from the queue's faces.
"""

import argparse
import runpy
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mildml import name_photos
from mildml.pipeline.answers import Answer
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing import Review
from mildml.store.exports import results
from mildml.store.project import Project
from mildml.store.review_answers import standing_of
from mildml.store.review_faces import names_in_photo


class Tally(NamedTuple):
    """Of the annotated faces."""

    named: int
    named_right: int
    confirmed: int


def read_truth(project, news):
    """The true caption name, or "", by face id, paired as the data set's own scorer does."""
    scorer = runpy.run_path(news / "score.py")
    faces = [{"photo": f.path, "id": f.face_id, **f.box._asdict()} for f in results(project)]
    pairs = scorer["pair_up"](scorer["read"](news / "truth.csv"), faces)
    return {face["id"]: name for name, face in pairs if face}


def tally(project, truth):
    rows = project.db.execute(
        "SELECT id, caption_name, status FROM face WHERE status IN ('named', 'confirmed')"
    ).fetchall()
    named = [truth[id] == name for id, name, status in rows if id in truth and status == "named"]
    return Tally(len(named), sum(named), sum(status == "confirmed" for *_, status in rows))


def true_answer(project, face, name):
    listed = names_in_photo(project, standing_of(project, [face])[face].photo_id)
    person = next((entry.person for entry in listed if entry.name == name), None)
    return Answer("confirm" if person else "nobody", {face: ""}, person)


def simulate(project, truth, answers, seed=None):
    """The tally at the start and after each answer: in the queue's order, or with a seed at random."""
    review, random = Review(project), np.random.default_rng(seed)
    unannotated = {face.face_id for face in results(project)} - truth.keys()
    tallies = [tally(project, truth)]
    for _ in range(answers):
        if seed is None:
            face = review.next_question(project, unannotated)
        else:
            left = review.questions.ranked(len(review.questions), but=unannotated)
            face = left and int(random.choice(sorted(left)))
        if not face:
            break
        review.answer(project, true_answer(project, face, truth[face]))
        review.spread(project)
        tallies.append(tally(project, truth))
    return np.array(tallies)
