"""From vectors and listed names to persons and statuses."""

from dataclasses import asdict

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.pairs import Flags
from mildml.naming.people.faces import Matches, match_mentions
from mildml.naming.people.groups import Portraits, group_mentions
from mildml.naming.people.known import KnownPeople, roster_persons
from mildml.naming.people.likeness import Likeness, Vectors, measure_likeness
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.names import Persons, name_persons, unproven_namesakes
from mildml.naming.people.unknown import group_unknown
from mildml.naming.people.verdicts import Verdicts
from mildml.naming.records import Collection, KnownPerson, Listed, Naming

__all__ = ["Collection", "KnownPerson", "Listed", "Naming", "name_collection", "roster_persons"]

PROBABLY_RIGHT = 0.6
UNCLEAR_WEIGHT = 0.5


def name_collection(collection: Collection) -> Naming:
    """Say who each face is, and how surely."""
    habits = collection.habits or {}
    known = KnownPeople(collection.known)
    mentions = Mentions(collection, known)
    matches = match_mentions(collection, mentions, habits.get("namer"))

    likeness = _likeness(collection, mentions, matches)
    faces = likeness.prepare(collection.vectors)
    clear = likeness.is_clear(collection.boxes, collection.detector_scores)
    persons = _find_persons(collection, known, mentions, matches, faces, clear, likeness)
    persons.doubtful[unproven_namesakes(mentions.all, persons.of_mention, known)] = True

    verdicts = Verdicts(collection, known, mentions, matches, persons)
    verdicts.suggest_repeats(faces, clear, likeness)
    rate = verdicts.suggest_known(faces, clear, likeness, habits.get("recurrence"))

    unknown = verdicts.unnamed()
    unknown = unknown[clear[unknown]]
    groups = np.full(len(faces), -1)
    groups[unknown] = group_unknown(faces[unknown], collection.photo_of_face[unknown], likeness)
    return Naming(
        person=verdicts.person,
        caption_name=verdicts.caption_name,
        confidence=verdicts.confidence,
        status=verdicts.status,
        candidates=verdicts.candidates(),
        person_of_name=[[persons.of_mention[i] for i in own] for own in mentions.of_listed],
        proposals=persons.proposals,
        unknown_group=groups,
        habits={"namer": matches.habits, "likeness": asdict(likeness), "recurrence": rate}
        if len(faces)
        else habits,
    )


def _likeness(collection: Collection, mentions: Mentions, matches: Matches) -> Likeness:
    if collection.habits:
        return Likeness(**collection.habits["likeness"])
    labels: dict[str, int] = {}
    named = np.flatnonzero((matches.mention >= 0) & (matches.confidence >= PROBABLY_RIGHT))
    name = np.full(len(matches.mention), -1)
    own = [mentions.all[index].label for index in matches.mention[named].tolist()]
    name[named] = [labels.setdefault(label, len(labels)) for label in own]
    return measure_likeness(
        collection.vectors,
        name,
        collection.boxes,
        collection.detector_scores,
        collection.weak_features,
    )


def _find_persons(
    collection: Collection,
    known: KnownPeople,
    mentions: Mentions,
    matches: Matches,
    faces: Vectors,
    clear: Flags,
    likeness: Likeness,
) -> Persons:
    given = [mention.answered or mention.settled or "" for mention in mentions.all]
    if all(given):
        return Persons(given, np.zeros(len(given), bool), [])
    named: Indices = np.flatnonzero(matches.mention >= 0)
    portraits = Portraits(
        np.zeros((len(given), faces.shape[1]), np.float32),
        np.zeros(len(given)),
        np.array([mention.photo for mention in mentions.all], np.intp),
    )
    portraits.faces[matches.mention[named]] = faces[named]
    weights = matches.confidence * np.where(clear, 1, UNCLEAR_WEIGHT)
    portraits.weights[matches.mention[named]] = weights[named]
    groups = group_mentions(mentions.all, portraits, likeness, known)
    refused = {
        int(matches.mention[face]): {known.current(person) for person in persons}
        for face, persons in collection.rejections.items()
    }
    return name_persons(mentions.all, groups, portraits, likeness, known, refused)
