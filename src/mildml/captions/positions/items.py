"""The places that a list's pieces hold. An item that cannot be read still holds one."""

import re
from dataclasses import dataclass, replace

from mildml.captions.lexicon import grammar
from mildml.captions.names.grades import FAIR
from mildml.captions.names.runs import Phrase
from mildml.captions.positions.pieces import DASHES, OF, Piece, cut_list
from mildml.captions.tokens import Token

_PLACEHOLDER = re.compile(
    r"(?:\w+ ){0,2}(?:not (?:identified|known)|no name|non identifiee?s?|sin identificar"
    r"|no identificad[oa]s?|onbekende?)(?: \w+){0,2}"
    r"|(?:\? ?)+(?:\w+)?|\w+(?: \?)+|[-–—_*…. ]+|x+\.?|n\.? ?n\.?|n / [ak]"
    r"|me|myself|self|ich|moi|yo|ik"
)
_COUNTS = {
    word: count
    for count, words in enumerate(
        [
            "two zwei deux dos twee",
            "three drei trois tres drie",
            "four vier quatre cuatro",
            "five funf cinq cinco vijf",
            "six sechs seis zes",
        ],
        start=2,
    )
    for word in (*words.split(), str(count))
}
_SEVERAL = re.compile(
    r"others?$|^(?:etc|(?:et )?al\b|usw|u\. a\.)|\b(?:men|women|people|children|guests|rest"
    r"|remainder|several|andere|weitere|autres|otros)\b"
    r"|(?:unidentified|unknown) \w+[^s]s$|(?:inconnu|identifi|desconocid)\w*s$"
)
_SOMEBODY = re.compile(
    r"(?:wo|gentle)?man|boy|girl|child|baby|lady|someone|somebody|person|mann|frau|kind|junge"
    r"|madchen|homme|femme|enfant|hombre|mujer|nin[oa]|vrouw|jongen|meisje"
)
_SPOUSES = ("mr", "mrs", "dr", "rev", "herr", "frau", "m.", "mme", "sr", "sra")
_MOST_SKIPPED_NUMBERS = 20


@dataclass(frozen=True, slots=True)
class Item:
    """One place in a list or, if `several`, an unknown number of places."""

    person: int | None = None  # among the caption's mentions
    doubtful: bool = False  # it may be no person at all
    several: bool = False
    couple: bool = False


