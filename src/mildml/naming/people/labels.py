"""What each person is called: the user's word, the roster's, or else their best spelling."""

import re
from collections import Counter, defaultdict

from mildml.names import name_key
from mildml.naming.people.grouping import Grouping
from mildml.naming.people.known import KnownPeople, number_namesakes
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Person
from mildml.naming.spellings import is_family_word, read_spelling

_STRAY_MARKS = re.compile(r"[()\[\]\"]|[-,']$")


def label_people(
    mentions: Mentions, known: KnownPeople, grouping: Grouping, keep_known: bool
) -> list[Person | None]:
    """By number; None for those who only hold a place.

    Namesakes keep the numbers that the user has seen in decisions, then follow the roster's
    order, then the number of their faces.
    """
    written: dict[int, list[str]] = defaultdict(list)
    for index, number in enumerate(grouping.person.tolist()):
        if not mentions.holds_place[index]:
            written[number].append(mentions.given[index].name)
    people = {n: Person(best_spelling(names)) for n, names in written.items() if n >= len(known)}
    for number, one in enumerate(known.all):
        person = one.person
        if not (person.accepted or keep_known):
            name = (
                one.lives[0].name if one.lives else best_spelling(written[number] or [person.name])
            )
            is_same = name_key(name) == name_key(person.name)
            person = person._replace(name=name, number=person.number if is_same else None)
        people[number] = person

    def precedence(number: int) -> tuple[bool, int, float]:
        faces = round(grouping.faces[number], 3)
        return not people[number].accepted, min(number, len(known)), -faces

    order = sorted(sorted(people), key=precedence)
    people = dict(zip(order, number_namesakes(people[number] for number in order), strict=True))
    plain = {name_key(person.label) for person in people.values()}
    for number, person in people.items() if not keep_known else ():
        is_ours = not person.accepted and person.entry is None
        if person.number and is_ours and name_key(person.name) not in plain:
            people[number] = person._replace(number=None)  # their namesake was renamed
            plain.add(name_key(person.name))
    return [people.get(number) for number in range(len(grouping.faces))]


def best_spelling(names: list[str]) -> str:
    """The commonest whole name, in its most careful form."""
    counts = Counter(names) if len(names) > 1 else {names[0]: 1}
    if len(counts) == 1:
        return names[0]
    times = Counter(read_spelling(name).key for name in names)
    return max(
        counts,
        key=lambda name: (
            completeness(name),
            not _STRAY_MARKS.search(name),
            times[read_spelling(name).key],
            -len(read_spelling(name).words) * (len(times) > 1),
            not (name.isupper() or name.islower()),
            not name.isascii(),
            counts[name],
            len(name),
            name,
        ),
    )


def completeness(name: str) -> int:
    """2 for "Ida Rowe", 1 for "Ida" or "I. Rowe", and 0 for "Grandma"."""
    spelling = read_spelling(name)
    return 0 if is_family_word(spelling) else min(sum(len(w) > 1 for w in spelling.words), 2)
