"""Composing captioned group photos from single portraits."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from mildml.demo.portraits import HEIGHT, PEOPLE, POSES, WIDTH, load_portraits
from mildml.geometry import Box

# The sitters are anonymous, so their names are made up.
_GIVEN = ("Alex", "Casey", "Jamie", "Morgan", "Robin", "Sam", "Terry", "Jordan")
_FAMILY = (
    "Abbott Brandt Castillo Dubois Eriksen Ferraro Gallagher Hoffman Ivanov Jansen Kowalski "
    "Lindgren Moreau Novak Ortega Petrakis Quinlan Rossi Sandoval Thornton Ulrich Varga Whitfield "
    "Yilmaz Zeller Ashford Bergstrom Carvalho Delaney Engel Fontaine Grimaldi Halloran Iverson "
    "Jablonski Keating Lombardi Mercer Nakamura Okafor"
)
NAMES = tuple(f"{_GIVEN[i % len(_GIVEN)]} {last}" for i, last in enumerate(_FAMILY.split()))
_OCCASIONS = ("at the summer party", "after the seminar", "in the laboratory", "before the lecture")
_SLOT, _ROW_HEIGHT = 170, 230
_GROUP_SIZES = (1, 2, 2, 3, 3, 4)
_TEAM_SIZES = (7, 8, 9)
_SHARE_WITH_ABSENT_NAME = 0.15
_SHARE_WITH_UNNAMED_FACE = 0.1


@dataclass(frozen=True)
class Sitter:
    photo: str
    box: Box
    name: str


@dataclass(frozen=True)
class Album:
    """`sitters` is the known answer, which naming never sees."""

    photos: Path
    catalogue: Path
    sitters: list[Sitter]


def compose_album(
    folder: Path,
    photos: int = 150,
    people: int = PEOPLE,
    seed: int = 0,
    *,
    team_photos: int = 0,
    uncaptioned: float = 0.0,
) -> Album:
    """Write up to this many photos, and their catalogue. No portrait is used twice.

    The first `team_photos` have two rows, which their captions list in order. Of the others, the
    share `uncaptioned` has no caption, and the rest list names in random order. Some name an
    absent person, or leave one out.
    """
    random, portraits = np.random.default_rng(seed), load_portraits()
    album = Album(folder / "photos", folder / "captions.csv", [])
    album.photos.mkdir(parents=True, exist_ok=True)
    poses = [list(random.permutation(POSES)) for _ in range(people)]
    catalogue = [("photo", "caption")]
    for number in range(1, photos + 1):
        left = np.array([len(unused) for unused in poses], dtype=float)
        is_team = number <= team_photos
        wanted = random.choice(_TEAM_SIZES if is_team else _GROUP_SIZES)
        if not (size := min(wanted, np.count_nonzero(left))):
            break
        group = random.choice(people, size, replace=False, p=left / left.sum()).tolist()
        rows = [group[: size // 2], group[size // 2 :]] if is_team else [group]
        shown = [[portraits[who, poses[who].pop()] for who in row] for row in rows]
        image, boxes = _compose(shown, random)
        file = f"{number:03}.jpg"
        image.save(album.photos / file, quality=90)
        if is_team:
            back, front = (", ".join(NAMES[who] for who in row) for row in rows)
            caption = f"Back row, from left: {back}. Front row: {front}."
        elif uncaptioned and random.random() < uncaptioned:
            caption = ""
        else:
            caption = _loose_caption(group, people, random)
        catalogue.append((file, caption))
        album.sitters.extend(
            Sitter(file, box, NAMES[who]) for who, box in zip(group, boxes, strict=True)
        )
    with album.catalogue.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output).writerows(catalogue)
    return album


def _loose_caption(group: list[int], people: int, random: np.random.Generator) -> str:
    named = random.permutation(group).tolist()
    if len(group) > 1 and random.random() < _SHARE_WITH_UNNAMED_FACE:
        named.pop()
    if len(group) < people and random.random() < _SHARE_WITH_ABSENT_NAME:
        named.append(random.choice([who for who in range(people) if who not in group]))
    *first, last = (NAMES[who] for who in random.permutation(named))
    names = f"{', '.join(first)} and {last}" if first else last
    return f"{names} {random.choice(_OCCASIONS)}."


def _compose(
    rows: list[list[NDArray[np.uint8]]], random: np.random.Generator
) -> tuple[Image.Image, list[Box]]:
    """Portraits in centred rows, at varied sizes, fading into a dark backdrop."""
    slots = max(map(len, rows))
    image = Image.new("L", (_SLOT * slots + 30, _ROW_HEIGHT * len(rows)), 48)
    boxes = []
    for level, row in enumerate(rows):
        for slot, portrait in enumerate(row):
            scale = random.uniform(1.15, 1.55)
            width, height = round(WIDTH * scale), round(HEIGHT * scale)
            left = 15 + slot * _SLOT + (slots - len(row)) * _SLOT // 2
            x = left + int(random.integers(_SLOT - width))
            y = level * _ROW_HEIGHT + int(random.integers(15, _ROW_HEIGHT - height - 25))
            mask = Image.new("L", (width, height))
            ImageDraw.Draw(mask).rounded_rectangle((3, 3, width - 4, height - 4), 30, fill=255)
            face = Image.fromarray(portrait).resize((width, height), Image.Resampling.LANCZOS)
            image.paste(face, (x, y), mask.filter(ImageFilter.GaussianBlur(2)))
            boxes.append(Box(x, y, width, height))
    return image, boxes
