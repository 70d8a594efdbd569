"""A caption cut into words and punctuation, each with its place in the text."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word, look_up
from mildml.captions.text import fold
from mildml.wordlists import listed

# Stand-ins for text that has been read already. `plain_text` leaves no such character.
POSITION_MARK, LIST_MARK = "\x01", "\x02"
SENTENCE_ENDS = frozenset(".!?\n")

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+"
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
_SUFFIX = re.compile(r"(?:(?i:[js]n?r|iii?)|[IVX]{2,5})\.?")
_SEAM = re.compile(r"(?<=[a-z]{2})(?<!Mac)(?<!Fitz)[A-Z\d]")
_STRAY_HYPHEN = re.compile(rf"(?:-\s| -)({_LETTERS})(?: (\w))?")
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

    @property
    def is_suffix(self) -> bool:
        return bool(_SUFFIX.fullmatch(self.text))


def guess_language(text: str) -> str:
    """The language with the most function words in the text; English unless outvoted."""
    words = _WORD.findall(text.replace("’", "'"))
    mixed_case = not (text.isupper() or (text.istitle() and len(words) > 4))
    votes = dict.fromkeys(grammar.FUNCTION_WORDS, 0.0)
    votes["en"] = 0.9
    foreign, nouns = [], []
    for before, word in pairwise(["", *words]):
        if before == "en" and word.istitle() and _is_personal(_read_word(word, "en")):
            votes["nl"] += 0.5  # in French and Spanish, a place follows
        # In mixed case a capitalised "De" or "La" inside the text belongs to a name.
        key, english, _ = _read_word(word, "en")
        if word.istitle() and english.unknown and len(key) > 4:
            nouns.append(key)
        if mixed_case and before and not word.islower() and word not in ("Und", "Et"):
            continue
        speakers = ["fr"] if word == "à" else grammar.LANGUAGES_OF.get(key, [])
        in_name = key in grammar.PARTICLES and not before.islower()
        weak = in_name or key == "met" or (len(word) == 1 and word.isupper())
        for language in speakers:
            votes[language] += 0.5 if weak and word != "y" else 1
        if not speakers and len(key) > 3:
            if english.common:
                votes["en"] += 0.5 * english.frequent
            elif word.islower() and english.unknown:
                votes["en"] -= 0.5
                foreign.append(key)
    if foreign and max(votes.values()) < 0.9:
        # "Wolfgang denkt" has no function word.
        for language in votes:
            votes[language] += any(listed(key, "common", language) for key in foreign[:50])
    elif nouns and len(words) < 5 and votes["en"] == sum(votes.values()) == 0.9:
        # Nor has "Gute Laune", whose capitals are German.
        votes["de"] += any(look_up(key, "de").common for key in nouns)
    most = max(votes.values())
    leaders = [language for language, count in votes.items() if count == most]
    if most <= 0 or "en" in leaders:
        return "en"
    if len(leaders) == 1:
        return leaders[0]
    # French and Spanish share "de", "en" and "la".
    keys = [fold(word) for word in words[:50]]
    return max(leaders, key=lambda language: sum(_is_native(key, language) for key in keys))


def _is_personal(reading: tuple[str, Word, bool]) -> bool:
    key, word, _ = reading
    place = word.region or word.town or key in grammar.SAINTS
    return word.given and not place


def _is_native(key: str, language: str) -> bool:
    return any(listed(key, name, language) for name in ("common", "given", "surname"))


def tokenize(text: str, language: str) -> list[Token]:
    """The tokens, with a line break at either end so that every word has neighbours."""
    tokens = [Token("\n", 0, 0, "\n")]
    position, first = 0, True
    run_together = len(text) < 256 and " " not in text  # a file name such as "AnnLee1985"
    while match := _TOKEN.search(text, position):
        start, position = match.span()
        if match["word"]:
            end = match.end("word")
            if language == "fr" and _ELISION.match(match[0]):
                end = position = start + 2
            elif (seam := _SEAM.search(text, start + 1, end)) and (
                run_together or _is_two_names(text[start:end], seam.start() - start)
            ):
                end = position = seam.start()
            elif language == "de" and _is_genitive(match["word"]):
                end -= 1
            elif rest := _after_stray_space(text, match, tokens[-1], language):
                end = position = rest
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
        first = token.key in SENTENCE_ENDS or (first and not token.is_word and token.key != ",")
        tokens.append(token)
    return [*tokens, Token("\n", len(text), len(text), "\n")]


def _is_two_names(spelling: str, seam: int) -> bool:
    """As "WalterPenn" is, but not "MaryAnn"."""
    whole, left, right = (
        _read_word(part, "en")[1] for part in (spelling, spelling[:seam], spelling[seam:])
    )
    return whole.unknown and left.usual_given and right.surname and not right.usual_given


def _after_stray_space(text: str, match: re.Match[str], before: Token, language: str) -> int | None:
    """Where "Anne- Marie" or "Smith -Jones" ends, unless the hyphen parts two people."""
    rest = _STRAY_HYPHEN.match(text, match.end())
    if not rest or match["owner"] or not (match[0][0].isupper() and rest[1][0].isupper()):
        return None
    left, right = (_read_word(part, language)[1] for part in (match[0], rest[1]))
    name_goes_on = rest[2] is not None and rest[2].isupper()
    if before.capital and not before.word.title:
        return rest.end(1) if right.surname and not (right.role or name_goes_on) else None
    return rest.end(1) if left.given and right.given and name_goes_on else None


def _is_genitive(spelling: str) -> bool:
    """German writes "Anna's" as "Annas"."""
    key = fold(spelling)
    word = look_up(key, "de")
    own_name = word.usual_given or word.usual_surname
    return key.endswith("s") and not own_name and look_up(key[:-1], "de").usual_given


def _word(text: str, start: int, end: int, language: str) -> Token:
    key, word, capital = _read_word(text[start:end], language)
    if word is not NOTHING and text.startswith(".", end):
        if key in grammar.SHORT_MONTHS and _DAY.match(text, end):
            word, end = Word(common=True, calendar=True), end + 1
        elif key in grammar.ABBREVIATIONS or text.startswith((",", ";"), end + 1):
            end += 1
    initial = capital and len(key) == 1 and not word.function
    spelling = "".join(text[start:end].split())
    return Token(spelling, start, end, key, Word() if initial else word, capital, initial)


@lru_cache(maxsize=2**16)
def _read_word(spelling: str, language: str) -> tuple[str, Word, bool]:
    key = "".join(fold(spelling).split()).replace("‐", "-").replace("‑", "-")
    if not key or any(map(str.isdigit, key)):
        return key or spelling, NOTHING, False
    capital = spelling[0].isupper() or bool(_CAPITAL_AFTER_PARTICLE.match(spelling))
    return key, look_up(key, language), capital
