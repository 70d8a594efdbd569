"""The mentions in parts, each of one spelling and one look, which go to a person together."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.parse import run_starts
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import LEAST_IN_A_LOOK, MOST_LOOKS, Portraits, find_looks
from mildml.naming.people.mentions import Mentions
from mildml.naming.spellings import (
    Kinship,
    is_family_word,
    is_surname_in,
    read_spelling,
    related_spellings,
)

# The odds that two related spellings are one person, before their faces are seen.
ODDS = {Kinship.FULLER: 6.0, Kinship.NEAR: 1.0, Kinship.WITHIN: 1.5, Kinship.SINGLE: 0.7}
ODDS_ACROSS_GENERATIONS = 0.3  # "Jr." on one side only
COPY_COSINE = 0.93


class Spellings:
    """How the collection's spellings relate. A bare one is a single word of a fuller name."""

    def __init__(self, mentions: Mentions, known: KnownPeople) -> None:
        names = sorted(mentions.spelling_of_name)
        number = [mentions.spelling_of_name[name] for name in names]
        read = [read_spelling(name) for name in names]
        whole = {n for n, spelling in zip(number, read, strict=True) if len(spelling.words) > 1}
        self.is_word = np.ones(len(mentions.keys), bool)
        self.is_word[list(whole)] = False
        whole |= {mentions.spell(name) for k in known.all for e in k.lives for name in e.aliases}
        whole |= {mentions.spell(entry.name) for k in known.all for entry in k.lives}

        self.related: dict[int, dict[int, float]] = defaultdict(dict)  # with their odds
        self.is_bare, self.is_surname, self.is_family = np.zeros((3, len(mentions.keys)), bool)
        self.is_family[number] = [is_family_word(spelling) for spelling in read]
        for short, long, kinship in related_spellings(names):
            one, other = number[short], number[long]
            if one == other or other not in whole:
                continue
            if one not in whole:
                self.related[one][other] = ODDS[Kinship.SINGLE]
                self.is_bare[one] = True
                self.is_surname[one] |= is_surname_in(read[short].words[0], read[long])
            elif kinship != Kinship.SINGLE:
                one_generation = read[short].generation == read[long].generation
                odds = ODDS[kinship] if one_generation else ODDS_ACROSS_GENERATIONS
                self.related[one][other] = self.related[other][one] = odds


@dataclass(frozen=True)
class Parts:
    """Part `p` is `mentions[start[p] : start[p + 1]]`."""

    mentions: Indices
    start: Indices
    recurring: Indices  # the mentions whose face is in a look
    # Per part.
    spelling: Indices
    pinned: Indices  # the known person that it is pinned to, or -1
    sums: Vectors
    weight: Floats
    is_look: Flags  # its faces resemble each other
    photos: Floats  # what it is worth as evidence: its weight, or one photo's if all are copies

    def __len__(self) -> int:
        return len(self.spelling)

    def members(self, part: int) -> Indices:
        return self.mentions[self.start[part] : self.start[part + 1]]


def find_parts(
    rows: Indices,
    pinned: Indices,
    mentions: Mentions,
    portraits: Portraits,
    spellings: Spellings,
    known: KnownPeople,
) -> Parts:
    """A face that resembles no other follows its name's commonest look, unless several people may
    bear that name: it is then a part of its own.
    """
    spelling = mentions.spelling[rows]
    group = np.unique(spelling * (len(known) + 1) + pinned[rows] + 1, return_inverse=True)[1]
    is_shared = spellings.is_bare.copy()
    is_shared[[one for one, people in known.claimants.items() if len(people) > 1]] = True
    undisputed = ~np.isin(portraits.face[rows], list(known.rejections))
    look = np.full(len(rows), -1)
    look[undisputed] = find_looks(portraits, rows[undisputed], group[undisputed])

    weights = np.zeros((len(rows) and group.max() + 1, MOST_LOOKS))
    np.add.at(weights, (group[look >= 0], look[look >= 0]), portraits.weight[rows[look >= 0]])
    recurring = rows[look >= 0]
    has_look = weights.sum(axis=1)[group] > 0
    follows = (look < 0) & has_look & ~is_shared[spelling]
    look[follows] = weights.argmax(axis=1)[group[follows]]
    alone = (look < 0) & is_shared[spelling] & (portraits.weight[rows] >= LEAST_IN_A_LOOK)
    code = np.where(alone, -1 - np.arange(len(rows)), group * (MOST_LOOKS + 1) + look + 1)
    _, first, part = np.unique(code, return_index=True, return_inverse=True)

    counted = ~follows & (undisputed | alone)
    sums, weight = portraits.add_up(rows[counted], part[counted], len(first))
    # Part of the spread between faces is always left, even with vectors that barely vary.
    closest = (1 + max(COPY_COSINE, (1 + portraits.likeness.own) / 2)) / 2
    copies = np.einsum("ij,ij->i", sums, sums) > closest * weight**2
    return Parts(
        rows[np.argsort(part, kind="stable")],
        run_starts(np.bincount(part)),
        recurring,
        spelling[first],
        pinned[rows[first]],
        sums,
        weight,
        look[first] >= 0,
        np.where(copies, np.minimum(weight, 1), weight),
    )
