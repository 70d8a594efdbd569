"""Which mention each marker speaks of."""

import re
from bisect import bisect_left
from dataclasses import replace

from mildml.captions.lexicon import grammar
from mildml.captions.names.runs import Phrase
from mildml.captions.positions.markers import Marker
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token
from mildml.position import Position

_UNNAMED = re.compile(
    rf"(?:\w+ ){{0,2}}(?:{'|'.join(sorted(grammar.UNNAMED))}|not identified|n\. n\.|nn"
    r"|non identifiee?s?|sin identificar|no identificad[oa]s?)(?: \w+){0,2}"
    r"|(?:\? ?)+(?:\w+)?|me|myself|ich|moi|yo"
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "zwei": 2, "drei": 3, "deux": 2, "trois": 3, "dos": 2}
_SEVERAL = re.compile(r"others?$|\b(?:men|women|people|children|guests|andere|autres|otros)\b")
_PLURAL = re.compile(r"(?:unidentified|unknown) \w+[^s]s$|(?:inconnu|identifi|desconocid)\w*s$")
_FILLER = frozenset("()[]<>:." + LIST_MARK + POSITION_MARK)
_LINKING_VERBS = ("pictured", "shown", "seen", "is", "stands", "sits", "standing", "sitting")
_LONGEST_APPOSITION = 16
_LONGEST_ITEM = 6


def place_people(
    tokens: list[Token], people: list[Phrase], markers: list[Marker], language: str
) -> list[Position | None]:
    """The stated position of each mention. `people` is in the order of the text."""
    if not markers:
        return [None] * len(people)
    reader = _Reader(tokens, people, language)
    starts = [token.start for token in tokens]
    direction = 0
    for marker, row in zip(markers, _number_rows(markers), strict=True):
        index = bisect_left(starts, marker.start, lo=1)
        stated = Position(row=row, pictured="absent" not in marker.phrases)
        if marker.heads and not marker.side and "centre" not in marker.phrases:
            # "Front row, left to right: ... Back row: ..." reads both rows the same way.
            direction = marker.direction or (direction if row is not None else 0)
            if "circular" in marker.phrases:
                direction = 0
            elif direction or stated != Position():
                reader.place_list(index, stated, direction)
            continue
        if marker.side:
            from_left, count = marker.side
            stated = (
                replace(stated, from_left=count) if from_left else replace(stated, from_right=count)
            )
        elif "centre" in marker.phrases and "side" not in marker.phrases:
            stated = replace(stated, centre=True)
        # In "Ann, Mount Hood in the background" the marker is the mountain's.
        if marker.heads or marker.set_off or reader.follows_name(index):
            reader.place_one(index, stated, marker.heads)
    return [None if position == Position() else position for position in reader.positions]


def _number_rows(markers: list[Marker]) -> list[int | None]:
    """Captions go through their rows in order, from the front or from the back."""
    rows: list[int | None] = []
    previous: int | None = None
    previous_name = None
    for marker in markers:
        name = marker.row
        if name is None:
            rows.append(None)
            continue
        onwards = None if previous is None else previous + (1 if previous >= 0 else -1)
        if name in ("back", "front"):
            repeated = marker.heads and name == previous_name
            row = onwards if repeated else 0 if name == "back" else -1
        elif marker.heads and onwards is not None:
            row = onwards
        else:
            row = -name if isinstance(name, int) else 1
        if marker.heads:
            previous, previous_name = row, name
        rows.append(row)
    return rows


