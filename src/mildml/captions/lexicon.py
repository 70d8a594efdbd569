"""What the tables and the grammar know of one word, out of context."""

import re
from dataclasses import dataclass
from functools import lru_cache

from mildml.captions import grammar
from mildml.captions.tables import listed

_NATIONALITY = re.compile(r".{2,}(?:ians?|[^m]ans?|ese|ish|[^a]i|ic|ch)")
_AGENT = re.compile(r".{3,}(?:[eo]r|ist|[iy]an|man|men|ess|[ae]nt|star|back|eur|rice|ora|ista)s?")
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
    first, _, last = key.rpartition("-")
    first = first.partition("-")[0] or last
    given = listed(first, "given") and not (first != last and _is_common(last, "en", plain=True))
    surname = listed(last, "surname") or bool(_SURNAME_PREFIX.match(key))
    common = _is_common(key, language) or (
        first != last and not given and not surname and _is_common(last, language)
    )
    if language == "de" and given:
        common = False
    usual_given, usual_surname = listed(key, "usual_given"), listed(key, "usual_surname")
    proper = listed(key, "proper", "en")
    job = not (usual_given or usual_surname or given) and (
        listed(last, "job") or listed(last.removesuffix("s"), "job")
    )
    title = (
        job
        or any(word in grammar.TITLES or word in grammar.RELATIVES for word in (key, last))
        or (first != last and first in grammar.TITLES and common)
        or (language == "de" and bool(_GERMAN_OFFICE.fullmatch(key)))
    )
    region = listed(key, "region")
    return Word(
        given=given,
        surname=surname,
        usual_given=usual_given,
        usual_surname=usual_surname,
        common=common,
        frequent=common and listed(key, "frequent"),
        inflected=language == "en" and listed(key, "inflected", "en"),
        proper=proper,
        region=region,
        town=listed(key, "town"),
        nationality=listed(last, "nationality")
        or (proper and not (given or surname or region) and bool(_NATIONALITY.fullmatch(key))),
        calendar=listed(key, "calendar"),
        function=key in grammar.FUNCTION_WORDS[language],
        title=title,
        role=title
        or key.removesuffix("s") in grammar.RELATIVES
        or (common and not listed(key, "surname") and bool(_AGENT.fullmatch(last))),
        thing=key in grammar.THINGS_AFTER
        or listed(key, "street")
        or bool(_GERMAN_THING.fullmatch(key)),
    )


def is_place_or_firm(phrase: str) -> bool:
    return any(listed(phrase, table) for table in ("region", "town", "firm"))


def _is_common(key: str, language: str, *, plain: bool = False) -> bool:
    if plain and (listed(key, "given") or listed(key, "surname") or len(key) < 5):
        return False
    if listed(key, "common", language):
        return True
    if language != "en" and listed(key, "frequent") and listed(key, "common", "en"):
        return True
    # German coins its compounds faster than a dictionary can list them.
    return language == "de" and any(
        listed(key[cut:], "common", "de") and listed(key[:cut].removesuffix("s"), "common", "de")
        for cut in range(4, min(len(key) - 4, 24))
    )
