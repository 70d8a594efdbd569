"""A project of drawn vectors on grey photos, with one case for each kind of question."""

from datetime import date

import numpy as np
from PIL import Image

from benchmarks.review_projects import add_photo
from benchmarks.synthetic import NOISE, draw_names, look_of
from mildml.mention import Mention
from mildml.pipeline.naming import name_everything
from mildml.position import Position
from mildml.store.project import Project, among

STAR, FRIEND = "Tom Hanks", "Jürgen Weiß"  # often pictured, twice together
WIFE, HUSBAND = "Odile Quennell", "Ulric Quennell"  # only ever pictured and listed together
STRANGER, CROWD = "a stranger", "another"  # never listed, and in 13 and 164 photos
TEAM = draw_names(np.random.default_rng(3), 42)  # in three rows of team.jpg
EXTRAS = draw_names(np.random.default_rng(4), 60)
SIZE, TEAM_SIZE = (480, 320), (3600, 1400)


def write_stage(folder):
    """Returns the project's folder, and the ids of the faces that truly are each person."""
    (folder / "photos").mkdir()
    random, faces_of = np.random.default_rng(0), {}

    def add(path, people, listed=(), boxes=None, size=SIZE, **caption):
        Image.new("L", size, 128).save(folder / "photos" / path)
        boxes = boxes or [(60 + 140 * i, 80, 90, 110) for i in range(len(people))]
        looks = [look_of(who) + NOISE * random.standard_normal(128, np.float32) for who in people]
        faces = [(box, 0.92, v / np.linalg.norm(v)) for box, v in zip(boxes, looks, strict=True)]
        mentions = [Mention(m, source="people column") if isinstance(m, str) else m for m in listed]
        ids = add_photo(project, path, size, faces, mentions, **caption)
        for who, id in zip(people, ids, strict=True):
            faces_of.setdefault(who, []).append(id)

    with Project(folder / "project", create=True) as project:
        with project.transaction():
            project.remember(root=str(folder / "photos"), features="sface")
            places = [(i // 14, i % 14) for i in range(len(TEAM))]
            boxes = [(200 + 230 * at, 300 + 290 * row, 170, 210) for row, at in places]
            listed = [Position(from_left=at, from_right=13 - at, row=row) for row, at in places]
            add("team.jpg", TEAM, list(map(Mention, TEAM, listed)), boxes, TEAM_SIZE)
            for i in range(10):
                add(f"star-{i}.jpg", [STAR], [STAR if i else "Thomas Hanks"])
                add(f"friend-{i}.jpg", [FRIEND], [FRIEND])
            for year in 1931, 1955:
                period = date(year, 1, 1), date(year, 12, 31)
                text = "“The Étoile’s” great summer wedding, ЁЛКА"
                add(f"DSC00{year}.jpg", [STAR, FRIEND], [STAR, FRIEND], text=text, period=period)
            for i in range(6):
                add(f"couple-{i}.jpg", [WIFE, HUSBAND][:: 1 if i % 2 else -1], [WIFE, HUSBAND])
            for i, who in enumerate([STRANGER] * 13 + [CROWD] * 164):
                add(f"unknown-{i}.jpg", [who])
            for i, who in enumerate(EXTRAS[:40] * 3):
                add(f"extra-{i}.jpg", [who], [who])
            for i, pair in enumerate(zip(EXTRAS[40::2], EXTRAS[41::2], strict=True)):
                add(f"pair-{i}.jpg", pair, sorted(pair))
        name_everything(project)
        # The page is to be tested on a large group, whatever the namer makes of so many alike.
        project.db.execute(
            "UPDATE face SET unknown_group = 99, person_id = NULL, status = 'unknown',"
            f" confidence = 0, candidates = '[]' WHERE {among('id', faces_of[CROWD])}"
        )
    return folder / "project", faces_of
