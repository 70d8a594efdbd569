"""The position that each marker gives to the mentions that it speaks of."""

from dataclasses import dataclass, replace
from typing import Any

from mildml.captions.names.runs import Phrase
from mildml.captions.positions.items import Item, ListReader
from mildml.captions.positions.markers import Marker
from mildml.captions.positions.pieces import numbered_list_start
from mildml.captions.positions.reach import Reach
from mildml.captions.positions.rows import Row, lone_row, number_rows
from mildml.captions.tokens import Token
from mildml.position import Position

# So many names are seldom in alphabetical order by chance.
_SORTED_ON_PURPOSE = 6


@dataclass(slots=True)
class _List:
    heading: Marker
    items: list[Item]
    direction: int  # as `Marker.direction`
    row: Row | None = None


def place_people(
    tokens: list[Token], people: list[Phrase], markers: list[Marker], language: str
) -> list[Position | None]:
    """The stated position of each mention. `people` is in the order of the text."""
    numbered = numbered_list_start(tokens) if len(people) > 1 else None
    if not markers and numbered is None:
        return [None] * len(people)
    placer = _Placer(tokens, people, language)
    from_top = next((m.counts_from_top for m in markers if m.counts_from_top is not None), None)
    headings = [marker for marker in markers if _heads_list(marker)]
    for marker in markers:
        if not _heads_list(marker):
            placer.place_one(marker, from_top)
    lists = placer.read_lists(headings)
    if numbered is not None and not headings:
        lists = [_List(Marker(0, 0), placer.reader.read(numbered), 0)]
    _give_rows(lists, from_top)
    _carry_directions(lists, headings)
    for listed in lists:
        for part in [listed] if listed.row else placer.split_rows(listed):
            placer.place_list(part)
    return [None if position == Position() else position for position in placer.positions]


def _heads_list(marker: Marker) -> bool:
    return marker.heads and not marker.side and "centre" not in marker.phrases


def _give_rows(lists: list[_List], from_top: bool | None) -> None:
    rowed = [listed for listed in lists if listed.heading.names_row]
    # A list that opens the caption and has no row of its own is the row that the others are not.
    if rowed and not lists[0].heading.names_row and len(lists[0].items) > 1:
        rowed.insert(0, lists[0])
    rows = number_rows([listed.heading for listed in rowed], from_top)
    for listed, row in zip(rowed, rows, strict=True):
        listed.row = row


def _carry_directions(lists: list[_List], headings: list[Marker]) -> None:
    """A direction holds for the rows after it, and one that stands alone holds for all."""
    usual = next((m.direction for m in headings if m.direction and not m.names_row), 0)
    for listed in lists:
        usual = listed.direction = listed.direction or usual


def _stated_by(marker: Marker, from_top: bool | None) -> dict[str, Any]:
    """The fields of one person's position."""
    stated: dict[str, Any] = {}
    if marker.names_row:
        stated["row"], stated["row_assumed"] = lone_row(marker, from_top)
    if marker.side:
        from_left, count = marker.side
        stated["from_left" if from_left else "from_right"] = count
    elif "centre" in marker.phrases and "side" not in marker.phrases:
        stated["centre"] = True
    if "hidden" in marker.phrases:
        stated["hidden"] = True
    return stated


def _count_places(items: list[Item], direction: int) -> list[tuple[int | None, int | None]]:
    """Each item's place from the left and from the right. No count passes "and others"."""
    if len(items) == 1:
        return [(None, 0) if direction < 0 else (0, None)]
    gaps = [n for n, item in enumerate(items) if item.several]
    first_gap, last_gap = min(gaps, default=len(items)), max(gaps, default=-1)
    return [
        (n if n < first_gap else None, len(items) - 1 - n if n > last_gap else None)
        for n in range(len(items))
    ]


def _people_in(items: list[Item]) -> list[int]:
    return [item.person for item in items if item.person is not None]


