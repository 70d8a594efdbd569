"""A large project without the work of finding its faces, for timing what comes after that.

Its photos are tiny real files, which `mildml name` sees as unchanged. Its vectors are drawn: a
direction for each person, plus noise. Names recur as in news: a few people are in many photos.
"""

import csv
import hashlib
import io
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from mildml.archive.scan import scan_photos
from mildml.geometry import Box
from mildml.mention import Mention
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reading.catalogues import choose_catalogue, read_rows
from mildml.pipeline.reading.reader import Reader
from mildml.pipeline.reading.rules import RULES_VERSION
from mildml.store import faces as stored_faces
from mildml.store.photos import (
    Caption,
    Content,
    mark_read,
    save_caption,
    save_content,
)
from mildml.store.project import Project
from mildml.store.search import update_index
from mildml.vision.models import Features
from mildml.wordlists import word_list

WIDTH, HEIGHT, DIMENSIONS = 480, 320, 128
FACES_PER_PERSON, NOISE = 5, 0.85


def make_project(folder, faces=100_000, seed=0):
    """Write `folder`/photos, captions.csv and project, and return the project's folder."""
    random = np.random.default_rng(seed)
    return write_project(folder, draw_photos(random, faces), random)


def write_project(folder, photos, random):
    """`photos` holds for each who is in it, most prominent first, and the names in its caption."""
    folder = Path(folder).resolve()
    pictured, captions = zip(*photos, strict=True)
    paths = [f"{number // 1000:03}/{number:07}.jpg" for number in range(len(photos))]
    write_files(folder, paths, captions)
    root, catalogue = folder / "photos", folder / "captions.csv"
    scan = scan_photos(root)
    with Project(folder / "project", create=True) as project:
        chosen = choose_catalogue(project, root, catalogue, {})
        rows = read_rows(root, scan, chosen).by_photo
        reader = Reader(project, {}, rows, Features("sface"), None, None, None, False)
        with project.transaction():
            project.remember(root=str(root), features="sface", catalogue=chosen)
            for file, people, caption in zip(scan.photos, pictured, captions, strict=True):
                digest = hashlib.sha256((root / file.path).read_bytes()).hexdigest()
                stamp = file.path, file.size, file.modified, digest, digest
                id = save_content(
                    project, None, Content(*stamp, WIDTH, HEIGHT, "sface", 0, bytes(64))
                )
                mentions = tuple(map(Mention, caption))
                save_caption(project, id, Caption("", mentions, None, None, ""))
                mark_read(project, id, reader.sources(file), RULES_VERSION, [])
                add_faces(project, id, people, random)
        name_everything(project)
        update_index(project)
    return folder / "project"


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def draw_names(random, count):
    given, family = word_list("usual_given")[::7], word_list("usual_surname")[::10]
    numbers = random.choice(len(given) * len(family), count, replace=False).tolist()
    return [f"{given[n % len(given)]} {family[n // len(given)]}".title() for n in numbers]


def draw_photos(random, faces):
    sizes = random.choice([1, 2, 3, 4], faces, p=[0.5, 0.28, 0.14, 0.08])
    sizes = sizes[np.cumsum(sizes) <= faces]
    names = draw_names(random, faces // FACES_PER_PERSON)
    fame = 1 / np.arange(1, len(names) + 1) ** 0.8
    drawn = random.choice(len(names), (len(sizes), 6), p=fame / fame.sum()).tolist()
    photos = []
    for size, numbers in zip(sizes.tolist(), drawn, strict=True):
        cast = [names[number] for number in dict.fromkeys(numbers)]
        cast += draw_names(random, size - len(cast)) if len(cast) < size else []
        listed = [
            who for rank, who in enumerate(cast[:size]) if random.random() < 0.95 - 0.2 * rank
        ]
        listed += cast[size : size + random.poisson(0.5)]
        if random.random() < 0.4:
            random.shuffle(listed)
        photos.append((cast[:size], listed))
    return photos


def write_files(folder, paths, captions):
    blank = io.BytesIO()
    Image.new("L", (WIDTH, HEIGHT), 128).save(blank, "JPEG", optimize=True)
    for path in paths:
        file = folder / "photos" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(blank.getvalue() + path.encode())  # so that no two are copies
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as table:
        rows = zip(paths, map("; ".join, captions), strict=True)
        csv.writer(table).writerows([("photo", "people"), *rows])


@cache
def look_of(person):
    random = np.random.default_rng(zlib.crc32(person.encode()))
    return random.standard_normal(DIMENSIONS, np.float32)


def add_faces(project, photo_id, people, random):
    """One face for each person, with ids in their order."""
    looks = unit(np.array([look_of(person) for person in people]))
    vectors = unit(looks + NOISE * unit(random.standard_normal(looks.shape, np.float32)))
    for rank, slot in enumerate(random.permutation(len(looks))):
        side = random.uniform(70, 110) - 8 * rank
        box = Box((slot + 0.5) * WIDTH / len(looks) - side / 2, 60, side, side * 1.2)
        id = stored_faces.add_face(project, photo_id, box)
        stored_faces.describe_face(project, id, 0.92, np.zeros((5, 2)), vectors[rank])
