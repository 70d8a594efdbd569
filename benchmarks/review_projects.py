"""Named projects for the simulated reviewer, each with the truth about its faces.

The truth gives a name for each face that the captions make nameable, and "" for a stranger. A
face that it leaves out was not annotated.
"""

import csv
import runpy
import shutil

import numpy as np

from mildml import name_photos
from mildml.geometry import Box
from mildml.mention import Mention
from mildml.pipeline.naming import name_everything
from mildml.store.exports import results
from mildml.store.faces import add_face, describe_face
from mildml.store.photos import (
    Caption,
    Content,
    drop_missing,
    relocate,
    save_caption,
    save_content,
    stored_photos,
)
from mildml.store.project import Project


def add_photo(project, path, size, faces, mentions, text="", period=None):
    """Store a photo as if it were read. Returns the ids of its (box, score, vector) faces."""
    file = project.root / path
    stamp = (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else (0, 0)
    photo = save_content(project, None, Content(path, *stamp, path, path, *size, "sface"))
    save_caption(project, photo, Caption(text, tuple(mentions), None, period, ""))
    ids = [add_face(project, photo, Box(*box)) for box, _, _ in faces]
    for id, (_, score, vector) in zip(ids, faces, strict=True):
        describe_face(project, id, score, np.zeros((5, 2)), vector)
    return ids


def family_albums(shared, scratch, count):
    """The first albums, with a third of their photos captioned."""
    faces = dict(np.load(shared / "families/faces.npz"))
    with (shared / "families/captions.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for album in sorted({row["album"] for row in rows})[:count]:
        photos = [row for row in rows if row["album"] == album]
        lists = {row["photo"]: list(filter(None, row["third"].split("; "))) for row in photos}
        listed, truth = set().union(*lists.values()), {}
        with Project(scratch / album, create=True) as project:
            with project.transaction():
                project.remember(root=str(scratch), features="sface")
                for path, names in lists.items():
                    own = np.flatnonzero((faces["album"] == album) & (faces["photo"] == path))
                    ids = _add_family_photo(project, path, faces, own, names) if len(own) else []
                    people = (name if name in listed else "" for name in faces["person"][own])
                    truth.update(zip(ids, map(str, people), strict=True))
            name_everything(project)
        yield scratch / album, truth


def _add_family_photo(project, path, faces, own, names):
    boxes, scores = faces["boxes"][own].tolist(), faces["detector_scores"][own].tolist()
    found = list(zip(boxes, scores, faces["X"][own].astype(np.float32), strict=True))
    mentions = [Mention(name, source="people column") for name in names]
    return add_photo(project, path, faces["photo_sizes"][own[0]].tolist(), found, mentions)


def annotated_photos(shared, name, scratch, models, count, described=None):
    """The first photos of `news` or `groups`. A project that has `described` them is copied."""
    folder, source = scratch / name, shared / name
    if described:
        shutil.copytree(described, folder)
    else:
        captions = source / "captions.csv"
        name_photos(source / "photos", captions=captions, project=folder, models=models)
    with Project(folder) as project:
        photos = sorted(stored_photos(project), key=lambda photo: photo.path)
        relocate(project, [photo.id for photo in photos[count:]], [])
        drop_missing(project, [])
        name_everything(project)
        faces = [{"photo": f.path, "id": f.face_id, **f.box._asdict()} for f in results(project)]
    scorer = runpy.run_path(shared / "news/score.py")
    pairs = scorer["pair_up"](scorer["read"](source / "truth.csv"), faces)
    yield folder, {face["id"]: name for name, face in pairs if face}
