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
    hidden: bool = False  # holds the place, but the face may not show
    order_assumed: bool = False  # the list states no direction
    row_assumed: bool = False  # a bare "Row 1" may count from the other end
    couple: bool = False  # "Mr. and Mrs." may stand either way round
    # Places in the same list that may be nobody, such as "a teacher" after a name. They are
    # counted like `from_left`, or like `from_right` where that alone is given.
    doubtful_places: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "doubtful_places", tuple(self.doubtful_places))
