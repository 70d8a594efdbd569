"""Give each group of mentions a person's name, with the user's word above ours."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from mildml.naming.pairs import Flags
from mildml.naming.people.groups import ODDS, Groups, Portraits
from mildml.naming.people.known import KnownPeople, free_name, without_number
from mildml.naming.people.likeness import FaceSets, Likeness
from mildml.naming.people.mentions import Mention
from mildml.naming.people.namesakes import CLEAR_LEAD
from mildml.naming.people.spellings import Kinship, kinship_of, read_spelling, related_spellings

MATCH_LOG_RATIO = 4.0

_STRAY_MARKS = re.compile(r"[()\[\]\"]|[-,']$")


@dataclass(frozen=True)
class Persons:
    of_mention: list[str]
    doubtful: Flags  # per mention: it may be a namesake instead
    proposals: list[tuple[str, str, float]]


def best_spelling(counts: Counter[str], known: KnownPeople) -> str:
    """The roster's, or else the commonest whole name, in its most careful form."""
    if len(counts) == 1:
        return next(iter(counts))
    times: Counter[str] = Counter()
    for name, count in counts.items():
        times[read_spelling(name).key] += count

    def merit(name: str) -> tuple[object, ...]:
        spelling = read_spelling(name)
        return (
            known.has_entry_named(name),
            sum(len(word) > 1 for word in spelling.words) > 1,
            not _STRAY_MARKS.search(name),
            times[spelling.key],
            -len(spelling.words) * (len(times) > 1),
            not (name.isupper() or name.islower()),
            not name.isascii(),
            counts[name],
            len(name),
            name,
        )

    return max(counts, key=merit)


def name_persons(
    mentions: list[Mention],
    groups: Groups,
    portraits: Portraits,
    likeness: Likeness,
    known: KnownPeople,
    refused: dict[int, set[str]],
) -> Persons:
    """`refused` holds, by mention, the persons whom the user rejected for its face."""
    members: dict[int, list[int]] = defaultdict(list)
    for index, group in enumerate(groups.of_mention.tolist()):
        members[group].append(index)
    given = [mention.answered or mention.settled for mention in mentions]
    anchored = {
        group: _AnchoredGroup(mentions, members[group], portraits, likeness)
        for group in np.unique(groups.of_mention[[bool(name) for name in given]]).tolist()
    }
    names = _automatic_names(
        mentions,
        {g: own for g, own in members.items() if not (g in anchored and anchored[g].is_settled)},
        portraits,
        known,
    )
    holder = {name: group for group, name in names.items()}
    for group, anchors in anchored.items():
        name = anchors.usual_person(names.get(group, ""), refused)
        other = holder.get(name, group)
        if anchors.is_settled or without_number(name) != without_number(names[group]):
            names[group] = name
        elif other != group and not (other in anchored and name in anchored[other].anchors):
            # Namesakes are numbered by size, which has changed since the user answered.
            names[group], names[other] = name, names[group]
            holder[name], holder[names[other]] = group, other

    persons = [names[group] for group in groups.of_mention.tolist()]
    doubtful = groups.doubtful.copy()
    proposals = [(names[group], names[into], chance) for group, into, chance in groups.proposals]
    for group, anchors in anchored.items():
        anchors.share_out(names[group], persons, doubtful)
    for index, person in enumerate(given):
        if person:
            persons[index], doubtful[index] = person, False
    proposals += _propose_entries(set(persons), known)
    best = {(one, into): chance for one, into, chance in sorted(proposals) if one != into}
    ranked = sorted(((*pair, chance) for pair, chance in best.items()), key=lambda p: -p[2])
    return Persons(persons, doubtful, ranked)


def unproven_namesakes(mentions: list[Mention], persons: list[str], known: KnownPeople) -> Flags:
    """The mentions of a name that the roster has twice, where no date or answer says whose."""
    if not known.roster:
        return np.zeros(len(mentions), bool)
    both = list(zip(mentions, persons, strict=True))
    proven = {person for mention, person in both if mention.dated or mention.answered}
    return np.array([known.is_shared(m.spelling) and p not in proven for m, p in both], bool)


def _propose_entries(persons: set[str], known: KnownPeople) -> list[tuple[str, str, float]]:
    """A roster's fuller spelling has no faces to agree with, so it is only ever proposed."""
    unused = [entry for entry in known.roster if known.current(entry) not in persons]
    if not unused:
        return []
    names = unused + sorted(persons - known.roster.keys())
    links = [
        (names[max(pair)], names[min(pair)])
        for *pair, kinship in related_spellings([without_number(name) for name in names])
        if kinship == Kinship.FULLER and min(pair) < len(unused) <= max(pair)
    ]
    rivals, odds = Counter(person for person, _ in links), ODDS[Kinship.FULLER]
    return [(person, entry, odds / (1 + odds * rivals[person])) for person, entry in links]


