"""How the demo went: its score against the known answer, and a picture."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from mildml.demo.album import Album, Sitter
from mildml.geometry import pair_boxes
from mildml.store.exports import Result

_SHEET_WIDTH, _SHEET_ROWS, _GAP = 1500, 3, 8
_COLOURS = {"named": "#3ddc84", "suggested": "#ffc53d", "wrong": "#ff5c5c", "unknown": "#aaaaaa"}


@dataclass(frozen=True)
class Score:
    faces: int
    right: int  # given their own name, whether or not their photo's caption has it
    named: int
    named_right: int


def match_sitters(album: Album, faces: Iterable[Result]) -> list[tuple[Sitter, Result | None]]:
    found = defaultdict(list)
    for face in faces:
        found[face.path].append(face)
    matches = []
    for sitter in album.sitters:
        pair = pair_boxes([sitter.box], [face.box for face in found[sitter.photo]])
        matches.append((sitter, found[sitter.photo][pair[0]] if pair else None))
    return matches


def score(matches: list[tuple[Sitter, Result | None]]) -> Score:
    named = [(sitter, face) for sitter, face in matches if face and face.status == "named"]
    return Score(
        faces=len(matches),
        right=sum(face is not None and face.person == sitter.name for sitter, face in matches),
        named=len(named),
        named_right=sum(face.person == sitter.name for sitter, face in named),
    )


def draw_sheet(album: Album, matches: list[tuple[Sitter, Result | None]], path: Path) -> None:
    """The album's first photos: named in green, suggested in yellow, wrong names in red."""
    by_photo: dict[str, list[tuple[Sitter, Result]]] = defaultdict(list)
    for sitter, face in matches:
        by_photo[sitter.photo] += [(sitter, face)] if face else []
    images = [
        _annotated(album.photos / photo, faces) for photo, faces in list(by_photo.items())[:30]
    ]
    step = min(image.height for image in images) + _GAP
    sheet = Image.new("RGB", (_SHEET_WIDTH, _SHEET_ROWS * step + _GAP), "#141414")
    filled = [_GAP] * _SHEET_ROWS
    for image in images:
        tall = round(image.height / step)
        for row in range(_SHEET_ROWS + 1 - tall):
            if (x := max(filled[row : row + tall])) + image.width + _GAP <= _SHEET_WIDTH:
                sheet.paste(image, (x, _GAP + row * step))
                filled[row : row + tall] = [x + image.width + _GAP] * tall
                break
    sheet.crop((0, 0, max(filled), sheet.height)).save(path)


def _annotated(photo: Path, faces: list[tuple[Sitter, Result]]) -> Image.Image:
    with Image.open(photo) as original:
        image = original.convert("RGB")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for sitter, face in faces:
        wrong = face.person not in (None, sitter.name)
        colour = _COLOURS["wrong" if wrong else face.status] if face.status in _COLOURS else "white"
        x, y, width, height = face.box
        draw.rounded_rectangle((x, y, x + width, y + height), 6, outline=colour, width=2)
        label = (face.person or "") + ("" if face.status == "named" else "?")
        place = x + width / 2, y + height + 4
        draw.text(place, label, colour, font, "ma", stroke_width=2, stroke_fill="black")
    return image
