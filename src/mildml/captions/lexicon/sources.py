"""Tables of names, words and places, gathered from the data that other packages maintain.

Gathering takes seconds, so `tables` keeps the result. Every table is a sorted list.
"""

import json
import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module, resources
from typing import Any

from mildml.captions.text import fold

PACKAGES = ("faker", "mimesis", "simplemma", "zxcvbn")
_LANGUAGES = ("en", "de", "fr", "es")
_TOWN_FIELDS = "cities|city_names|towns|places|municipalities|counties|departments"


def gather(group: str) -> dict[str, list[str]]:
    """The tables of a group: "names", or the code of a language for its words."""
    tables = _names() | _places() | _nouns() if group == "names" else _words(group)
    return {name: sorted(dict.fromkeys(map(fold, entries))) for name, entries in tables.items()}


def _names() -> dict[str, Iterable[str]]:
    # zxcvbn files each word under the one list in which it ranks best, which tells "Grace" and
    # "Wood" (mostly names) from "Will" and "Field" (mostly words).
    from zxcvbn.frequency_lists import FREQUENCY_LISTS as ranked

    women, men, surnames = ranked["female_names"], ranked["male_names"], ranked["surnames"]
    return {
        "given": [*women, *men, *_given_names()],
        "surname": [*surnames, *_surnames()],
        "usual_given": women + men,
        "usual_surname": surnames,
        "popular": women[:800] + men[:600] + surnames[:2500],
        "frequent": [
            *ranked["english_wikipedia"][:5000],
            *ranked["us_tv_and_film"][:4000],
            *ranked["passwords"][:1500],
        ],
    }


def _given_names(languages: Sequence[str] = ()) -> list[str]:
    return [
        *_faker("person", "first_.*names.*", languages),
        *_mimesis("person", "names", languages),
    ]


def _surnames(languages: Sequence[str] = ()) -> list[str]:
    return [
        *_faker("person", ".*last_.*names.*", languages),
        *_mimesis("person", "surnames", languages),
    ]


def _places() -> dict[str, Iterable[str]]:
    from faker.providers import date_time, geo

    countries = date_time.Provider.countries
    zones = [zone.rpartition("/")[2].replace("_", " ") for c in countries for zone in c.timezones]
    regions = [
        *zones,
        *(country.capital for country in countries),
        *_faker("address", "countries|states|provinces|regions", _LANGUAGES),
        *_mimesis("address", "country", _LANGUAGES),
        *_mimesis("address", "continent", _LANGUAGES),
    ]
    return {
        # The sources mix in postal codes, and "AL" or "JO" would hide a name.
        "region": [region for region in regions if len(region) > 3],
        "town": [
            *(place[2] for place in geo.Provider.land_coords),
            *_faker("address", _TOWN_FIELDS, _LANGUAGES),
            *_mimesis("address", "city"),
        ],
    }


def _nouns() -> dict[str, Iterable[str]]:
    from mimesis.datasets.int import finance, transport

    firms = [
        *finance.STOCK_NAMES,
        *transport.AUTO_MANUFACTURERS,
        *_mimesis("finance", "company", ["en"]),
        *_mimesis("finance", "banks", ["en"]),
    ]
    return {
        "firm": [firm for firm in firms if " " in firm],
        "nationality": [
            *_mimesis("person", "nationality", _LANGUAGES),
            *_mimesis("person", "language", ["en"]),
        ],
        "street": _mimesis("address", "street.suffix", _LANGUAGES),
        "calendar": [
            *_mimesis("datetime", "month.name", _LANGUAGES),
            *_mimesis("datetime", "day.name", _LANGUAGES),
        ],
    }


def _words(language: str) -> dict[str, Iterable[str]]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    lemmas = DefaultDictionaryFactory().get_dictionary(language)
    jobs = [*_faker("job", "jobs.*", [language]), *_mimesis("person", "occupation", [language])]
    names: dict[str, Iterable[str]] = {
        "given": _given_names([language]),
        "surname": _surnames([language]),
    }
    if language != "en":
        return names | {
            # German capitalises every noun, so its capitals do not mark the names.
            "common": [form for form in lemmas if language == "de" or form.islower()],
            "job": [job.split()[0] for job in jobs],
        }
    common = {form: lemma for form, lemma in lemmas.items() if (form + lemma).islower()}
    heads = [re.split("[,/(]", job)[0].split()[-1] for job in jobs]
    return names | {
        "common": common,
        "inflected": [form for form, lemma in common.items() if form != lemma],
        "proper": [form for form in lemmas if form.istitle()],
        "job": [
            head for head in heads if re.search("(?:[eo]r|ist|an|ess|ant|[^m]ent|ee|ect)$", head)
        ],
    }


def _faker(topic: str, fields: str, languages: Sequence[str] = ()) -> Iterator[str]:
    package = import_module(f"faker.providers.{topic}")
    for locale in pkgutil.iter_modules(package.__path__):
        if not languages or locale.name.startswith(tuple(languages)):
            provider = import_module(f"{package.__name__}.{locale.name}").Provider
            for field, entries in vars(provider).items():
                if re.fullmatch(fields, field):
                    # Faker's mappings go from an entry to its weight.
                    yield from _strings(list(entries) if isinstance(entries, dict) else entries)


def _mimesis(topic: str, field: str, locales: Sequence[str] = ()) -> Iterator[str]:
    for folder in (resources.files("mimesis") / "datasets").iterdir():
        file = folder / f"{topic}.json"
        if (not locales or folder.name in locales) and file.is_file():
            entries = json.loads(file.read_bytes())
            for step in field.split("."):
                entries = entries.get(step, {})
            yield from _strings(entries)


def _strings(nested: Any) -> Iterator[str]:
    if isinstance(nested, str):
        yield nested
    elif isinstance(nested, Mapping | list | tuple):
        for entry in nested.values() if isinstance(nested, Mapping) else nested:
            yield from _strings(entry)
