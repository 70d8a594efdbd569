"""Which mentions are whose before any faces are compared: by answers, decisions and dates."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mildml.arrays import Flags, Indices
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import Portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.parts import Spellings
from mildml.naming.records import Collection


@dataclass(frozen=True)
class Pins:
    """Per mention."""

    person: Indices  # a known person, or -1
    is_decided: Flags  # not merely what an earlier naming found
    is_firm: Flags  # no face can move it


def tie_answers(
    collection: Collection, mentions: Mentions, known: KnownPeople, spellings: Spellings
) -> dict[int, int]:
    """For the confirmed faces, the mention in their photo that has one of the person's names.

    A single word such as "Bush" may mean another face, unless it is the person's very name.
    """
    photo_of = collection.photo_of_face
    anchored = {(int(photo_of[face]), person) for face, person in known.anchors.items()}
    tied: dict[int, int] = {}  # mention -> face
    for face in sorted(known.answers, key=mentions.face_marks.__getitem__):
        person, photo = known.answers[face], int(photo_of[face])
        if person is None:
            continue
        for index in mentions.in_photo(photo):
            spelling = int(mentions.spelling[index])
            claimants = known.claimants.get(spelling, ())
            if (
                person in claimants
                and mentions.is_listed[index]
                and mentions.first[index] == index
                and index not in tied
                and (not spellings.is_bare[spelling] or spelling == known.spelling_of(person))
                and not any((photo, other) in anchored for other in claimants if other != person)
            ):
                tied[index] = face
                break
    return {face: index for index, face in tied.items()}


def label_answers(
    collection: Collection, mentions: Mentions, known: KnownPeople, tied: dict[int, int]
) -> dict[int, int | None]:
    """The spelling under which each answered or imported face is evidence in the rough naming."""
    times = Counter(mentions.spelling.tolist()) if known.answers else Counter()
    labels: dict[int, int | None] = dict.fromkeys(known.answers)
    for face, person in known.answers.items():
        if face in tied:
            labels[face] = int(mentions.spelling[tied[face]])
        elif person is not None:
            usual = max(map(mentions.spell, known.all[person].names), key=times.__getitem__)
            here = mentions.in_photo(collection.photo_of_face[face])
            labels[face] = None if usual in mentions.spelling[here] else usual
    for face, index in mentions.of_region.items():
        if face in collection.imported:
            labels[face] = int(mentions.spelling[index])
    return labels


def pin_mentions(
    collection: Collection,
    mentions: Mentions,
    known: KnownPeople,
    spellings: Spellings,
    portraits: Portraits,
) -> Pins:
    """Weakest first: an earlier naming, the roster's dates, then what people held when decided."""
    person = known.earlier.copy()
    is_decided, is_firm = np.zeros((2, len(mentions)), bool)
    for face, rejected in known.rejections.items():
        for index in mentions.in_photo(collection.photo_of_face[face]):
            if portraits.face[index] == face and person[index] in rejected:
                person[index] = -1

    listed = {
        spelling: entries
        for spelling, claimants in known.claimants.items()
        if len(entries := [one for one in claimants if known.all[one].lives]) > 1
    }
    for index in np.flatnonzero(np.isin(mentions.spelling, list(listed))).tolist():
        photo = mentions.photo[index]
        living = [one for one in listed[mentions.spelling[index]] if known.alive(one, photo)]
        if len(living) == 1:
            person[index], is_decided[index], is_firm[index] = living[0], True, True

    claims = [
        (portraits.face[index] == face, -one, index)
        for face, one in known.anchors.items()
        for index in mentions.in_photo(collection.photo_of_face[face])
        if one in known.claimants.get(mentions.spelling[index], ())
    ]
    for has_the_face, one, index in sorted(claims):
        if has_the_face or not spellings.is_bare[mentions.spelling[index]]:
            person[index], is_decided[index], is_firm[index] = -one, True, known.is_merged(-one)
    return Pins(person, is_decided, is_firm)
