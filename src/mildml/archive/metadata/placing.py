"""Put other tools' regions on a photo's faces, where their frame may be in doubt.

A reading of a list of regions is the orientation that takes its areas to the photo as it is shown.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mildml.archive.images.orientation import turned_orientation
from mildml.archive.metadata.placeholders import is_placeholder
from mildml.archive.metadata.record import Metadata
from mildml.archive.metadata.regions import Frame, Listing, Region
from mildml.geometry import SAME_FACE_OVERLAP, Box, pair_boxes

# How far a region's centre may be from its face's, as a share of the larger of the two.
_OFF_CENTRE = 0.3
# One region may land on a face by chance, so an unlikely reading needs more, which all must fit.
_REGIONS_FOR_UNLIKELY_READING = 2

Fits = dict[int, int]  # from a region's index to its face's


class Placed(NamedTuple):
    """Boxes are in the photo as it is shown. `doubted` are all the names that are only hints."""

    named: list[Region]
    hints: list[Region]
    doubted: list[str]


def place_regions(metadata: Metadata, turn: int, faces: Sequence[Box]) -> Placed:
    """`faces` were detected in the photo once turned by `turn` degrees clockwise."""
    placed = Placed([], [], [])
    lists = defaultdict(list)
    for region in metadata.regions:
        lists[region.listing].append(region)
    for listing, regions in lists.items():
        names = {i: r.name for i, r in enumerate(regions) if not is_placeholder(r.name)}
        if metadata.frame and names:
            boxes, hinted = _place(
                regions, listing, metadata.frame, metadata.asked_turn, turn, faces
            )
            for i, name in names.items():
                if i in boxes:
                    placed.named.append(Region(name, boxes[i]))
                else:
                    placed.doubted.append(name)
                    placed.hints.extend([Region(name, faces[hinted[i]])] if i in hinted else [])
    return placed


def _place(
    regions: list[Region],
    listing: Listing,
    own: Frame,
    asked: int,
    turn: int,
    faces: Sequence[Box],
) -> tuple[dict[int, Box], Fits]:
    """The regions that are sure of their place, and the faces that others hint at."""
    shown = own.turned(turn)

    def boxes(reading: int) -> list[Box]:
        frame = shown._replace(orientation=reading)
        return [frame.to_box(region.area or own.to_area(region.box)) for region in regions]

    def choose(readings: Sequence[int]) -> list[tuple[int, Fits]]:
        tried = [(reading, _fit(boxes(reading), faces, listing)) for reading in readings]
        most = max((len(fits) for _, fits in tried), default=0)
        return [(reading, fits) for reading, fits in tried if len(fits) == most > 0]

    standard = shown.orientation
    likely, unlikely = _readings(listing, own, turn, asked)
    certain = listing.is_certain(own) and not asked
    best = choose(likely)
    if certain and best and best[0][0] == standard:
        return dict(enumerate(boxes(standard))), {}
    if best:
        sure = _agreed(best)
    else:
        best = [(reading, fits) for reading, fits in choose(unlikely) if len(fits) == len(regions)]
        # With no size stated, a list that misses every face may be from before a crop.
        if certain and not best and (listing.size or not faces):
            return dict(enumerate(boxes(standard))), {}
        sure = _agreed(best) if len(regions) >= _REGIONS_FOR_UNLIKELY_READING else {}
    return {i: faces[j] for i, j in sure.items()}, _agreed(best)


def _readings(listing: Listing, own: Frame, turn: int, asked: int) -> tuple[list[int], list[int]]:
    """The likely readings, with the standard one first, and the unlikely ones."""
    shown = own.turned(turn)
    standard = shown.orientation
    # A tool may have measured on the picture as it showed it, and not on the stored pixels.
    upright = [turned_orientation(1, turn - degrees) for degrees in (0, asked, turn)]
    usual = list(dict.fromkeys([standard, *upright]))
    possible = [o for o in range(1, 9) if listing.has_shape(shown._replace(orientation=o))]
    if not possible:  # cropped since
        return [], usual
    if not set(usual) & set(possible):  # its pixels were turned since
        usual += [turned_orientation(standard, degrees) for degrees in (90, 270)]
    return usual, [reading for reading in possible if reading not in usual]


def _fit(boxes: list[Box], faces: Sequence[Box], listing: Listing) -> Fits:
    fits = {i: j for i, j in pair_boxes(boxes, faces).items() if _centred(boxes[i], faces[j])}
    if listing.whole_people:
        for i, box in enumerate(boxes):
            inside = [
                j for j, f in enumerate(faces) if box.shared_area(f) > SAME_FACE_OVERLAP * f.area
            ]
            if i not in fits and len(inside) == 1 and inside[0] not in fits.values():
                fits[i] = inside[0]
    return fits


def _centred(region: Box, face: Box) -> bool:
    across = abs(region.x - face.x + (region.width - face.width) / 2)
    down = abs(region.y - face.y + (region.height - face.height) / 2)
    return max(across, down) <= _OFF_CENTRE * max(*region[2:], *face[2:])


def _agreed(readings: list[tuple[int, Fits]]) -> Fits:
    """The pairs on which all the readings that fit equally well agree."""
    pairs = [set(fits.items()) for _, fits in readings]
    return dict(set.intersection(*pairs)) if pairs else {}
