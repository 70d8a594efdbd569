"""Whom each face cannot be, by the user's word."""

from collections import defaultdict

import numpy as np

from mildml.naming.people.grouping import Grouping
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Collection


def rule_out(
    collection: Collection, mentions: Mentions, known: KnownPeople, grouping: Grouping
) -> dict[int, set[int]]:
    """The rejections, and what follows from keeping two people apart.

    They may look the same, so a photo that lists only one of them does not lose that face to the
    other.
    """
    number_of = {own.person.id: number for number, own in enumerate(known.all)}
    apart: dict[int, set[int]] = defaultdict(set)
    for couple in collection.decisions.apart:
        numbers = {number_of[id] for id in couple if id in number_of}
        for number in numbers:
            apart[number] |= numbers - {number}

    ruled_out = {face: set(people) for face, people in known.rejections.items()}
    for index in np.flatnonzero(np.isin(grouping.person, list(apart)) & (grouping.portrait >= 0)):
        listed = grouping.person[mentions.in_photo(mentions.photo[index])].tolist()
        if others := apart[grouping.person[index]].difference(listed):
            ruled_out.setdefault(int(grouping.portrait[index]), set()).update(others)
    return {face: people for face, people in ruled_out.items() if face not in grouping.answers}
