"""Two names for one face: a maiden and a married name, or "Grandma" and "Ida Rowe"."""

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Indices
from mildml.naming.neighbours import nearest, unit_length
from mildml.naming.people.identities import WORTH_PROPOSING
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import Portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.profiles import KIN, Profiles, trust_in

SECOND_NAMES = 0.5  # the prior odds that a person is in the collection under another name too
MIX_UP = 0.03  # the chance that a wrongly named face is the very person it is compared with
LEAST_WEIGHT = 0.7
NEIGHBOURS = 3


def find_look_alikes(
    mentions: Mentions,
    known: KnownPeople,
    person: Indices,
    profiles: Profiles,
    portraits: Portraits,
) -> list[tuple[int, int, float]]:
    """(person, into, probability) where the faces match and no photo names both."""
    people = np.union1d(np.arange(len(known)), person[person >= 0])
    people = people[profiles.weight[people] >= LEAST_WEIGHT]
    if len(people) < 2:
        return []
    directions = unit_length(profiles.sums[people])
    found, cosines = nearest(directions, directions, NEIGHBOURS + 1)
    rows, places = np.nonzero(cosines > portraits.likeness.own / 2)
    pairs = np.unique(np.sort(people[np.column_stack([rows, found[rows, places]])]), axis=0)
    one, other = pairs[pairs[:, 0] != pairs[:, 1]].T

    sums, weight = profiles.sums, profiles.weight
    log_ratio = portraits.likeness.log_ratio(
        sums[one], weight[one], sums[other], weight[other], KIN
    )
    ratio = np.exp(np.minimum(log_ratio, 30))
    wrong = 1 - trust_in(weight[one]) * trust_in(weight[other])
    odds = SECOND_NAMES / len(people) * ratio / (1 + wrong * MIX_UP * ratio)
    named = np.flatnonzero(person >= 0)
    photos = csr_array(
        (np.ones(len(named)), (person[named], mentions.photo[named])),
        (len(weight), len(mentions.start)),
    )
    chances = odds / (1 + odds)
    kept = np.flatnonzero(chances >= WORTH_PROPOSING)
    kept = kept[(photos[one[kept]] * photos[other[kept]]).sum(axis=1) == 0]
    return list(zip(one[kept].tolist(), other[kept].tolist(), chances[kept].tolist(), strict=True))
