"""Attaching a scanner's further files to their photo: its back, and its enhanced copy.

A file is attached only if that loses nothing. It shows nothing that the photo lacks, nothing else
is said about it, and the user has answered nothing in it. A back is linked in any case.
"""

from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, replace

import numpy as np

from mildml.archive.metadata.record import Metadata
from mildml.archive.scan import PhotoFile
from mildml.archive.sides import Side, find_sides
from mildml.geometry import pair_boxes
from mildml.pipeline.progress import announce, counted
from mildml.pipeline.reading.examine import Examined, Skipped, Task
from mildml.pipeline.reading.tracking import SAME_FACE_COSINE
from mildml.store.faces import faces_of
from mildml.store.photos import StoredPhoto
from mildml.store.project import Project
from mildml.store.scans import Scanned, load_scans, save_scans

# Restoring colour and contrast changes grey levels, but hardly their pattern.
_SAME_PICTURE_CORRELATION = 0.9
# In grey levels. Handwriting and stamps average out in a sketch; the parts of a picture do not.
_PAPER_SPREAD = 15
_SAME_PLACE_OVERLAP = 0.75
_SAME_SHAPE_TOLERANCE = 0.01

Examine = Callable[[Sequence[Task]], Generator[Examined | Skipped, None, None]]


def attach_scans(
    project: Project,
    files: Mapping[str, PhotoFile],
    known: Mapping[str, StoredPhoto],
    catalogued: Collection[str],
    features: str,
    examine: Examine,
    progress: bool,
) -> dict[str, Scanned]:
    """What each file that is named like a back or a copy has turned out to be, by its path."""
    sides, earlier = find_sides(files), load_scans(project)
    scans, tasks = {}, {}
    for side in sides:
        pair = own, front = files[side.path], files[side.front]
        stamps = own.size, own.modified, front.size, front.modified
        new = Scanned(side.kind, front.path, *stamps, features)
        old = earlier.get(side.path)
        same_files = old is not None and astuple(old)[:7] == astuple(new)[:7]
        scan = earlier[side.path] if same_files else new
        stamp = f"{own.companions_stamp}/{front.companions_stamp}"
        scans[side.path] = replace(scan, companions_stamp=stamp)
        if scan.companions_stamp != stamp:
            for file in pair:
                sought = not same_files and (file is own or side.kind == "enhanced")
                if sought or file.path not in tasks:
                    tasks[file.path] = Task(file.path, project.root, file.companions, sought)
    found = {}
    if tasks:
        with closing(examine(list(tasks.values()))) as results:
            seen = counted(results, len(tasks), "Pairing scans", progress)
            found = {photo.path: photo for photo in seen if isinstance(photo, Examined)}
    for side in sides:
        if side.path in tasks:
            if not {side.path, side.front} <= found.keys():
                del scans[side.path]  # reading it as a photo will report why
                continue
            scans[side.path] = _judge(scans[side.path], side, found, features)
        photo, scan = known.get(side.path), scans[side.path]
        answered = photo and any(face.decided for face in faces_of(project, photo.id))
        more = scan.shows_more or scan.says_more or answered or side.path in catalogued
        scans[side.path] = replace(scan, attached=scan.fits and not more)
    if scans != earlier:
        save_scans(project, scans)
    if attached := sum(scan.attached for scan in scans.values()):
        announce(f"Backs and enhanced copies kept with their photos: {attached:,}", progress)
    return scans


def _judge(scan: Scanned, side: Side, found: Mapping[str, Examined], features: str) -> Scanned:
    photo, front = found[side.path], found[side.front]
    scan = replace(scan, says_more=_says_more(photo.metadata, front.metadata))
    if photo.faces is None:
        return scan
    if side.kind == "back":
        spread = np.std(list(photo.sketch or b""))
        return replace(scan, fits=not photo.faces, shows_more=bool(spread > _PAPER_SPREAD))
    fits = _is_same_picture(photo, front, SAME_FACE_COSINE[features])
    return replace(scan, fits=fits, scale=photo.width / front.width, turn=photo.turn)


def _says_more(side: Metadata, front: Metadata) -> bool:
    def said(metadata: Metadata) -> set[str]:
        names = (region.name for region in metadata.regions)
        return {"", metadata.caption, *metadata.people, *metadata.keywords, *names}

    return not said(side) <= said(front)


def _is_same_picture(copy: Examined, front: Examined, least_cosine: float) -> bool:
    scale = copy.width / front.width
    if abs(copy.height / front.height / scale - 1) > _SAME_SHAPE_TOLERANCE:
        return False
    greys = np.array([list(photo.sketch or b"") for photo in (copy, front)], float)
    greys -= greys.mean(axis=1, keepdims=True)
    if greys[0] @ greys[1] <= _SAME_PICTURE_CORRELATION * np.linalg.norm(greys, axis=1).prod():
        return False
    faces, originals = copy.faces or [], front.faces or []
    places = [face.box.scaled(scale, scale) for face in originals]
    pairs = pair_boxes([face.box for face in faces], places)
    return len(pairs) == len(faces) and all(
        faces[i].box.shared_area(places[j]) >= _SAME_PLACE_OVERLAP * places[j].area
        and faces[i].vector @ originals[j].vector >= least_cosine
        for i, j in pairs.items()
    )
