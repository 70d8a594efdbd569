"""A name in one photo."""

from dataclasses import dataclass
from typing import Literal

from mildml.position import Position

Source = Literal["caption", "people column", "people tag", "keyword", "file name", "folder name"]


@dataclass(frozen=True, slots=True)
class Mention:
    """Someone whom a photo's caption, or another `source`, names.

    `certainty`, from 0 to 1, is how sure it is that the words mean a person whom the photo could
    show. `spans` are the places in the caption's plain text that name them, as (start, end).
    An empty `name` only holds a place: it can take a face, which then has no name.
    """

    name: str
    position: Position | None = None
    certainty: float = 1.0
    spans: tuple[tuple[int, int], ...] = ()
    source: Source = "caption"