class _Reader:
    def __init__(self, tokens: list[Token], people: list[Phrase], language: str) -> None:
        self.tokens, self.people, self.language = tokens, people, language
        self.firsts = [phrase.first for phrase in people]
        self.positions = [Position()] * len(people)
        self.separators = {",", ";", "\n", *grammar.AND[language]}

    def place_one(self, index: int, stated: Position, ahead: bool) -> None:
        following = bisect_left(self.firsts, index)
        if not ahead:
            if following and self._is_apposition(self.people[following - 1].last + 1, index):
                self._state(following - 1, stated)
        elif following < len(self.people) and self.firsts[following] - index < _LONGEST_APPOSITION:
            between = self.tokens[index + 1 : self.people[following].opening]
            if not any(self._breaks_apposition(t) and not t.word.function for t in between):
                self._state(following, stated)

    def follows_name(self, index: int) -> bool:
        person = bisect_left(self.firsts, index) - 1
        last = self.people[person].last if person >= 0 else None
        return last == index - 1 or (
            last == index - 2 and self.tokens[index - 1].key in _LINKING_VERBS
        )

    def place_list(self, index: int, stated: Position, direction: int) -> None:
        slots, complete = self._read_list(self._list_start(index), index)
        for count, person in enumerate(slots):
            if person is None:
                continue
            rest = len(slots) - 1 - count if complete and len(slots) > 1 else None
            left, right = {1: (count, rest), -1: (rest, count), 0: (None, None)}[direction]
            self._state(person, replace(stated, from_left=left, from_right=right))

    def _state(self, person: int, stated: Position) -> None:
        known = self.positions[person]
        self.positions[person] = Position(
            known.from_left if stated.from_left is None else stated.from_left,
            known.from_right if stated.from_right is None else stated.from_right,
            known.centre or stated.centre,
            known.row if stated.row is None else stated.row,
            known.pictured and stated.pictured,
        )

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
        after = self.tokens[index + 1]
        if person < 0 or not self._is_apposition(self.people[person].last + 1, index):
            return index + 1
        if after.key == ":" or self.positions[person] != Position():
            return index + 1
        following = self.people[person + 1] if person + 1 < len(self.people) else None
        if following and following.opening == index + 1 and self.tokens[index - 1].key != ",":
            return index + 1
        while person and self.positions[person - 1] == Position():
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
        return start if clear and _count_unnamed(unnamed) != 0 else opening

    def _continues_list(self, gap: list[Token]) -> bool:
        kept = [token for token in gap if token.key not in self.separators or token.key == "\n"]
        return len(kept) < len(gap) and not any(map(self._breaks_apposition, kept))

    def _read_list(self, start: int, marker: int) -> tuple[list[int | None], bool]:
        """Who fills each place (None for somebody unnamed), and whether that is everybody."""
        tokens = self.tokens
        slots: list[int | None] = []
        person = bisect_left(self.firsts, start)
        item: list[Token] = []
        named = closing = awaited = narrating = semicolons = False
        index = start
        while index < len(tokens):
            token = tokens[index]
            if person < len(self.people) and index == self.people[person].first:
                if narrating and len(slots) > 1:
                    return slots, True
                if self._fills_place(person, item):
                    slots.append(person)
                    named, awaited = True, False
                index, person = self.people[person].last + 1, person + 1
                continue
            ends = index != marker and self._ends_list(index, bool(slots))
            ends = ends or (token.key == ";" and closing and not semicolons)
            if ends or token.key in self.separators or self._is_numbering(index):
                unnamed = 0 if named or narrating else _count_unnamed(item)
                # Whoever follows the closing "and" is in the photo, named or not.
                if unnamed is None or (ends and awaited and not unnamed):
                    return slots, False
                slots += [None] * unnamed
                if ends:
                    break
                awaited = not narrating and token.key in grammar.AND[self.language]
                closing = closing or (bool(slots) and awaited)
                semicolons = semicolons or token.key == ";"
                narrating = narrating and token.key != ";"
                item, named = [], False
            elif token.key not in _FILLER:
                item.append(token)
                # The list is over once its last member does something.
                if slots and self._starts_predicate(index, named and len(item) == 1, closing):
                    if not named and (count := _count_unnamed(item[:-1])) != 0:
                        if count is None:
                            return slots, False
                        slots += [None] * count
                        awaited = False
                    narrating = True
            index += 1
        return slots, True

    def _fills_place(self, person: int, item: list[Token]) -> bool:
        """Owners, absentees and the parent in "daughter of Tom Roe" stand nowhere."""
        phrase = self.people[person]
        bare = phrase.opening == phrase.first
        related = (
            bare and len(item) > 1 and item[-1].key in ("of", "de", "von") and item[-2].word.role
        )
        return not (related or self.tokens[phrase.last].owner) and self.positions[person].pictured

    def _ends_list(self, index: int, begun: bool) -> bool:
        token = self.tokens[index]
        if token.key == LIST_MARK or index == len(self.tokens) - 1:
            return True
        # One line break may part two names; a longer one is a credit, blanked.
        stop = token.key in (".", "!") or (token.key == "\n" and token.end - token.start > 1)
        return begun and stop and not self._is_numbering(index - 1)

    def _is_numbering(self, index: int) -> bool:
        """The "2" of "1. Ann Lee 2. Tom Roe", but not an age."""
        before, token, after = self.tokens[index - 1 : index + 2]
        count = (
            token.key.isdigit() and len(token.key) < 3 and before.key not in ("(", "aged", "age")
        )
        return count and after.key in (".", ")") and index < len(self.tokens) - 3

    def _starts_predicate(self, index: int, follows_name: bool, closing: bool) -> bool:
        token = self.tokens[index]
        if token.capital or not token.is_word or token.key in ("of", "de", "von", "from", "aus"):
            return False
        if token.key in grammar.COMPANY[self.language]:
            return closing
        if follows_name:
            return token.key not in grammar.BIRTH_NAME and self.tokens[index - 1].key != "("
        return closing and token.key in grammar.LOCATIVES[self.language] | {"as", "while"}


def _count_unnamed(item: list[Token]) -> int | None:
    """How many people a list item without a name stands for; None if it does not say."""
    if not 0 < len(item) <= _LONGEST_ITEM:
        return 0
    words = " ".join(token.key for token in item)
    count = _COUNTS.get(item[0].key)
    if _UNNAMED.fullmatch(words):
        return count or (None if _SEVERAL.search(words) or _PLURAL.search(words) else 1)
    if _SEVERAL.search(words) and len(item) < 3:
        return count
    if item[0].capital and words in grammar.RELATIVES:
        return 1
    # "Mr. and Mrs. Tom Roe" leaves open which of the two the name belongs to.
    if words in ("mr", "mrs", "dr", "rev", "herr", "frau", "m.", "sr"):
        return None
    if not all(t.text[0].isupper() and not (t.word.title or t.word.thing) for t in item):
        return 0
    # A name that was not recognised would shift everybody after it.
    readings = [token.word for token in item]
    if any(word.region or word.town for word in readings):
        return None if all(word.name for word in readings) else 0
    if len(item) < 3 and all(word.name and not word.plain for word in readings):
        return 1
    return None if len(item) > 1 or readings[0].unknown else 0
