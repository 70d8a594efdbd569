"""Which row of the photo each heading means."""

from typing import NamedTuple

from mildml.captions.positions.markers import Marker
from mildml.captions.positions.vocabulary import BACK, FRONT, MIDDLE, SEATED, STANDING


class Row(NamedTuple):
    number: int  # as in `Position.row`
    assumed: bool = False


def lone_row(marker: Marker, from_top: bool | None) -> Row:
    """The row that a marker means when no other row is listed beside it."""
    number = marker.row_number
    if marker.depth is not None and marker.depth != MIDDLE:
        return Row(0 if marker.depth < MIDDLE else -1)
    if number:
        return Row(number - 1 if from_top else -number, assumed=from_top is None)
    return Row(1, assumed=marker.depth is None)


def number_rows(headings: list[Marker], from_top: bool | None) -> list[Row]:
    """The rows of the lists, which a caption gives in order from one end of the photo."""
    if len(headings) < 2:
        return [lone_row(heading, from_top) for heading in headings]
    numbers = [heading.row_number for heading in headings]
    if all(numbers) and len(set(numbers)) == len(numbers):
        by_number = sorted(headings, key=lambda heading: heading.row_number)
        down = _runs_down(by_number, from_top)
        return [Row(number - 1 if down else -number, assumed=down is None) for number in numbers]

    depths = [heading.depth for heading in headings]
    known = [depth for depth in depths if depth is not None]
    down = _runs_down(headings, from_top)
    order = list(range(len(headings)))
    if len(known) == len(depths) and known not in (sorted(known), sorted(known, reverse=True)):
        order.sort(key=known.__getitem__)
        down = True
    rows = {index: Row(n if down else -1 - n, down is None) for n, index in enumerate(order)}
    # The last row is counted from its own end, in case the caption passes over one.
    far_end = (SEATED, FRONT) if down else (BACK, STANDING)
    if down is not None and depths[order[-1]] in far_end:
        rows[order[-1]] = Row(-1 if down else 0)
    return [rows[index] for index in range(len(headings))]


def _runs_down(headings: list[Marker], from_top: bool | None) -> bool | None:
    """Whether the headings go from the back to the front. None if nothing says."""
    known = [(n, heading.depth) for n, heading in enumerate(headings) if heading.depth is not None]
    if known and known[0][1] != known[-1][1]:
        return known[0][1] < known[-1][1]
    if from_top is not None:
        return from_top
    if not known or known[0][1] == MIDDLE:
        return None
    places, upper = [n for n, _ in known], known[0][1] < MIDDLE
    first, last = places[0] == 0, places[-1] == len(headings) - 1
    # Others can sit lower than "Seated:", on the ground, as well as stand behind it.
    if first == last or (first and known[0][1] == SEATED and not headings[-1].row_number):
        return None
    return upper == first
