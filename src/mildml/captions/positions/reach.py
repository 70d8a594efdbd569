"""How far a marker reaches in its text: the one person that it means, or its list's start."""

from bisect import bisect_left
from collections.abc import Callable

from mildml.captions.lexicon import grammar
from mildml.captions.names.runs import Phrase
from mildml.captions.positions.items import ListReader
from mildml.captions.positions.markers import Marker
from mildml.captions.tokens import LIST_MARK, Token

_LINKING_VERBS = ("pictured", "shown", "seen", "is", "stands", "sits", "standing", "sitting")
_PLURAL_ABSENCE = ("are", "were", "fehlen", "manquent", "faltan", "ontbreken")
_LONGEST_APPOSITION = 16
_LONGEST_ITEM = 6


class Reach:
    """A person is an index into `people`, and any other number is an index into `tokens`."""

    def __init__(self, tokens: list[Token], people: list[Phrase], language: str) -> None:
        self.tokens, self.people, self.language = tokens, people, language
        self._starts = [token.start for token in tokens]
        self._firsts = [phrase.first for phrase in people]
        self._separators = {",", ";", *grammar.AND[language]}

    def index_of(self, marker: Marker) -> int:
        return bisect_left(self._starts, marker.start, lo=1)

    def words_before(self, person: int) -> set[str]:
        """Those between the person and the last one."""
        return {token.key for token in self._gap_before(person)}

    def person_of(self, marker: Marker) -> int | None:
        """Whom a marker for one person speaks of."""
        index = self.index_of(marker)
        if marker.heads:
            return self._person_after(index)
        return self._person_before(index, marker.set_off)

    def absent_with(self, person: int, marker: Marker) -> range:
        """Ann and Bo, in "Ann, Bo and Cy are missing"."""
        is_plural = marker.phrases["absent"].startswith(_PLURAL_ABSENCE)
        if not (is_plural and person and self.words_before(person) & grammar.AND[self.language]):
            return range(0)
        first = person - 1
        while first and self.words_before(first) == {","}:
            first -= 1
        # The names before the last two are absent as well only if they open the sentence.
        opens = self.tokens[self.people[first].opening].first
        return range(first if opens else person - 1, person)

    def list_start(self, index: int, reader: ListReader, is_placed: Callable[[int], bool]) -> int:
        """The list follows its marker, but for "A, from left, B and C" and "A and B (L-R) pose"."""
        person = bisect_left(self._firsts, index) - 1
        if person < 0 or is_placed(person) or not self._list_holds(person, index):
            return index + 1
        while person and not is_placed(person - 1) and self._continues_list(person):
            person -= 1
        start = opening = self.people[person].opening
        # Somebody unnamed may come first.
        while opening - start < _LONGEST_ITEM and not self.tokens[start].first and start > 1:
            start -= 1
        unnamed = self.tokens[start : opening - 1]
        clear = not person or self.people[person - 1].last < start
        return start if clear and unnamed and reader.holds_place(unnamed) else opening

    def _gap_before(self, person: int) -> list[Token]:
        return self.tokens[self.people[person - 1].last + 1 : self.people[person].opening]

    def _person_after(self, index: int) -> int | None:
        person = bisect_left(self._firsts, index)
        if person == len(self.people) or self._firsts[person] - index >= _LONGEST_APPOSITION:
            return None
        between = self.tokens[index + 1 : self.people[person].opening]
        breaks = any(self._breaks_apposition(t) and not t.word.function for t in between)
        unnamed = any(token.key in grammar.UNNAMED for token in between)
        return None if breaks or unnamed else person

    def _person_before(self, index: int, is_set_off: bool) -> int | None:
        person = bisect_left(self._firsts, index) - 1
        if person < 0:
            return None
        last = self.people[person].last
        linked = last == index - 2 and self.tokens[index - 1].key in _LINKING_VERBS
        # In "Ann, Mount Hood in the background" the marker is the mountain's.
        close = is_set_off or last == index - 1 or linked
        return person if close and self._is_apposition(last + 1, index) else None

    def _list_holds(self, person: int, index: int) -> bool:
        """Whether the last person before a list's marker belongs to that list."""
        if self.tokens[index + 1].key == ":":
            return False
        following = self.people[person + 1] if person + 1 < len(self.people) else None
        if following and following.opening == index + 1 and self.tokens[index - 1].key != ",":
            return False
        end = index - (not following and self.tokens[index - 1].key in ".\n")  # "A, B. (L-R)"
        return self._is_apposition(self.people[person].last + 1, end)

    def _continues_list(self, person: int) -> bool:
        """Whether the person is in one list with the last one."""
        gap = self._gap_before(person)
        if gap and gap[0].key == "\n" and not any(t.is_word or t.key == LIST_MARK for t in gap):
            return True
        kept = [token for token in gap if token.key not in self._separators]
        return len(kept) < len(gap) and not any(map(self._breaks_apposition, kept))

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
