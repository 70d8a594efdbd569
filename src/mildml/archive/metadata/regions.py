"""Face regions, and the way between upright pixels and the shares of the stored image in XMP."""

from typing import NamedTuple

from mildml.archive.images.orientation import turned_orientation
from mildml.geometry import Box, pair_boxes

# A RAW file's preview has slightly different proportions from the developed picture.
SAME_SHAPE_TOLERANCE = 0.03
# What a tool that keeps two decimals may do to an area.
ROUNDING = 0.008
SAME_DRAWING_OVERLAP = 0.9


class Listing(NamedTuple):
    """What a list of regions says of its frame: the size that it was drawn on, if it states one."""

    size: tuple[float, float] | None = None
    whole_people: bool = False  # a region may hold a whole figure
    doubtful: bool = False  # tools disagree on which way up the photo is

    def has_shape(self, frame: "Frame") -> bool:
        """Whether the size has the proportions of the frame's stored pixels."""
        (width, height), (across, down) = self.size or frame.stored_size, frame.stored_size
        return abs(width * down / (height * across) - 1) <= SAME_SHAPE_TOLERANCE

    def is_certain(self, frame: "Frame") -> bool:
        """Whether nothing suggests that it was drawn on other pixels than the stored ones."""
        return self.size in (None, frame.stored_size) and not (self.whole_people or self.doubtful)


class Region(NamedTuple):
    """`name` is empty if the face has none. `box` is in upright pixels.

    `area` is the box as a file holds it, in shares of the stored image. It stays the same when the
    photo is resized or turned by its orientation tag. Until it is placed among the faces, the box
    of a region that was read only takes its list at its word.
    """

    name: str
    box: Box
    area: Box | None = None
    listing: Listing = Listing()


class Frame(NamedTuple):
    """A photo's upright size, and the EXIF orientation of its stored pixels."""

    width: int
    height: int
    orientation: int = 1

    @property
    def stored_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.orientation > 4 else (self.width, self.height)

    def to_box(self, area: Box) -> Box:
        area = self._mirror(area)
        return (_transpose(area) if self.orientation > 4 else area).scaled(self.width, self.height)

    def to_area(self, box: Box) -> Box:
        box = box.scaled(1 / self.width, 1 / self.height)
        return self._mirror(_transpose(box) if self.orientation > 4 else box)

    def turned(self, degrees: int) -> "Frame":
        """The frame of the same stored pixels, shown turned further clockwise."""
        width, height = (self.height, self.width) if degrees % 180 else (self.width, self.height)
        return Frame(width, height, turned_orientation(self.orientation, degrees))

    def _mirror(self, area: Box) -> Box:
        x, y, width, height = area
        if self.orientation in (2, 3, 7, 8):
            x = 1 - x - width
        if self.orientation in (3, 4, 6, 7):
            y = 1 - y - height
        return Box(x, y, width, height)


def same_face(first: Region, second: Region) -> bool:
    return same_drawing(first, second) or any(
        pair_boxes([a], [b])
        for a, b in ((first.box, second.box), (first.area, second.area))
        if a and b
    )


def same_drawing(first: Region, second: Region) -> bool:
    """Whether the two are one rectangle, but for rounding, and not two drawn around one face."""
    boxes = [(first.box, second.box)]
    if first.area and second.area:
        if all(abs(a - b) <= ROUNDING for a, b in zip(first.area, second.area, strict=True)):
            return True
        boxes.append((first.area, second.area))
    return any(a.shared_area(b) >= SAME_DRAWING_OVERLAP * max(a.area, b.area) for a, b in boxes)


def clip_area(area: Box) -> Box | None:
    """The part within the image, if there is any. Comparisons with NaN fail, so it has none."""
    x, y, width, height = area
    if not (x < 1 and y < 1 and 0 < width < 2 and 0 < height < 2):
        return None
    left, top = max(x, 0.0), max(y, 0.0)
    clipped = Box(left, top, min(x + width, 1) - left, min(y + height, 1) - top)
    return clipped if min(clipped.width, clipped.height) > 1e-5 else None


def _transpose(box: Box) -> Box:
    return Box(box.y, box.x, box.height, box.width)
