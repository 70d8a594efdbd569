"""What the sources of one photo say, once they are merged."""

from dataclasses import dataclass

from mildml.archive.dates import Dated, Period
from mildml.archive.metadata.regions import Frame, Region


@dataclass(frozen=True)
class Metadata(Dated):
    """`people` are in no order and spelled as found; `keywords` are the rest, people or not.

    `frame` is the photo's own, and is given when there are regions. `asked_turn` is the turn that a
    sidecar asks for beyond it, in degrees clockwise.
    """

    caption: str = ""
    people: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    period: Period | None = None
    regions: tuple[Region, ...] = ()
    problems: tuple[str, ...] = ()
    frame: Frame | None = None
    asked_turn: int = 0
