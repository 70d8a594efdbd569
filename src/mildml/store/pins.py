"""Pins: how the log says whom it means, so that a naming from scratch finds the same people.

The first decision about a person notes what they hold. Later ones copy that note rather than the
results, which may by then rest on a merge or an answer that is undone afterwards.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mildml.archive.catalogue.roster import RosterEntry
from mildml.names import name_key
from mildml.store.log import Pin, PinnedEntry, load_pins, renames
from mildml.store.people import faces_held, load_people, spellings_of, with_merged
from mildml.store.project import Project, among
from mildml.store.roster import load_roster

MOST_FACES = 30


def latest_pins(project: Project, people: Iterable[int] | None = None) -> dict[int, Pin]:
    last = (
        "(person_id, decision_id) IN (SELECT person_id, max(decision_id) FROM pin"
        f" WHERE {among('person_id', people)} GROUP BY person_id)"
    )
    return {pin.person: pin for _, pin in load_pins(project, last)}


def take_pin(project: Project, person_id: int, *, renew: bool) -> Pin:
    """With `renew`, a copied pin takes in what the person has come to hold since."""
    person = load_people(project, [person_id])[person_id]
    last = latest_pins(project, [person_id]).get(person_id)
    pin = last or Pin(person_id, person.name)
    if person_id not in renames(project):
        pin = replace(pin, name=person.name, number=person.number)
    if last and not renew:
        return pin
    merged = latest_pins(project, with_merged(project, [person_id]) - {person_id}).values()
    borrowed = {spelling for other in merged for spelling in other.spellings}
    spellings = {*pin.spellings, *(set(spellings_of(project, person_id)) - borrowed)}
    pin = replace(pin, spellings=tuple(sorted(spellings)))
    if merged:
        return pin
    entries = load_roster(project, [] if person.entry is None else [person.entry])
    faces = tuple(faces_held(project, [person_id], MOST_FACES))
    return replace(pin, faces=faces, entry=pin_entry(entries[0]) if entries else pin.entry)


def pin_entry(entry: RosterEntry) -> PinnedEntry:
    ids = sorted(f"{authority}:{id}" for authority, id in entry.ids.items())
    return PinnedEntry(entry.name, str(entry.born) if entry.born else None, tuple(ids))


def find_entries(pins: Iterable[Pin], roster: Sequence[RosterEntry]) -> dict[int, int]:
    """Each pinned person's place in the roster as it is now, where it can be told."""
    wanted = [(pin, pin.entry) for pin in pins if pin.entry]
    entries = list(map(pin_entry, roster if wanted else ()))
    by_clue = defaultdict(list)
    for place, entry in enumerate(entries):
        for clue in (name_key(entry.name), *entry.ids):
            by_clue[clue].append(place)
    found = {}
    for pin, entry in wanted:
        named = by_clue[name_key(entry.name)]
        by_id = [place for id in entry.ids for place in by_clue[id]]
        alike = [place for place in named if entries[place] == entry]
        by_birth = [place for place in named if entry.born and entries[place].born == entry.born]
        # Entries that nothing else tells apart are numbered in the roster's order.
        in_order = alike[(pin.number or 1) - 1 :] or alike
        if places := by_id or in_order or by_birth or (named if len(named) == 1 else []):
            found[pin.person] = places[0]
    return found
