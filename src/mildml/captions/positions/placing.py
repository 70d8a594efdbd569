"""Which mention each marker speaks of."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

from mildml.captions.lexicon import grammar
from mildml.captions.names.runs import Phrase
from mildml.captions.positions.items import Item, ListReader
from mildml.captions.positions.markers import Marker
from mildml.captions.positions.pieces import numbered_list_start
from mildml.captions.positions.rows import Row, lone_row, number_rows
from mildml.captions.tokens import LIST_MARK, Token
from mildml.position import Position

_LINKING_VERBS = ("pictured", "shown", "seen", "is", "stands", "sits", "standing", "sitting")
_PLURAL_ABSENCE = ("are", "were", "fehlen", "manquent", "faltan", "ontbreken")
_LONGEST_APPOSITION = 16
_LONGEST_ITEM = 6
# So many names are seldom in alphabetical order by chance.
_SORTED_ON_PURPOSE = 6


@dataclass(slots=True)
class _List:
    heading: Marker
    items: list[Item]
    direction: int  # as `Marker.direction`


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
    in_rows = any(listed.heading.names_row for listed in lists)
    # A list that opens the caption and has no row of its own is the row that the others are not.
    rowed = [
        listed
        for listed in lists
        if listed.heading.names_row or (in_rows and listed is lists[0] and len(listed.items) > 1)
    ]
    rows = dict(zip(map(id, rowed), number_rows([r.heading for r in rowed], from_top), strict=True))
    # A direction holds for the rows after it, and one that stands alone holds for all.
    usual = next((m.direction for m in headings if m.direction and not m.names_row), 0)
    for listed in lists:
        usual = listed.direction or usual
        row = rows.get(id(listed))
        for items, own_row in [(listed.items, row)] if row else placer.split_rows(listed.items):
            placer.place_list(items, own_row, usual)
    return [None if position == Position() else position for position in placer.positions]


def _heads_list(marker: Marker) -> bool:
    return marker.heads and not marker.side and "centre" not in marker.phrases


class _Placer:
    def __init__(self, tokens: list[Token], people: list[Phrase], language: str) -> None:
        self.tokens, self.people, self.language = tokens, people, language
        self.starts = [token.start for token in tokens]
        self.reader = ListReader(tokens, people, language)
        self.firsts = [phrase.first for phrase in people]
        self.positions = [Position()] * len(people)
        self.separators = {",", ";", "\n", *grammar.AND[language]}

    def place_one(self, marker: Marker, from_top: bool | None) -> None:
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
        person = self._person_of(marker)
        if person is None:
            return
        self._state(person, **stated)
        if "absent" in marker.phrases:
            self._mark_absent(person)
            both = marker.phrases["absent"].startswith(_PLURAL_ABSENCE)
            if both and person and self._gap(person) & grammar.AND[self.language]:
                first = person - 1
                while first and self._gap(first) == {","}:
                    first -= 1
                # The names before those two are absent as well only if they open the sentence.
                opens = self.tokens[self.people[first].opening].first
                for other in range(first if opens else person - 1, person):
                    self._mark_absent(other)

    def read_lists(self, headings: list[Marker]) -> list[_List]:
        lists: list[_List] = []
        in_rows = any(heading.names_row for heading in headings)
        for heading in headings:
            index = self._index(heading)
            if not (heading.direction or heading.names_row or "absent" in heading.phrases):
                continue
            start = index + 1 if in_rows else self._list_start(index)
            trails = in_rows and not heading.names_row and self.tokens[start].key == "."
            items = [] if trails else self.reader.read(start, index)
            if heading.partial and items:
                items = [Item(several=True), *items, Item(several=True)]
            named = [item.person for item in items if item.person is not None]
            if "absent" in heading.phrases:
                for person in named:
                    self._mark_absent(person)
            elif "circular" in heading.phrases:
                continue
            elif named or (items and heading.names_row):
                lists.append(_List(heading, items, heading.direction))
            elif lists and not lists[-1].direction:  # It is given after its list.
                lists[-1].direction = heading.direction
        return lists

    def split_rows(self, items: list[Item]) -> list[tuple[list[Item], Row | None]]:
        """A list such as "A, B (back row); C, D (front row)", cut after each row's name."""
        parts: list[tuple[list[Item], Row | None]] = []
        start = 0
        for end, item in enumerate(items, 1):
            if item.person is None or (row := self.positions[item.person].row) is None:
                continue
            if end == len(items) or ";" in self._gap(min(item.person + 1, len(self.people) - 1)):
                parts.append((items[start:end], Row(row, self.positions[item.person].row_assumed)))
                start = end
        if start == len(items) and len({row for _, row in parts}) == len(parts) > 1:
            return parts
        # The list runs across the whole photo, so its places are not counted within a row.
        for person in (item.person for item in items if item.person is not None):
            self.positions[person] = replace(self.positions[person], row=None, row_assumed=False)
        return [(items, None)]

    def place_list(self, items: list[Item], row: Row | None, direction: int) -> None:
        in_row = {"row": row.number, "row_assumed": row.assumed} if row else {}
        ordered = bool(direction) or not (len(items) == 1 or self._is_sorted(items))
        items = items[::-1] if direction < 0 else items
        gaps = [n for n, item in enumerate(items) if item.several]
        doubtful = [n for n, item in enumerate(items) if item.doubtful]
        last = len(items) - 1
        for n, item in enumerate(items):
            if item.person is None:
                continue
            self._state(item.person, **in_row)
            left = n if not gaps or n < gaps[0] else None
            right = last - n if not gaps or n > gaps[-1] else None
            if not last:
                left, right = (None, 0) if direction < 0 else (0, None)
            if ordered and (left, right) != (None, None):
                self._state(
                    item.person,
                    from_left=left,
                    from_right=right,
                    order_assumed=not direction,
                    couple=item.couple,
                    doubtful_places=doubtful if left is not None else [last - d for d in doubtful],
                )

    def _state(self, person: int, **stated: Any) -> None:
        given = {field: value for field, value in stated.items() if value is not None}
        self.positions[person] = replace(self.positions[person], **given)

    def _mark_absent(self, person: int) -> None:
        self._state(person, pictured=False)
        self.reader.absent.add(person)

    def _is_sorted(self, items: list[Item]) -> bool:
        named = [self.people[item.person].core for item in items if item.person is not None]
        orders = [[core[part].key for core in named] for part in (0, -1)]
        return any(len(set(keys)) >= _SORTED_ON_PURPOSE and keys == sorted(keys) for keys in orders)

    def _index(self, marker: Marker) -> int:
        return bisect_left(self.starts, marker.start, lo=1)

    def _gap(self, person: int) -> set[str]:
        between = self.tokens[self.people[person - 1].last + 1 : self.people[person].opening]
        return {token.key for token in between}

    def _person_of(self, marker: Marker) -> int | None:
        """Whom a marker for one person speaks of."""
        index = self._index(marker)
        following = bisect_left(self.firsts, index)
        if marker.heads:
            if (
                following == len(self.people)
                or self.firsts[following] - index >= _LONGEST_APPOSITION
            ):
                return None
            between = self.tokens[index + 1 : self.people[following].opening]
            breaks = any(self._breaks_apposition(t) and not t.word.function for t in between)
            unnamed = any(token.key in grammar.UNNAMED for token in between)
            return None if breaks or unnamed else following
        if not following:
            return None
        last = self.people[following - 1].last
        linked = last == index - 2 and self.tokens[index - 1].key in _LINKING_VERBS
        # In "Ann, Mount Hood in the background" the marker is the mountain's.
        close = marker.set_off or last == index - 1 or linked
        return following - 1 if close and self._is_apposition(last + 1, index) else None

    def _is_apposition(self, start: int, end: int) -> bool:
        """Whether the tokens only describe the name before them: ", D-Ohio,", "of Spain"."""
        if end - start > _LONGEST_APPOSITION:
            return False
        return not any(map(self._breaks_apposition, self.tokens[start:end]))

    def _breaks_apposition(self, token: Token) -> bool:
        if token.key in (".", ";", "\n", LIST_MARK) or token.key in grammar.COMPANY[self.language]:
            return True
        if token.key in ("and", "und", "et", "y", "his", "her", "as", "to"):
            return True
        verb = token.word.inflected and not (token.word.role or token.capital)
        return verb and token.key not in _LINKING_VERBS

    def _list_start(self, index: int) -> int:
        """The list follows its marker, but for "A, from left, B and C" and "A and B (L-R) pose"."""
        person = bisect_left(self.firsts, index) - 1
        if person < 0 or self.tokens[index + 1].key == ":" or self._is_placed(person):
            return index + 1
        following = self.people[person + 1] if person + 1 < len(self.people) else None
        end = index - (not following and self.tokens[index - 1].key in ".\n")  # "A, B. (L-R)"
        if not self._is_apposition(self.people[person].last + 1, end):
            return index + 1
        if following and following.opening == index + 1 and self.tokens[index - 1].key != ",":
            return index + 1
        while person and not self._is_placed(person - 1):
            gap = self.tokens[self.people[person - 1].last + 1 : self.people[person].opening]
            if not self._continues_list(gap):
                break
            person -= 1
        start = opening = self.people[person].opening
        # Somebody unnamed may come first.
        while opening - start < _LONGEST_ITEM and not self.tokens[start].first and start > 1:
            start -= 1
        unnamed = self.tokens[start : opening - 1]
        clear = not person or self.people[person - 1].last < start
        return start if clear and unnamed and self.reader.holds_place(unnamed) else opening

    def _is_placed(self, person: int) -> bool:
        return replace(self.positions[person], hidden=False) != Position()

    def _continues_list(self, gap: list[Token]) -> bool:
        if (
            not any(token.is_word or token.key == LIST_MARK for token in gap)
            and gap
            and gap[0].key == "\n"
        ):
            return True
        kept = [token for token in gap if token.key not in self.separators or token.key == "\n"]
        return len(kept) < len(gap) and not any(map(self._breaks_apposition, kept))
