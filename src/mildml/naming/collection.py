"""From vectors, mentions and decisions to people and statuses."""

from typing import Any

import numpy as np

from mildml.mention import Mention
from mildml.naming.assign import likeness_of
from mildml.naming.model.likeness import Likeness
from mildml.naming.people.grouping import group_mentions
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.labels import label_people
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.namer import Labelling, ask_namer
from mildml.naming.people.rejections import rule_out
from mildml.naming.people.results import Faces, propose_merges
from mildml.naming.records import (
    Collection,
    DecidedPerson,
    Decisions,
    Earlier,
    KnownPerson,
    Merge,
    Naming,
    Person,
    Split,
)

__all__ = [
    "Collection",
    "DecidedPerson",
    "Decisions",
    "Earlier",
    "KnownPerson",
    "Mention",
    "Merge",
    "Naming",
    "Person",
    "Split",
    "likeness_in",
    "name_collection",
]


def name_collection(collection: Collection) -> Naming:
    """Say who each face is, and how surely.

    The mentions are grouped into people first, and the faces are then named after those people.
    """
    habits = collection.earlier.habits if collection.earlier else {}
    mentions = Mentions(collection)
    known = KnownPeople(collection, mentions)
    grouping = group_mentions(collection, mentions, known, habits)
    people = label_people(mentions, known, grouping, keep_known=collection.earlier is not None)

    by_person = Labelling(
        [person.label if person else f"\n{number}" for number, person in enumerate(people)],
        grouping.person,
        grouping.weight,
        known.are_absent(grouping.person),
        grouping.answers,
        rule_out(collection, mentions, known, grouping),
    )
    names = ask_namer(collection, mentions, by_person, habits.get("namer"))
    faces = Faces(collection, mentions, known, grouping, people, names)

    of_mention = [people[number] for number in grouping.person.tolist()]
    return Naming(
        people=[person for person in people if person],
        person=faces.persons(),
        mention=np.append(mentions.rank, -1)[faces.mention],
        confidence=faces.confidence,
        status=faces.statuses(),
        candidates=faces.candidates(),
        unknown_group=faces.unknown_groups(),
        person_of_mention=[
            of_mention[start : start + len(own)]
            for start, own in zip(mentions.start.tolist(), collection.mentions, strict=True)
        ],
        merges=propose_merges(collection, grouping, people, faces),
        splits=faces.splits(),
        habits=grouping.habits | {"namer": names.habits} if len(names.labels) else habits,
    )


def likeness_in(habits: dict[str, Any]) -> Likeness:
    """The measure of faces that a whole naming left in its `habits`."""
    return likeness_of(habits["namer"])
