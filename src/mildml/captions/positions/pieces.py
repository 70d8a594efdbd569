"""A list's text, cut at its separators and its numbers."""

from bisect import bisect_left
from dataclasses import dataclass, field

from mildml.captions.lexicon import grammar
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

DASHES = frozenset("-–—")
OF = frozenset(["of", "de", "von", "from", "aus", "uit"])
_CLAUSE_OPENERS = frozenset(["while", "when", "who", "where"]).union(
    *grammar.PREPOSITIONS.values(), *grammar.LOCATIVES.values(), *grammar.COMPANY.values()
)
_SEPARATORS = frozenset(",;\n")
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_FILLER = _OPENING | _CLOSING | {":", "<", ">", LIST_MARK, POSITION_MARK}


@dataclass(slots=True)
class Piece:
    """What stands between two separators."""

    separator: str  # the one before it; "and" for any such word
    number: int = 0  # in a numbered list
    people: list[int] = field(default_factory=list)  # among the caption's mentions
    before: list[Token] = field(default_factory=list)  # the words before the first name, if any
    after: list[Token] = field(default_factory=list)
    bracketed: list[Token] = field(default_factory=list)

    @property
    def empty(self) -> bool:
        return not (self.people or self.before or self.bracketed)

    @property
    def narrates(self) -> bool:
        """Its name goes on as a sentence: "Ann Lee attends"."""
        if not self.after or self.after[0].capital or not self.after[0].is_word:
            return False
        return self.after[0].key not in OF | grammar.BIRTH_NAME

    @property
    def is_name(self) -> bool:
        """It is a name with at most a description, and no part of a sentence."""
        clause = bool(self.before) and self.before[0].key in _CLAUSE_OPENERS
        return bool(self.people) and not (self.narrates or clause)


def cut_list(
    tokens: list[Token], names: list[tuple[int, int]], start: int, marker: int, language: str
) -> list[Piece]:
    """The pieces from a token on, to the end of the sentence or to any marker but the given.

    `names` holds the first and last token of each mention.
    """
    end = _list_end(tokens, start, marker)
    usual = any(token.key in _SEPARATORS for token in tokens[start:end])
    separators = (_SEPARATORS if usual else DASHES | {"/", "|"}) | grammar.AND[language]
    pieces = [Piece("")]
    person, depth, index = bisect_left(names, (start, 0)), 0, start
    while index < end:
        token, piece = tokens[index], pieces[-1]
        if person < len(names) and index >= names[person][0]:
            # A name in brackets is a remark on another, unless it is all that there is.
            if not depth or not (piece.people or piece.before):
                piece.people.append(person)
            index, person = max(index, names[person][1] + 1), person + 1
            continue
        if numbering := _numbering(tokens, index, opens=piece.empty):
            if not piece.empty or piece.number:
                pieces.append(Piece(";"))
            pieces[-1].number, index = numbering
            continue
        depth = max(depth + (token.key in _OPENING) - (token.key in _CLOSING), 0)
        if token.key in separators and (not depth or token.key in ";\n"):
            separator, depth = "and" if token.key in grammar.AND[language] else token.key, 0
            if not piece.empty or piece.number:
                pieces.append(Piece(separator))
            elif separator == "," == tokens[index - 1].key:  # a blank, or a key struck twice
                piece.before.append(token)
                pieces.append(Piece(separator))
            elif separator == "and":
                piece.separator = separator
        elif token.key not in _FILLER:
            words = piece.bracketed if depth else piece.after if piece.people else piece.before
            words.append(token)
        index += 1
    return [piece for piece in pieces if not piece.empty or piece.number]


def numbered_list_start(tokens: list[Token]) -> int | None:
    """Where "1. Ann Lee 2. Tom Roe" begins, if the caption has such a list."""
    first = None
    for index in range(1, len(tokens) - 2):
        opens = not tokens[index - 1].is_word and tokens[index - 1].key not in DASHES
        number, _ = _numbering(tokens, index, opens) or (0, 0)
        if number == 1 and opens:
            first = index
        elif number == 2 and first:
            return first
    return None


def _list_end(tokens: list[Token], start: int, marker: int) -> int:
    label = None  # where the words since the last separator begin
    begun = False
    for index in range(start, len(tokens) - 1):
        token = tokens[index]
        if (token.key == LIST_MARK and index != marker) or (begun and _stops(tokens, index)):
            return index
        if token.key == ":" and label:  # "Ann Lee; Coaches: Tom Roe"
            return label
        if begun and token.key in _SEPARATORS:
            label = index
        begun = begun or token.is_word or token.key == "?"
    return len(tokens) - 1


def _stops(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.key == "\n":
        # One line break may part two names; a longer one is a credit, blanked.
        return token.end - token.start > 1
    if token.key not in (".", "!") or "." in (tokens[index - 1].key, tokens[index + 1].key):
        return False
    return not any(_numbering(tokens, beside, opens=False) for beside in (index - 1, index + 1))


def _numbering(tokens: list[Token], index: int, opens: bool) -> tuple[int, int] | None:
    """The number in "2.", "2)", "(2)" or, where it `opens` an item, "2"; and the token after."""
    digits = index + (tokens[index].key in ("(", "#"))
    key = tokens[min(digits, len(tokens) - 1)].key
    if not (key.isascii() and key.isdigit() and len(key) < 3) or digits > len(tokens) - 3:
        return None
    closed = tokens[digits + 1].key in (".", ")", "=")
    following = tokens[digits + 1 + closed]
    if not (following.is_word or following.key in ("?", "[")):
        return None
    if tokens[index - 1].key in ("(", "aged", "age"):
        return None
    # After a name, "(23)" is an age or a shirt.
    bracketed = tokens[index].key == "("
    if (opens and (closed or following.capital)) or (closed and not bracketed):
        return int(key), digits + 1 + closed
    return None
