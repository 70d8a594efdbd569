"""Where a caption says that a person is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Position:
    """A stated place in the photo, as the viewer sees it. The default states nothing.

    `from_left` and `from_right` count people from 0, within the row if there is one; a full
    left-to-right list sets both. `row` counts down the photo: 0 is the back row, 1 the next,
    -1 the front row and -2 the one behind it.
    """

    from_left: int | None = None
    from_right: int | None = None
    centre: bool = False
    row: int | None = None
    pictured: bool = True