class _Placer:
    def __init__(self, tokens: list[Token], people: list[Phrase], language: str) -> None:
        self.tokens, self.people = tokens, people
        self.reach = Reach(tokens, people, language)
        self.reader = ListReader(tokens, people, language)
        self.positions = [Position()] * len(people)

    def place_one(self, marker: Marker, from_top: bool | None) -> None:
        person = self.reach.person_of(marker)
        if person is None:
            return
        self._state(person, **_stated_by(marker, from_top))
        if "absent" in marker.phrases:
            self._mark_absent([person, *self.reach.absent_with(person, marker)])

    def read_lists(self, headings: list[Marker]) -> list[_List]:
        lists: list[_List] = []
        in_rows = any(heading.names_row for heading in headings)
        for heading in headings:
            if not (heading.direction or heading.names_row or "absent" in heading.phrases):
                continue
            items = self._read_items(heading, in_rows)
            if "absent" in heading.phrases:
                self._mark_absent(_people_in(items))
            elif "circular" in heading.phrases:
                continue
            elif _people_in(items) or (items and heading.names_row):
                lists.append(_List(heading, items, heading.direction))
            elif lists and not lists[-1].direction:  # It is given after its list.
                lists[-1].direction = heading.direction
        return lists

    def split_rows(self, listed: _List) -> list[_List]:
        """A list such as "A, B (back row); C, D (front row)", cut after each row's name."""
        parts, items, start = [], listed.items, 0
        for end, item in enumerate(items, 1):
            if item.person is None or (number := self.positions[item.person].row) is None:
                continue
            following = min(item.person + 1, len(self.people) - 1)
            if end == len(items) or ";" in self.reach.words_before(following):
                row = Row(number, self.positions[item.person].row_assumed)
                parts.append(replace(listed, items=items[start:end], row=row))
                start = end
        if start == len(items) and len({part.row for part in parts}) == len(parts) > 1:
            return parts
        # The list runs across the whole photo, so its places are not counted within a row.
        for person in _people_in(items):
            self.positions[person] = replace(self.positions[person], row=None, row_assumed=False)
        return [listed]

    def place_list(self, listed: _List) -> None:
        items, direction = listed.items, listed.direction
        if listed.row:
            for person in _people_in(items):
                self._state(person, row=listed.row.number, row_assumed=listed.row.assumed)
        if direction or not (len(items) == 1 or self._is_sorted(items)):
            self._place_in_order(items[::-1] if direction < 0 else items, direction)

    def _read_items(self, heading: Marker, in_rows: bool) -> list[Item]:
        index = self.reach.index_of(heading)
        start = index + 1 if in_rows else self.reach.list_start(index, self.reader, self._is_placed)
        trails = in_rows and not heading.names_row and self.tokens[start].key == "."
        items = [] if trails else self.reader.read(start, index)
        if heading.partial and items:
            return [Item(several=True), *items, Item(several=True)]
        return items

    def _place_in_order(self, items: list[Item], direction: int) -> None:
        """`items` run from the left."""
        doubtful = [n for n, item in enumerate(items) if item.doubtful]
        doubtful_from_right = [len(items) - 1 - n for n in doubtful]
        for item, (left, right) in zip(items, _count_places(items, direction), strict=True):
            if item.person is not None and (left, right) != (None, None):
                self._state(
                    item.person,
                    from_left=left,
                    from_right=right,
                    order_assumed=not direction,
                    couple=item.couple,
                    doubtful_places=doubtful_from_right if left is None else doubtful,
                )

    def _state(self, person: int, **stated: Any) -> None:
        given = {field: value for field, value in stated.items() if value is not None}
        self.positions[person] = replace(self.positions[person], **given)

    def _mark_absent(self, people: list[int]) -> None:
        for person in people:
            self._state(person, pictured=False)
        self.reader.absent.update(people)

    def _is_placed(self, person: int) -> bool:
        return replace(self.positions[person], hidden=False) != Position()

    def _is_sorted(self, items: list[Item]) -> bool:
        named = [self.people[person].core for person in _people_in(items)]
        orders = [[core[part].key for core in named] for part in (0, -1)]
        return any(len(set(keys)) >= _SORTED_ON_PURPOSE and keys == sorted(keys) for keys in orders)