def _automatic_names(
    mentions: list[Mention], members: dict[int, list[int]], portraits: Portraits, known: KnownPeople
) -> dict[int, str]:
    weights = portraits.weights.tolist()
    names: dict[int, str] = {}
    taken = {mention.settled for mention in mentions if mention.dated and mention.settled}
    for group in sorted(members, key=lambda group: -sum(weights[i] for i in members[group])):
        indices = members[group]
        name = mentions[indices[0]].spelling
        if len(indices) > 1:
            name = best_spelling(Counter(mentions[index].spelling for index in indices), known)
        names[group] = free_name(name, taken)
        taken.add(names[group])
    if known.renames:
        for group, name in names.items():
            # The commonest spelling can change as photos are added; a rename outlasts that.
            spellings = sorted({mentions[index].spelling for index in members[group]} - taken)
            former = [name, *(other for other in spellings if len(other.split()) > 1)]
            names[group] = next((known.renames[n] for n in former if n in known.renames), name)
    return names


class _AnchoredGroup:
    """A group in which some mentions' persons are given, by answers or otherwise."""

    def __init__(
        self, mentions: list[Mention], members: list[int], portraits: Portraits, likeness: Likeness
    ) -> None:
        self._mentions, self._portraits, self._likeness = mentions, portraits, likeness
        self.anchors: dict[str, list[int]] = defaultdict(list)
        self._free: list[int] = []
        self._settled: Counter[str] = Counter()
        for index in members:
            mention = mentions[index]
            person = mention.answered or mention.settled
            (self.anchors[person] if person else self._free).append(index)
            if mention.settled:
                self._settled[mention.settled] += 1

    @property
    def is_settled(self) -> bool:
        return bool(self._settled)

    def usual_person(self, automatic: str, refused: dict[int, set[str]]) -> str:
        """Who the group is: an answer that only spells its person differently renames it."""
        if self._settled:
            return self._settled.most_common(1)[0][0]
        if automatic in self.anchors or not self._free:
            return automatic
        person = max(self.anchors, key=lambda name: len(self.anchors[name]))
        spelled, own = without_number(person), without_number(automatic)
        if (
            kinship_of(spelled, own) is None
            or len(spelled.split()) == 1 < len(own.split())
            or any(automatic in refused.get(index, ()) for index in self.anchors[person])
        ):
            return automatic
        sets = self._gather([self.anchors[person], self._free])
        alike = self._likeness.compare(sets, np.array([0]), np.array([1]))[0] >= MATCH_LOG_RATIO
        return person if alike else automatic

    def share_out(self, usual: str, persons: list[str], doubtful: Flags) -> None:
        """Move to another person the free mentions that are spelled, or clearly look, like them."""
        rivals = [person for person in self.anchors if person != usual]
        if not rivals or not self._free:
            return
        own = self.anchors.get(usual, []) + ([] if self.is_settled else self._free)
        sets = self._gather([own, *(self.anchors[person] for person in rivals)])
        cosine = self._portraits.faces[self._free] @ sets.direction.T
        ratios = self._likeness.log_ratio(cosine, sets.length)
        leads = ratios[:, 1:] - ratios[:, :1]
        keys = np.array([self._key(index) for index in self._free])
        for column, person in enumerate(rivals):
            spelling = read_spelling(without_number(person))
            possible = np.isin(keys, [self._key(index) for index in self.anchors[person]])
            best = (leads.argmax(axis=1) == column) & (ratios[:, column + 1] > 0)
            moved = possible & best & (leads[:, column] >= CLEAR_LEAD)
            if len(spelling.words) > 1 and without_number(person) != without_number(usual):
                moved |= keys == spelling.key
            for row in np.flatnonzero(moved).tolist():
                persons[self._free[row]] = person
            if person in self._settled:
                doubtful[self._free] |= possible & ~moved & (leads[:, column] > -CLEAR_LEAD)

    def _key(self, index: int) -> str:
        return read_spelling(self._mentions[index].spelling).key

    def _gather(self, sets: list[list[int]]) -> FaceSets:
        numbers = np.repeat(np.arange(len(sets)), [len(rows) for rows in sets])
        rows = np.array([row for rows in sets for row in rows], np.intp)
        return self._portraits.gather(rows, numbers, len(sets))
