"""What the tables and the grammar know of one word, out of context."""

import re
from dataclasses import dataclass
from functools import lru_cache

from mildml.captions.lexicon import grammar
from mildml.wordlists import listed

_NATIONALITY = re.compile(r".{2,}(?:ians?|[^m]ans?|ese|ish|[^a]i|ic|ch)")
_AGENT = re.compile(
    r".{3,}(?:[eo]r|ist|[iy]an|man|men|[^n]ess|ant|[^m]ent|star|back|eur|rice|ora|ista)"
)
_GERMAN_OFFICE = re.compile(
    r".*(?:meister|minister|prasident|kanzler|leiter|chef|direktor|fuhrer|sprecher|trainer|lehrer"
    r"|sekretar|(?:land|stadt|bundes)rat|vorsitzende[rn]?|abgeordnete[rn]?)(?:in)?"
)
_GERMAN_THING = re.compile(
    r".+(?:strasse|platz|allee|gasse|brucke|schule|gymnasium|halle|kirche|stiftung|museum|stadion"
    r"|-haus|-preis|-weg|-ring|-park|-institut|-universitat)"
)
_SURNAME_PREFIX = re.compile(r"(?:mc|o'|al-|el-|d')\w{3}")


@dataclass(frozen=True, slots=True)
class Word:
    """The readings of a word. Most words have several: "Bush" is common, a surname and more."""

    given: bool = False
    surname: bool = False
    usual_given: bool = False  # more often a given name than anything else
    usual_surname: bool = False
    common: bool = False  # in the dictionary, in lower case
    frequent: bool = False
    inflected: bool = False
    proper: bool = False  # in the English dictionary with a capital
    region: bool = False  # a country, state or large city
    town: bool = False
    nationality: bool = False
    calendar: bool = False
    function: bool = False
    title: bool = False
    role: bool = False  # a noun for a person: a title, a relative, a job
    thing: bool = False  # ends the name of a place or an organisation

    @property
    def name(self) -> bool:
        return self.given or self.surname

    @property
    def plain(self) -> bool:
        """A dictionary word that is seldom a name."""
        return self.common and not (self.usual_given or self.usual_surname)

    @property
    def unknown(self) -> bool:
        return not (self.name or self.common or self.proper or self.region or self.town)


@lru_cache(maxsize=2**16)
def look_up(key: str, language: str) -> Word:
    """The readings of a folded word in a caption of that language."""
    parts = key.split("-")
    first, last = parts[0], parts[-1]
    compound = len(parts) > 1
    given = listed(first, "given") and not (compound and _is_only_a_word(last))
    surname = listed(last, "surname") or bool(_SURNAME_PREFIX.match(key))
    common = _is_common(key, language) or (
        compound and not (given or surname) and _is_common(last, language)
    )
    # A word of the dictionary has to be a popular name to be a usual one.
    usual = not common or listed(key, "popular")
    usual_given = usual and listed(key, "usual_given")
    usual_surname = usual and listed(key, "usual_surname")
    if language != "en":
        usual_given = usual_given or listed(first, "given", language)
        usual_surname = usual_surname or listed(last, "surname", language)
        # These dictionaries hold given names too, and rare verb forms that are spelled like them.
        common = common and not (usual_given and language == "de")
    head = key if given else last  # "vice-president", but not "Marie-Reine"
    office = not surname and bool(_GERMAN_OFFICE.fullmatch(key))
    job = any(listed(form, "job", language) for form in (last, last.removesuffix("s")))
    title = (
        office
        or (job and not (given or surname))
        or (first == "great" and last in grammar.RELATIVES)
        or any(word in grammar.TITLES or word in grammar.RELATIVES for word in (key, head))
        or (head in grammar.FOREIGN_TITLES and (language != "en" or not given))
        or (compound and common and first in grammar.TITLES)
    )
    proper, region = listed(key, "proper"), listed(key, "region")
    inflected = language == "en" and listed(last, "inflected")
    return Word(
        given=given,
        surname=surname,
        usual_given=usual_given,
        usual_surname=usual_surname,
        common=common,
        frequent=common and listed(key, "frequent"),
        inflected=inflected and common,
        proper=proper,
        region=region,
        town=listed(key, "town"),
        nationality=listed(last, "nationality")
        or (proper and not (given or surname or region) and bool(_NATIONALITY.fullmatch(key))),
        calendar=listed(key, "calendar") or key in grammar.OCCASIONS,
        function=key in grammar.FUNCTION_WORDS[language],
        title=title,
        role=title
        or job
        or key.removesuffix("s") in grammar.RELATIVES
        or (common and not (usual_surname or usual_given) and _is_agent(last)),
        thing=key in grammar.THINGS_AFTER
        or listed(key, "street")
        or bool(_GERMAN_THING.fullmatch(key)),
    )


def is_place_or_firm(phrase: str) -> bool:
    return phrase in grammar.EPONYMS or any(
        listed(phrase, name) for name in ("region", "town", "firm")
    )


def is_german_noun(key: str) -> bool:
    """Whether a rare given name is also a noun, such as inns are named for: it has a plural."""
    rare = key.endswith("e") and not listed(key, "usual_given")
    return rare and listed(key, "common", "de") and listed(key + "n", "common", "de")


def is_womans_name(key: str, language: str) -> bool:
    return listed(key.partition("-")[0], "women", language)


def _is_agent(key: str) -> bool:
    """A noun such as "winner" or "winners"; "covers" is a verb, for there is "covered"."""
    if key in grammar.NAMED_THINGS:
        return False
    stem = key.removesuffix("s")
    if stem != key and _AGENT.fullmatch(stem):
        return not any(listed(stem + ending, "common", "en") for ending in ("ed", "red"))
    return bool(_AGENT.fullmatch(key))


def _is_only_a_word(key: str) -> bool:
    named = listed(key, "given") or listed(key, "surname")
    return len(key) > 4 and not named and listed(key, "common", "en")


def _is_common(key: str, language: str) -> bool:
    if listed(key, "common", language):
        return True
    if language != "en" and listed(key, "frequent") and listed(key, "common", "en"):
        return True
    # German coins its compounds faster than a dictionary can list them.
    shortest_tail = 4 if listed(key, "surname") else 3
    return language == "de" and any(
        listed(key[cut:], "common", "de") and listed(key[:cut].removesuffix("s"), "common", "de")
        for cut in range(4, min(len(key) - shortest_tail, 23) + 1)
    )
