"""The shipped lists of names, words and places. CREDITS.txt has their sources and licences.

Each is a sorted list in lower case and without accents, made by scripts/build_word_lists.py.
"""

import gzip
from bisect import bisect_left
from functools import cache
from importlib import resources

# What a family calls its elders, folded like the lists. Within one kind, two may be a couple.
ELDERS = {
    word: kind
    for kind, words in {
        "parent": """mum mom mam mummy mommy momma mamma mama ma mother dad daddy papa pappa pa
            father mutti vati mutter vater maman mami moeder vader""",
        "grandparent": """grandma grandpa gramma grampa grammy grampy gramps granny grannie gran
            grandad granddad grandaddy granddaddy grandmother grandfather grandmama grandpapa
            grandmom grandpop nana nanna nan pop poppa pops meemaw mamaw papaw oma opa omi opi uroma
            uropa grossmutter grossvater grossmama grosspapa mamie meme pepe papi papy grand-mere
            grand-pere abuela abuelo abuelita abuelito grootmoeder grootvader nonna nonno bubbe
            zayde mormor morfar farmor farfar""",
        "aunt or uncle": "aunt auntie aunty uncle tante onkel oncle tonton tata tia tio oom",
    }.items()
    for word in words.split()
}
FAMILY_WORDS = frozenset(ELDERS)
# They stay in a name that may not be her own: "Mrs. Walter Penn", "Miss Penn".
WOMENS_TITLES = {
    word: usual
    for usual, words in {
        "Mrs.": "mrs",
        "Miss": "miss",
        "Ms.": "ms",
        "Lady": "lady",
        "Frau": "frau",
        "Frl.": "frl fraulein",
        "Mme": "mme madame",
        "Mlle": "mlle mademoiselle",
        "Sra.": "sra senora",
        "Srta.": "srta senorita",
        "Mevr.": "mevr mevrouw mw",
    }.items()
    for word in words.split()
}


def listed(entry: str, name: str, language: str = "") -> bool:
    """Whether a list has the entry. Bisection, because sets take too long to build."""
    entries = word_list(f"{name}-{language}" if language else name)
    index = bisect_left(entries, entry)
    return index < len(entries) and entries[index] == entry


@cache
def nicknames() -> dict[str, set[str]]:
    """The familiar forms of English given names: "william" has "bill"."""
    forms: dict[str, set[str]] = {}
    for line in word_list("nicknames"):
        name, short = line.split(",")
        forms.setdefault(name, set()).add(short)
    return forms


@cache
def word_list(name: str) -> list[str]:
    packed = resources.files(__name__).joinpath(f"{name}.txt.gz").read_bytes()
    return gzip.decompress(packed).decode().split("\n")
