"""The people who exist before any face is seen: decided, on the roster, or found earlier."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

import numpy as np

from mildml.arrays import Flags, Indices
from mildml.names import name_key
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Collection, DecidedPerson, KnownPerson, Period, Person
from mildml.naming.spellings import read_spelling


@dataclass
class Known:
    person: Person
    names: list[str]  # all that a caption may call them
    decided: DecidedPerson | None = None
    lives: list[KnownPerson] = field(default_factory=list)  # their entries of the roster


class KnownPeople:
    """Numbered from 0, with the user's answers in those numbers."""

    def __init__(self, collection: Collection, mentions: Mentions) -> None:
        self._collection, self._mentions = collection, mentions
        decisions = collection.decisions
        self.all = [
            Known(decided.person, [decided.person.name, *sorted(decided.spellings)], decided)
            for decided in decisions.people
        ]
        number_of = {known.person.id: number for number, known in enumerate(self.all)}
        self.answers = {
            face: None if id is None else number_of[id] for face, id in decisions.answers.items()
        }
        self.rejections = {
            face: {number_of[id] for id in ids}
            for face, ids in decisions.rejections.items()
            if face not in self.answers
        }
        self.earlier = self._add_earlier(number_of)  # per mention, or -1
        self._add_roster()

        self.claimants: dict[int, list[int]] = defaultdict(list)  # by spelling
        claims = [
            (mentions.spell(name), number)
            for number, known in enumerate(self.all)
            for name in known.names
            if name and name not in collection.forgotten
        ]
        earlier = np.column_stack([mentions.spelling, self.earlier])[self.earlier >= 0]
        for spelling, number in sorted({*claims, *map(tuple, earlier.tolist())}):
            self.claimants[spelling].append(number)

        self.anchors = {
            face: number
            for number, known in enumerate(self.all)
            for face in (known.decided.faces if known.decided else ())
            if face not in self.answers and number not in self.rejections.get(face, ())
        }

    def __len__(self) -> int:
        return len(self.all)

    def _add_earlier(self, number_of: dict[int | None, int]) -> Indices:
        numbers = np.full(len(self._mentions), -1)
        earlier = self._collection.earlier
        for photo, people in enumerate(earlier.person_of_mention if earlier else ()):
            for index, person in zip(self._mentions.in_photo(photo), people, strict=False):
                if person is not None and not self._mentions.holds_place[index]:
                    if person.id not in number_of:
                        number_of[person.id] = len(self.all)
                        self.all.append(Known(person, [person.name]))
                    numbers[index] = number_of[person.id]
        return numbers

    def _add_roster(self) -> None:
        """An entry is someone already known if they say so, or have its name or an alias."""
        roster = self._collection.roster
        by_entry = {known.person.entry: known for known in reversed(self.all)}
        by_label: dict[str, Known] = {}
        by_name: dict[str, list[Known]] = defaultdict(list)
        for known in self.all if roster else ():
            if known.person.entry is None:
                by_label[name_key(known.person.label)] = known
            for key in {name_key(n) for n in known.names if len(read_spelling(n).words) > 1}:
                by_name[key].append(known)
        entries = list(number_namesakes(Person(entry.name) for entry in roster))
        shared = {name_key(person.name) for person in entries if person.number}
        for place, (entry, person) in enumerate(zip(roster, entries, strict=True)):
            names = [entry.name, *entry.aliases]
            owner = by_entry.get(place) or by_label.get(name_key(person.label))
            if owner is None and name_key(entry.name) not in shared:
                alike = (known for name in names for known in by_name.get(name_key(name), ()))
                owner = next((k for k in alike if _may_take_entry(k)), None)
            if owner is None:
                self.all.append(owner := Known(person, []))
            if owner.person.entry is None:
                owner.person = owner.person._replace(entry=place)
            owner.names += names
            owner.lives.append(entry)

    def alive(self, number: int, photo: int) -> bool:
        """Whether someone may have been alive when a photo was taken."""
        period = self._collection.dates[photo]
        lives = self.all[number].lives if period and number < len(self.all) else None
        return not period or not lives or any(_overlaps(life, period) for life in lives)

    def are_absent(self, person_of_mention: Indices) -> Flags:
        """A caption may speak of the dead or unborn."""
        mortal = [number for number, known in enumerate(self.all) if known.lives]
        absent = np.isin(person_of_mention, mortal)
        for index in np.flatnonzero(absent).tolist():
            absent[index] = not self.alive(person_of_mention[index], self._mentions.photo[index])
        return absent

    def allows(self, number: int, face: int) -> bool:
        photo = self._collection.photo_of_face[face]
        return number not in self.rejections.get(face, ()) and self.alive(number, photo)

    def spelling_of(self, number: int) -> int:
        return self._mentions.spell(self.all[number].person.name)

    def is_decided(self, number: int) -> bool:
        return number < len(self.all) and self.all[number].decided is not None

    def is_merged(self, number: int) -> bool:
        decided = self.all[number].decided if number < len(self.all) else None
        return decided is not None and decided.merged


def number_namesakes(people: Iterable[Person]) -> Iterable[Person]:
    """Each keeps their number unless someone before them has it, and else gets the lowest free."""
    taken: set[str] = set()
    for person in people:
        person = _with_free_number(person, taken)
        taken.add(_label_key(person))
        yield person


def _with_free_number(person: Person, taken: Container[str]) -> Person:
    number = 2
    while _label_key(person) in taken:
        person, number = person._replace(number=number), number + 1
    return person


def _label_key(person: Person) -> str:
    return name_key(person.label)


def _may_take_entry(known: Known) -> bool:
    """Only a merge makes two entries one person."""
    return known.decided is not None and (known.decided.merged or known.person.entry is None)


def _overlaps(life: KnownPerson, period: Period) -> bool:
    first, last = period
    return (life.born or last) <= last and first <= (life.died or first)