class ListReader:
    def __init__(self, tokens: list[Token], people: list[Phrase], language: str) -> None:
        self.tokens, self.people, self.language = tokens, people, language
        self.names = [(phrase.first, phrase.last) for phrase in people]
        self.absent: set[int] = set()
        self.company = grammar.COMPANY[language] | {"holding"}
        self.locatives = grammar.LOCATIVES[language] | self.company | {"as"}

    def read(self, start: int, marker: int = -1) -> list[Item]:
        """The items from a token on, to the end of the sentence or to any marker but the given."""
        pieces = _before_the_story(cut_list(self.tokens, self.names, start, marker, self.language))
        # Where the names are parted by something stronger, a comma only brings a remark.
        partings = [piece.separator for piece in pieces[1:] if self._has_full_name(piece)]
        remarks = sum(parting in ";\n" for parting in partings) > partings.count(",")
        items: list[Item] = []
        number = 0
        for last, piece in zip([Piece(""), *pieces], pieces, strict=False):
            if number and piece.number > number:
                items += [Item()] * min(piece.number - number - 1, _MOST_SKIPPED_NUMBERS)
            number = piece.number or number
            follows_name = piece.separator == "," and not piece.number
            if piece.people and follows_name and remarks and not self._has_full_name(piece):
                continue  # "Ann Lee, Madison; Tom Roe, Austin"
            if piece.people:
                new = self._named(piece, opens=not items, certain=not follows_name)
                if items and piece.separator == "and" and self._is_spouse(last):
                    new = [replace(item, couple=True) for item in (items.pop(), *new)]
                items += new
            elif not (follows_name and (remarks or last.narrates)):
                items += self._unnamed(piece, describes=follows_name and bool(last.people))
        return items

    def holds_place(self, tokens: list[Token]) -> bool:
        """Whether words without a name stand for somebody."""
        items = self._unnamed(Piece(",", before=tokens), describes=True)
        return any(not item.doubtful for item in items)

    def _has_full_name(self, piece: Piece) -> bool:
        phrases = [self.people[person] for person in piece.people]
        return any(len(phrase.core) > 1 or phrase.titled for phrase in phrases)

    def _named(self, piece: Piece, opens: bool, certain: bool) -> list[Item]:
        """The places of a piece with names. If it is not `certain`, it may describe the last."""
        people = [person for person in piece.people if self._stands_there(person)]
        if not people:  # "Ann's mother" stands there, though Ann does not.
            owned = any(self.tokens[self.people[person].last].owner for person in piece.people)
            if piece.before and piece.before[-1].key in OF:  # So may the "wife of Tom Roe".
                return [Item(doubtful=not (opens or certain))]
            return [Item()] if owned and piece.after else []
        if any(token.key in DASHES for token in piece.after):  # "Ann Lee - Junior Deacon"
            people = [max(people, key=lambda person: self.people[person].certainty)]
        first, *others = people
        items = [Item(first, doubtful=self.people[first].certainty < FAIR)]
        if "".join(token.key for token in piece.before[-2:]).endswith(("..", "…")):
            items.insert(0, Item(several=True))
        held = bool(piece.after) and piece.after[0].key == "holding"  # on either side
        if held and len(others) == 1:
            return [replace(item, couple=True) for item in (*items, Item(others[0], doubtful=True))]
        if not piece.after or (opens and piece.narrates):  # "(L-R) Ann Lee greets Tom Roe"
            return items + [Item(person) for person in others]
        if piece.after[0].key in self.company:  # "Ann Lee holding a baby"
            unnamed = [None] * any(map(_is_somebody, piece.after[1:4]))
            items += [Item(person, doubtful=True) for person in others or unnamed]
        return items

    def _stands_there(self, person: int) -> bool:
        """Owners, absentees and the parent in "daughter of Tom Roe" stand nowhere."""
        phrase = self.people[person]
        earlier, before = self.tokens[max(phrase.first - 2, 0)], self.tokens[phrase.first - 1]
        related = before.key in OF and earlier.word.role
        return not (related or self.tokens[phrase.last].owner or person in self.absent)

    def _is_spouse(self, piece: Piece) -> bool:
        """The "Mr." of "Mr. and Mrs. Tom Roe"."""
        if piece.people:
            first, last = self.names[piece.people[-1]]
            return first == last and self.tokens[first].key in _SPOUSES
        return len(piece.before) == 1 and piece.before[0].key in _SPOUSES

    def _unnamed(self, piece: Piece, describes: bool) -> list[Item]:
        """The places that a piece without a name holds. It `describes` the name before, perhaps."""
        tokens = piece.before or piece.bracketed
        if not tokens or self._is_spouse(piece):
            return [Item()]
        if tokens[0].key == ",":
            return [Item(doubtful=True)]
        if tokens[0].key in self.locatives | OF | grammar.BIRTH_NAME:
            return []
        cut = next((n for n, token in enumerate(tokens) if token.key in self.locatives), None)
        head, first = tokens[:cut], tokens[0]
        keys = [token.key for token in head]
        count = _COUNTS.get(first.key, 0) if len(head) > 1 else 0
        if _SEVERAL.search(" ".join(keys[:3])):
            return [Item()] * count or [Item(several=True)]
        unnamed = _PLACEHOLDER.fullmatch(" ".join(keys)) or grammar.UNNAMED.intersection(keys[:3])
        if unnamed and not count:  # "next three unknown", "unknown x 2", "unknown (3)"
            count = next((_COUNTS[key] for key in keys if key in _COUNTS), 0)
            if piece.before and any(token.key in _COUNTS for token in piece.bracketed[:1]):
                return [Item(several=True)]
        if unnamed or (first.capital and len(head) == 1 and first.key in grammar.RELATIVES):
            return [Item()] * (count or 1)
        words = [token for token in head if token.is_word and not token.word.function]
        if not words or any(token.word.calendar or token.word.region for token in words):
            return []
        somebody = any(map(_is_somebody, words))
        unread = not somebody and _could_be_name(words)
        # After a name, a bare noun is that person's office; "a teacher" may be, too.
        counted = count or first.key in grammar.DETERMINERS[self.language] | grammar.POSSESSIVES
        if counted and not count and words[-1].word.inflected and words[-1].key.endswith("s"):
            return [Item(several=True)]  # "the Pike twins"
        # "[illegible]" and "can't remember" are no office, as "captain" is.
        noted = not somebody and not (piece.before and (first.capital or first.word.inflected))
        if describes and not (unread or counted or cut or noted or _SOMEBODY.fullmatch(first.key)):
            return []
        if first.key.isdigit() and not somebody:
            return []
        full_name = unread and len(words) > 1 and first.word.given
        certain = piece.number or full_name or (not describes and (somebody or unread))
        return [Item(doubtful=not certain)] * (count or 1)


def _is_somebody(token: Token) -> bool:
    return token.word.role or bool(_SOMEBODY.fullmatch(token.key))


def _could_be_name(words: list[Token]) -> bool:
    whole = len(words) == 2 and words[0].word.given and words[1].word.surname  # "Hope Church"
    written_so = all(token.capital and (whole or not token.word.thing) for token in words)
    return written_so and any(token.word.name or not token.word.plain for token in words)


def _before_the_story(pieces: list[Piece]) -> list[Piece]:
    """A list ends where its sentence goes on: after "and Tom Roe", or after "Tom Roe attend"."""
    for n in range(2, len(pieces)):
        last, piece = pieces[n - 1 : n + 1]
        if piece.separator in ";\n" and last.separator != "and":
            continue
        closed = last.separator == "and" and piece.separator != "and"
        if last.narrates and (closed or not piece.is_name):
            names_follow = not closed and any(later.is_name for later in pieces[n + 1 : n + 2])
            if not (names_follow and piece.separator == ","):
                return pieces[:n]
        if closed and not any(later.is_name for later in pieces[n : n + 2]):
            return pieces[:n]
    return pieces
