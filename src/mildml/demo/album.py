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
_SLOT, _PHOTO_HEIGHT = 170, 230
_GROUP_SIZES = (1, 2, 2, 3, 3, 4)
_SHARE_WITH_ABSENT_NAME = 0.15
_SHARE_WITH_UNNAMED_FACE = 0.1


@dataclass(frozen=True)
class Sitter:
    photo: str
    box: Box
    name: str
    in_caption: bool


@dataclass(frozen=True)
class Album:
    """`sitters` is the known answer, which naming never sees."""

    photos: Path
    catalogue: Path
    sitters: list[Sitter]


def compose_album(folder: Path, photos: int = 150, people: int = PEOPLE, seed: int = 0) -> Album:
    """Write up to this many photos, and their catalogue. No portrait is used twice.

    Captions list names in random order. Some name an absent person, or leave one out.
    """
    random, portraits = np.random.default_rng(seed), load_portraits()
    album = Album(folder / "photos", folder / "captions.csv", [])
    album.photos.mkdir(parents=True, exist_ok=True)
    poses = [list(random.permutation(POSES)) for _ in range(people)]
    rows = [("photo", "caption")]
    for number in range(1, photos + 1):
        left = np.array([len(unused) for unused in poses], dtype=float)
        if not (size := min(random.choice(_GROUP_SIZES), np.count_nonzero(left))):
            break
        group = random.choice(people, size, replace=False, p=left / left.sum()).tolist()
        image, boxes = _compose([portraits[who, poses[who].pop()] for who in group], random)
        file = f"{number:03}.jpg"
        image.save(album.photos / file, quality=90)
        named = random.permutation(group).tolist()
        if size > 1 and random.random() < _SHARE_WITH_UNNAMED_FACE:
            named.pop()
        if size < people and random.random() < _SHARE_WITH_ABSENT_NAME:
            named.append(random.choice([who for who in range(people) if who not in group]))
        *first, last = (NAMES[who] for who in random.permutation(named))
        names = f"{', '.join(first)} and {last}" if first else last
        rows.append((file, f"{names} {random.choice(_OCCASIONS)}."))
        album.sitters.extend(
            Sitter(file, box, NAMES[who], who in named)
            for who, box in zip(group, boxes, strict=True)
        )
    with album.catalogue.open("w", encoding="utf-8", newline="") as catalogue:
        csv.writer(catalogue).writerows(rows)
    return album


def _compose(
    portraits: list[NDArray[np.uint8]], random: np.random.Generator
) -> tuple[Image.Image, list[Box]]:
    """Portraits side by side, at varied sizes, fading into a dark backdrop."""
    image = Image.new("L", (_SLOT * len(portraits) + 30, _PHOTO_HEIGHT), 48)
    boxes = []
    for slot, portrait in enumerate(portraits):
        scale = random.uniform(1.15, 1.55)
        width, height = round(WIDTH * scale), round(HEIGHT * scale)
        x = 15 + slot * _SLOT + int(random.integers(_SLOT - width))
        y = int(random.integers(15, _PHOTO_HEIGHT - height - 25))
        mask = Image.new("L", (width, height))
        ImageDraw.Draw(mask).rounded_rectangle((3, 3, width - 4, height - 4), 30, fill=255)
        face = Image.fromarray(portrait).resize((width, height), Image.Resampling.LANCZOS)
        image.paste(face, (x, y), mask.filter(ImageFilter.GaussianBlur(2)))
        boxes.append(Box(x, y, width, height))
    return image, boxes
