"""From spellings to people: a rough naming shows what each mention looks like."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.naming.people.identities import Identities, Placer
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import find_portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.namer import Labelling, ask_namer
from mildml.naming.people.parts import Spellings, find_parts
from mildml.naming.people.pins import label_answers, pin_mentions, tie_answers
from mildml.naming.people.profiles import Profiles
from mildml.naming.people.proposals import find_look_alikes
from mildml.naming.people.sources import folder_worth, mention_weights, person_ceilings
from mildml.naming.records import Collection
from mildml.naming.spellings import Kinship, kinship_of

PARTS_OF_A_NAME = Kinship.SAME, Kinship.FULLER, Kinship.WITHIN, Kinship.SINGLE


@dataclass(frozen=True)
class Grouping:
    """People are numbered from 0, the known ones first. Those who only hold a place count too."""

    # Per mention.
    person: Indices
    certainty: Floats  # that it is this person, not another of its spelling
    weight: Floats  # that it is someone whom the photo could show
    portrait: Indices  # its likeliest face in the rough naming, or -1
    # Per person.
    faces: Floats  # about how many they have
    ceiling: Floats  # the most that any of their faces can be sure
    # By face: the user's answers, and the imported names that still stand.
    answers: dict[int, int | None]
    tied: dict[int, int]  # the mention that such a face takes
    merges: list[tuple[int, int, float]]
    splits: list[tuple[int, Indices, float]]
    habits: dict[str, Any]


def group_mentions(
    collection: Collection, mentions: Mentions, known: KnownPeople, habits: dict[str, Any]
) -> Grouping:
    spellings = Spellings(mentions, known)
    tied = tie_answers(collection, mentions, known, spellings)
    sole_claimant = np.full(len(mentions.keys), -1)
    for spelling, claimants in known.claimants.items():
        sole_claimant[spelling] = claimants[0] if len(claimants) == 1 else -1
    by_spelling = Labelling(
        list(mentions.keys),
        mentions.spelling,
        mention_weights(mentions, habits.get("folders")),
        known.are_absent(sole_claimant[mentions.spelling]),
        label_answers(collection, mentions, known, tied),
    )
    rough = ask_namer(collection, mentions, by_spelling, habits.get("rough"), rough=True)
    portraits = find_portraits(collection, mentions, rough)

    pins = pin_mentions(collection, mentions, known, spellings, portraits)
    is_open = (mentions.first == np.arange(len(mentions))) & ~mentions.holds_place
    is_open[list(tied.values())] = False
    parts = find_parts(np.flatnonzero(is_open), pins.person, mentions, portraits, spellings, known)
    profiles = Profiles(collection, mentions, known, portraits, parts)
    answered = {face: person for face, person in known.answers.items() if person is not None}
    placer = Placer(mentions, known, spellings, portraits, parts, pins, profiles)
    found = placer.place({index: answered[face] for face, index in tied.items()})
    found.person[:] = found.person[mentions.first]

    for face, index in mentions.of_region.items():
        refused = {-1, *known.rejections.get(face, ())}
        if face in collection.imported and found.person[index] not in refused:
            answered[face] = int(found.person[index])
    _tie_the_rest(collection, mentions, known, spellings, found, answered, tied)
    merges = found.merges
    if not collection.earlier:
        merges = merges + find_look_alikes(mentions, known, found.person, profiles, portraits)

    holders = len(profiles.weight) + mentions.spelling
    used, person = np.unique(
        np.append(np.arange(len(known)), np.where(mentions.holds_place, holders, found.person)),
        return_inverse=True,
    )
    number = {old: new for new, old in enumerate(used.tolist())}
    person = person[len(known) :]
    folders = habits.get("folders") or folder_worth(collection, mentions, portraits, found)
    answers = {face: number[one] for face, one in answered.items() if one in number}
    return Grouping(
        person,
        found.certainty[mentions.first],
        mention_weights(mentions, folders),
        portraits.face,
        np.append(profiles.weight, 0)[np.minimum(used, len(profiles.weight))],
        person_ceilings(mentions, known, person, len(used), pins, answers, folders),
        known.answers | answers,
        tied,
        [(number[a], number[b], p) for a, b, p in merges if a in number and b in number],
        [(number[one], members, p) for one, members, p in found.splits if one in number],
        {"rough": rough.habits, "folders": folders},
    )


def _tie_the_rest(
    collection: Collection,
    mentions: Mentions,
    known: KnownPeople,
    spellings: Spellings,
    found: Identities,
    answered: dict[int, int],
    tied: dict[int, int],
) -> None:
    """An answered face also takes a mention that is part of its name, if that is nobody else."""
    times = np.bincount(found.person + 1)[found.person + 1] if answered else np.zeros(0)
    taken = set(tied.values())

    def could_take(index: int, names: list[str]) -> bool:
        spelling = mentions.spelling[index]
        if spellings.is_bare[spelling]:
            is_free = not found.recognised[index]
        else:
            is_free = times[index] == 1 and found.person[index] >= len(known)
        name = mentions.given[index].name
        return is_free and any(kinship_of(name, own) in PARTS_OF_A_NAME for own in names)

    for face in sorted(answered.keys() - tied.keys(), key=mentions.face_marks.__getitem__):
        person, region = answered[face], mentions.of_region.get(face)
        names = known.all[person].names if region is None else [mentions.given[region].name]
        here = [
            index
            for index in mentions.in_photo(collection.photo_of_face[face])
            if mentions.is_listed[index] and not mentions.holds_place[index]
        ]
        own = [index for index in here if found.person[index] == person]
        for index in own[:1] or [index for index in here if could_take(index, names)]:
            if index not in taken:
                found.person[index], tied[face] = person, index
                taken.add(index)
                break
