"""What the roster and the user's renames and merges say about persons."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence

from mildml.naming.people.spellings import read_spelling
from mildml.naming.records import KnownPerson, Period

_NUMBER = re.compile(r" \(\d{1,3}\)$")


def without_number(person: str) -> str:
    """The name that "John Smith (2)" shares with their namesakes."""
    return _NUMBER.sub("", person)


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of "name (2)", "name (3)"... that is not taken."""
    person, number = name, 1
    while person in taken:
        number += 1
        person = f"{name} ({number})"
    return person


def roster_persons(names: Sequence[str]) -> list[str]:
    """The person that each entry of a roster stands for: namesakes are numbered in its order."""
    persons: dict[str, None] = {}
    for name in names:
        persons[free_name(name, persons)] = None
    return list(persons)


class KnownPeople:
    """Look-ups in the roster and in the user's renames and merges."""

    def __init__(self, known: Sequence[KnownPerson]) -> None:
        entries = [entry for entry in known if not entry.chosen]
        self.roster = dict(zip(roster_persons([e.name for e in entries]), entries, strict=True))
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for person, entry in self.roster.items():
            for key in {read_spelling(name).key for name in (entry.name, *entry.aliases)}:
                self._by_key[key].append(person)

        chosen = [entry for entry in known if entry.chosen]
        self.renames = {alias: entry.name for entry in chosen for alias in entry.aliases}
        self._former: dict[str, list[str]] = {entry.name: [] for entry in chosen}
        for alias, person in ({name: name for name in self._former} | self.renames).items():
            self._former[person].append(alias)

    def entries_spelled(self, name: str) -> list[str]:
        """The roster's persons who have this name or alias."""
        return self._by_key.get(read_spelling(name).key, []) if self.roster else []

    def has_entry_named(self, name: str) -> bool:
        return name in self.roster

    def is_shared(self, name: str) -> bool:
        """Whether several entries of the roster have this very name."""
        return name in self.roster and f"{name} (2)" in self.roster

    def current(self, person: str) -> str:
        """The name today of a person who was recorded before a rename or merge."""
        return person if person in self._former else self.renames.get(person, person)

    def names_of(self, person: str) -> list[str]:
        """Every name that a caption may use for this person."""
        names = []
        for former in self._former.get(person) or [person]:
            names.append(without_number(former))
            if former in self.roster:
                names.extend(self.roster[former].aliases)
        return names

    def alive(self, entry: str, period: Period | None) -> bool:
        """Whether a person of the roster may have been alive at some time in the period."""
        if period is None:
            return True
        life, (first, last) = self.roster[entry], period
        return (life.born or last) <= last and first <= (life.died or first)

    def could_appear(self, person: str, period: Period | None) -> bool:
        """Like `alive`, for any person, renamed or merged ones included."""
        if period is None or not self.roster:
            return True
        entries = [name for name in self._former.get(person) or [person] if name in self.roster]
        return not entries or any(self.alive(entry, period) for entry in entries)
