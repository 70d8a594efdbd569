"""A photo as it is shown, in a form that can be sent to a worker."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mildml.errors import UnreadableFile

if TYPE_CHECKING:
    from mildml.archive.images.pixels import Picture


class View(NamedTuple):
    """A file, how to turn it, and the size that it must then have for stored boxes to fit."""

    path: Path
    turn: int = 0
    size: tuple[int, int] | None = None

    def open(self) -> "Picture":
        from mildml.archive.images.pixels import open_photo

        picture = open_photo(self.path, self.turn)
        if self.size not in (None, (picture.width, picture.height)):
            raise UnreadableFile("it was edited after `mildml name` last read it")
        return picture

    def check(self) -> None:
        self.open()
