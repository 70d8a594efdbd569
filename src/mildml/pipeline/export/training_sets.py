"""Exports for researchers: aligned crops by person, and vectors with their bags."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np

from mildml.archive.images.view import View
from mildml.archive.writing.atomic import write_atomically
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.progress import counted
from mildml.pipeline.reading.inventory import check_same_file
from mildml.pipeline.reading.portraits import aligned_pngs
from mildml.store.collection import load_snapshot
from mildml.store.exports import SETTLED, Result, results
from mildml.store.photos import stored_photos
from mildml.store.project import Project
from mildml.store.vectors import from_blob, load_vectors

_LONGEST_FOLDER_NAME = 60  # characters of up to four bytes, within the usual limit of 255
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def write_crops(project: Project, folder: Path, progress: bool = False) -> dict[str, str]:
    """Write `folder/Person/<face>.png` for each settled face. Returns the photos left out."""
    root = project.root
    if folder.resolve().is_relative_to(root):
        raise MildMLError(
            f"Crops in {folder} would be taken for photos. Choose a folder elsewhere."
        )
    if folder.exists() and any(folder.iterdir()):
        raise MildMLError(
            f"{folder} is not empty, and old crops may have old names. Choose a new one."
        )
    faces = [face for face in results(project) if face.status in SETTLED and face.landmarks]
    folders = _folder_names(face.person for face in faces)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in folders.values():
        (folder / name).mkdir()
    photos, skipped = {photo.id: photo for photo in stored_photos(project)}, {}

    def crop(faces: list[Result]) -> None:
        try:
            check_same_file(root, photos[faces[0].photo_id])
            landmarks = [from_blob(face.landmarks or b"").reshape(-1, 2) for face in faces]
            pngs = aligned_pngs(
                View(root / faces[0].path, photos[faces[0].photo_id].turn or 0), landmarks
            )
            for face, png in zip(faces, pngs, strict=True):
                (folder / folders[face.person] / f"{face.face_id}.png").write_bytes(png)
        except UnreadableFile as error:
            skipped[faces[0].path] = str(error)

    by_photo = [list(group) for _, group in groupby(faces, key=lambda face: face.photo_id)]
    with ThreadPoolExecutor(4) as threads:
        list(counted(threads.map(crop, by_photo), len(by_photo), "Cropping", progress))
    return skipped


def _folder_names(people: Iterable[str | None]) -> dict[str | None, str]:
    """A folder name for each person that is valid, and distinct, on any file system."""
    folders: dict[str | None, str] = {}
    taken = set()
    for person in dict.fromkeys(people):
        name = re.sub(r"[^\w-]+", "_", person or "")[:_LONGEST_FOLDER_NAME].strip("_") or "_"
        while name.casefold() in taken or _RESERVED_ON_WINDOWS.fullmatch(name):
            name += "_"
        taken.add(name.casefold())
        folders[person] = name
    return folders


def write_vectors(project: Project, path: Path) -> None:
    """Write an `.npz` that loads without pickle; docs/commands.md lists its arrays."""
    with project.transaction(write=False):
        photos = {photo.id: photo.path for photo in stored_photos(project) if not photo.missing}
        snapshot = load_snapshot(project, photos)
        vectors = load_vectors(project, snapshot.face_ids)
        result_of = {face.face_id: face for face in results(project)}
    collection = snapshot.collection
    faces = [result_of[id] for id in snapshot.face_ids.tolist()]
    with write_atomically(path) as file:
        np.savez(
            file,
            X=vectors,
            groups=collection.photo_of_face,
            boxes=collection.boxes,
            person=np.array([face.person or "" for face in faces], dtype=str),
            status=np.array([face.status for face in faces], dtype=str),
            photos=np.array([photos[id] for id in snapshot.photo_ids], dtype=str),
            names=np.array([n.name for names in collection.mentions for n in names], dtype=str),
            name_starts=np.cumsum([0, *map(len, collection.mentions)]),
        )
