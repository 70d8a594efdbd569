"""The titles that have to stay with a name, since without them it would be somebody else's."""

import re

from mildml.captions.lexicon.words import is_womans_name
from mildml.captions.tokens import Token
from mildml.names import name_words
from mildml.wordlists import ELDERS, WOMENS_TITLES

_GRANDMOTHER = re.compile(r"(?:ma|mother|mom|mutter|moeder|mere|nn(?:y|ie)|an+a?|ela|lita)$")


def form_of_address(titles: list[Token], name: list[Token], language: str) -> str:
    """The "Mrs." of "Mrs. Walter Penn" or the "Grandma" of "Grandma Penn"; "" for her own name."""
    if hers := next((WOMENS_TITLES[t.key] for t in titles if t.key in WOMENS_TITLES), None):
        first = name[0]
        # "Mme Jean Roux" is Jean's wife in an English caption too.
        spoken = {"Mme": "fr", "Frau": "de", "Mevr.": "nl", "Sra.": "es"}.get(hers, language)
        own = is_womans_name(first.key, spoken) and (len(name) > 1 or not first.word.surname)
        # Only a wife or a widow goes by a man's given name.
        single = hers in ("Miss", "Ms.", "Frl.", "Mlle", "Srta.") and len(name) > 1
        return "" if own or single else hers
    kind = kind_of_elder(titles[-1]) if titles and len(name) == 1 else None
    word = name[0].word
    if kind == "grandparent":
        by_surname = not word.given or (word.usual_surname and not word.usual_given)
        # "Grandma Hollis" is not called Hollis.
        if _GRANDMOTHER.search(titles[-1].key) and not is_womans_name(name[0].key, language):
            by_surname = True
    else:
        # "Father O'Donnell" is a priest.
        by_surname = bool(kind) and titles[-1].key != "father" and word.surname and not word.given
    return spell_elder(titles[-3:]) if by_surname else ""


def spells_out(full: str, short: str) -> bool:
    """Whether a name is a fuller form of another. "Mrs. Walter Penn" is none of "Walter Penn"."""
    longer, shorter = name_words(full), name_words(short)
    if not (longer and shorter):
        return False
    if longer[0] in WOMENS_TITLES or longer[0] in ELDERS:
        return longer[0] == shorter[0] and set(shorter) <= set(longer)
    if shorter[0] in WOMENS_TITLES and len(shorter) == 2:  # "Mrs. Penn" and "Ida Penn"
        return shorter[1] in longer[1:] and is_womans_name(longer[0], "en")
    return set(shorter) <= set(longer)


def kind_of_elder(token: Token) -> str | None:
    return ELDERS.get(token.key.replace("great-", ""))


def spell_elder(words: list[Token]) -> str:
    """The last word, with any "Great" before it."""
    greats = [word for word in words[:-1] if word.key == "great"]
    return " ".join(word.text.title() for word in [*greats, words[-1]])
