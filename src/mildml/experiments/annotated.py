"""A folder of photos, captions and annotations, as arrays."""

import csv
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.archive.catalogue.matching import match_rows
from mildml.archive.catalogue.rows import read_catalogue
from mildml.captions import split_people
from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.pipeline.progress import counted
from mildml.pipeline.reading.examine import Skipped, Task, examine_photos
from mildml.vision.models import Features

TRUTH_COLUMNS = ("photo", "center_x", "center_y", "radius", "caption_name", "person")


@dataclass(frozen=True)
class AnnotatedFaces:
    """One entry per face in every field."""

    vectors: NDArray[np.floating[Any]]
    photos: Sequence[str]
    names: Sequence[Sequence[str]]  # all those in the photo's caption
    caption_names: Sequence[str]  # the one that is this face, or ""
    people: Sequence[str]  # one id across spellings, or ""

    def __post_init__(self) -> None:
        lengths = {field: len(values) for field, values in vars(self).items()}
        if len(set(lengths.values())) > 1:
            raise MildMLError(f"Each field needs one entry per face, but they have {lengths}.")

    def take(self, rows: Sequence[int]) -> "AnnotatedFaces":
        columns: tuple[Sequence[Any], ...] = (
            self.photos,
            self.names,
            self.caption_names,
            self.people,
        )
        chosen = ([column[row] for row in rows] for column in columns)
        return AnnotatedFaces(self.vectors[list(rows)], *chosen)


class Annotation(NamedTuple):
    centre: tuple[float, float]
    radius: float
    caption_name: str
    person: str


class Annotations(NamedTuple):
    faces: dict[str, list[Annotation]]  # by photo
    names: dict[str, list[str]]


def read_annotations(folder: Path) -> Annotations:
    for part in ("photos", "captions.csv", "truth.csv"):
        if not (folder / part).exists():
            raise MildMLError(
                f"{folder} has no {part}. It needs photos, captions.csv and truth.csv."
            )
    faces = _read_truth(folder / "truth.csv")
    rows = match_rows(read_catalogue(folder / "captions.csv").rows, list(faces), folder / "photos")
    names = {photo: split_people(row.people) for photo, row in rows.by_photo.items()}
    if not any(names.values()):
        raise MildMLError(
            f"{folder / 'captions.csv'} lists no people for the photos of truth.csv. "
            "It needs the columns photo and people."
        )
    return Annotations(faces, names)


def describe_faces(
    photos: Path, annotations: Annotations, features: Features, jobs: int | None, progress: bool
) -> tuple[AnnotatedFaces, list[Skipped]]:
    """The annotated faces that the detector finds, and the photos that could not be read."""
    tasks = [Task(photo, photos) for photo in annotations.faces]
    found, skipped = [], []
    with closing(examine_photos(tasks, features, jobs=jobs)) as results:
        for result in counted(results, len(tasks), "Finding faces", progress):
            if isinstance(result, Skipped):
                skipped.append(result)
                continue
            faces, marks = result.faces or [], annotations.faces[result.path]
            for mark, face in _pair_up(marks, [face.box for face in faces]).items():
                found.append((result.path, marks[mark], faces[face].vector))
    if not found:
        cause = f" ({skipped[0].path}: {skipped[0].reason})" if skipped else ""
        raise MildMLError(f"No face of truth.csv was found in {photos}{cause}.")
    found.sort(key=lambda face: face[:2])
    return AnnotatedFaces(
        np.array([vector for _, _, vector in found]),
        [photo for photo, _, _ in found],
        [annotations.names.get(photo, []) for photo, _, _ in found],
        [mark.caption_name for _, mark, _ in found],
        [mark.person for _, mark, _ in found],
    ), sorted(skipped, key=lambda photo: photo.path)


def _pair_up(marks: list[Annotation], boxes: list[Box]) -> dict[int, int]:
    """One to one, closest first, where the box's centre is inside the annotation's circle."""
    centres = [(box.x + box.width / 2, box.y + box.height / 2) for box in boxes]
    gaps = sorted(
        (math.dist(mark.centre, centre), i, j)
        for i, mark in enumerate(marks)
        for j, centre in enumerate(centres)
    )
    pairs: dict[int, int] = {}
    for gap, i, j in gaps:
        if gap <= marks[i].radius and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _read_truth(path: Path) -> dict[str, list[Annotation]]:
    faces = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        try:
            missing = [column for column in TRUTH_COLUMNS if column not in (rows.fieldnames or ())]
            if missing:
                raise MildMLError(f"{path} lacks the columns {', '.join(missing)}.")
            for row in rows:
                x, y, radius = (float(row[column]) for column in TRUTH_COLUMNS[1:4])
                names = row["caption_name"].strip(), row["person"].strip()
                faces[row["photo"]].append(Annotation((x, y), radius, *names))
        except UnicodeDecodeError:
            raise MildMLError(f"{path} is not UTF-8. Save it as CSV in UTF-8.") from None
        except (ValueError, csv.Error) as error:
            raise MildMLError(f"{path}, line {rows.line_num}: {error}.") from None
    return dict(faces)
