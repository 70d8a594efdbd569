"""A caption cut into words and punctuation, each with its place in the text."""

import re
from dataclasses import dataclass

from mildml.captions import grammar
from mildml.captions.lexicon import Word, look_up
from mildml.captions.sources import fold

# Stand-ins for text that has been read already. `plain_text` leaves no such character.
POSITION_MARK, LIST_MARK = "\x01", "\x02"
SENTENCE_ENDS = frozenset(".!?\n")

_LETTERS = r"[^\W_][^\W_\u0300-\u036f]*+(?:[\u0300-\u036f]++[^\W_]*+)*+"
_WORD = re.compile(r"[^\W\d_]+'?")
_TOKEN = re.compile(
    rf"(?P<acronym>(?:U\. ?[SNK]|D\.C|N\.[YJ]|E\.U)\.(?:[A-Z]\.)*+)"
    rf"|(?P<initial>[^\W\d_]\.(?:-[^\W\d_]\.)?)"
    rf"|(?P<word>{_LETTERS}(?:(?:[-‐‑]|['’](?![sS]\b)){_LETTERS})*+)"
    rf"(?P<owner>['’][sS]\b|(?<=[sS])['’](?!\w))?"
    rf"|{POSITION_MARK}+|{LIST_MARK}+|\n+|\S"
)
_ELISION = re.compile(r"[ldLD]['’]")
_CAPITAL_AFTER_PARTICLE = re.compile(
    r"(?:[ae]l|a[dnrstz]|ul|bin|ben|de|van|d|l|dell)[-'’]?[A-ZÀ-Þ]"
)
_DAY = re.compile(r"\. ?\d")
NOTHING = Word()


@dataclass(slots=True)
class Token:
    text: str
    start: int
    end: int
    key: str  # folded, without an abbreviation's full stop
    word: Word = NOTHING
    capital: bool = False  # written as a name would be
    initial: bool = False
    owner: bool = False  # followed by a possessive ending
    first: bool = False  # opens a sentence, so its capital says nothing

    @property
    def is_word(self) -> bool:
        return self.word is not NOTHING


def guess_language(text: str) -> str:
    """The language with the most function words in the text, English in a tie."""
    words = _WORD.findall(text.replace("’", "'"))
    # In mixed case a capitalised "De" or "La" inside the text belongs to a name.
    if not (text.isupper() or text.istitle()):
        words = words[:1] + [word for word in words[1:] if word.islower()]
    counts = dict.fromkeys(grammar.FUNCTION_WORDS, 0.0)
    counts["en"] = 0.9
    for word in words:
        key = fold(word)
        for language, function_words in grammar.FUNCTION_WORDS.items():
            if key in function_words and (word == "à") <= (language == "fr"):
                weak = key in grammar.PARTICLES or (len(word) == 1 and word not in "àa")
                counts[language] += 0.5 if weak and word != "y" else 1
    return max(counts, key=counts.__getitem__)


def tokenize(text: str, language: str) -> list[Token]:
    """The tokens, with a line break at either end so that every word has neighbours."""
    tokens = [Token("\n", 0, 0, "\n")]
    position, first = 0, True
    while match := _TOKEN.search(text, position):
        start, position = match.span()
        if match["word"]:
            end = match.end("word")
            if language == "fr" and _ELISION.match(match[0]):
                end = position = start + 2
            token = _word(text, start, end, language)
            token.owner = position > end
            position = max(position, token.end)
        elif match["initial"]:
            token = Token(match[0], start, position, match[0].lower(), Word(), initial=True)
            token.capital = match[0].isupper()
        elif match["acronym"]:
            token = Token(match[0], start, position, match[0], Word(nationality=True), True)
        else:
            token = Token(match[0][0], start, position, match[0][0])
        token.first = first
        first = token.key in SENTENCE_ENDS or (first and not token.is_word)
        tokens.append(token)
    return [*tokens, Token("\n", len(text), len(text), "\n")]


def _word(text: str, start: int, end: int, language: str) -> Token:
    spelling = text[start:end]
    key = fold(spelling).replace("‐", "-").replace("‑", "-")
    if any(map(str.isdigit, key)):
        return Token(spelling, start, end, key)
    word = look_up(key, language)
    if key in grammar.SHORT_MONTHS and _DAY.match(text, end):
        word, end = Word(common=True, calendar=True), end + 1
    elif key in grammar.ABBREVIATIONS and text.startswith(".", end):
        end += 1
    capital = spelling[0].isupper() or bool(_CAPITAL_AFTER_PARTICLE.match(spelling))
    return Token(text[start:end], start, end, key, word, capital)
