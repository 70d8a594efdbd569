"""Group mentions into persons, where their spellings and their faces agree."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.neighbours import nearest
from mildml.naming.pairs import Flags, Floats
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.likeness import KIN, FaceSets, Likeness, Vectors, gather
from mildml.naming.people.mentions import Mention
from mildml.naming.people.namesakes import MOST_LOOKS, split_namesakes
from mildml.naming.people.spellings import Kinship, read_spelling, related_spellings

SURE = 0.98
WORTH_PROPOSING = 0.4
# The odds that two related spellings are one person, before their faces are seen.
ODDS = {Kinship.FULLER: 6.0, Kinship.NEAR: 1.0, Kinship.WITHIN: 1.5, Kinship.SINGLE: 0.7}
ODDS_ACROSS_GENERATIONS = 0.3  # "Jr." on one side only
MOST_TRUST = 0.97
# A wrongly named face is sometimes the very person it is compared with: relatives pose together.
MIX_UP = 0.03
CANDIDATES = 4
# One face with a full name is not enough to rename a crowd of faces with a short one.
MOST_BARE_PER_FULL = 10
USUAL_SHARE = 0.8


@dataclass(frozen=True)
class Portraits:
    """The face that the namer gave each mention."""

    faces: Vectors  # zero where it gave none
    weights: Floats  # the probability that the face is right; 0 where there is none
    photos: Indices

    def gather(self, rows: Indices, sets: Indices, count: int) -> FaceSets:
        return gather(self.faces, rows, sets, self.weights[rows], count)


@dataclass(frozen=True)
class Groups:
    of_mention: Indices
    doubtful: Flags  # per mention: its spelling is several people's, and its face does not tell
    proposals: list[tuple[int, int, float]]  # group, into group, probability


def group_mentions(
    mentions: list[Mention], portraits: Portraits, likeness: Likeness, known: KnownPeople
) -> Groups:
    """Split each spelling into namesakes, merge related spellings, then place the bare names."""
    spellings = _Spellings(mentions, known)
    is_bare = spellings.is_bare[spellings.of_mention]
    answered = np.array([mention.answered is not None for mention in mentions], bool)
    group, doubtful = np.zeros(len(mentions), np.intp), np.zeros(len(mentions), bool)

    def split(rows: Indices) -> Indices:
        """Give the rows groups of their own, and return each group's spelling."""
        spelling = spellings.of_mention[rows]
        faces, weights = portraits.faces[rows], portraits.weights[rows]
        person, doubtful[rows] = split_namesakes(
            faces, weights, answered[rows], spelling, spellings.is_surname, likeness
        )
        codes, group[rows] = np.unique(spelling * MOST_LOOKS + person, return_inverse=True)
        return np.asarray(codes // MOST_LOOKS)

    full, bare = np.flatnonzero(~is_bare), np.flatnonzero(is_bare)
    spelling_of_part = split(full)
    parts: dict[int, list[int]] = defaultdict(list)
    for part in np.unique(group[full[portraits.weights[full] > 0]]).tolist():
        parts[int(spelling_of_part[part])].append(part)
    count = len(spelling_of_part)
    merger = _Merger(portraits, full, group[full], count, likeness)
    proposals = merger.merge(spellings, parts)
    group[full] = merger.root[group[full]]

    guess, probability, usual = _guess_bare(spellings, bare, parts, merger)
    placed = (probability >= SURE) | usual
    group[bare], doubtful[bare] = guess, placed & (probability < SURE)
    left = bare[~placed]
    split(left)
    group[left] += count
    proposals += _propose_bare(group[left], guess[~placed], probability[~placed], portraits, left)
    return Groups(group, doubtful, proposals)


class _Spellings:
    """The distinct spellings, where case, accents and punctuation make no difference."""

    def __init__(self, mentions: list[Mention], known: KnownPeople) -> None:
        names = list(dict.fromkeys(mention.spelling for mention in mentions))
        read = [read_spelling(name) for name in names]
        keys: dict[str, int] = {}
        numbers = [keys.setdefault(spelling.key, len(keys)) for spelling in read]
        number_of = dict(zip(names, numbers, strict=True))
        self.of_mention = np.array([number_of[mention.spelling] for mention in mentions], np.intp)
        self.listed = {number_of[name] for name in names if known.has_entry_named(name)}
        whole = self.listed | {n for n, s in zip(numbers, read, strict=True) if len(s.words) > 1}

        self.odds: dict[tuple[int, int], float] = {}
        self.fuller: dict[int, set[int]] = defaultdict(set)
        self.is_bare, self.is_surname = np.zeros((2, len(keys)), bool)
        for short, long, kinship in related_spellings(names):
            first, second = numbers[short], numbers[long]
            if first == second or second not in whole:
                continue
            if first not in whole:
                self.fuller[first].add(second)
                self.is_bare[first] = True
                self.is_surname[first] |= read[short].words[0] == read[long].words[-1]
            elif kinship != Kinship.SINGLE:
                one_generation = read[short].generation == read[long].generation
                odds = ODDS[kinship] if one_generation else ODDS_ACROSS_GENERATIONS
                self.odds[first, second] = odds
        # "George Bush" is the less likely to be one longer name, the more of them there are.
        longer = Counter(short for short, _ in self.odds)
        self.odds = {pair: odds / longer[pair[0]] for pair, odds in self.odds.items()}


class _Merger:
    """Merges parts, each the mentions of one person under one spelling, into groups."""

    def __init__(
        self, portraits: Portraits, rows: Indices, part: Indices, count: int, likeness: Likeness
    ) -> None:
        self.portraits, self.rows, self.part, self.likeness = portraits, rows, part, likeness
        self.root = np.arange(count)
        seen = portraits.weights[rows] > 0.5
        self.photos: dict[int, set[int]] = defaultdict(set)
        for one, photo in np.column_stack([part, portraits.photos[rows]])[seen].tolist():
            self.photos[one].add(photo)

    def merge(
        self, spellings: _Spellings, parts: dict[int, list[int]]
    ) -> list[tuple[int, int, float]]:
        """From the largest part down, each joins at most one larger one, so none bridges two."""
        links = [
            (first, second, odds)
            for (short, long), odds in spellings.odds.items()
            for first in parts.get(short, ())
            for second in parts.get(long, ())
        ]
        if not links:
            return []
        sets = self.portraits.gather(self.rows, self.part, len(self.root))
        first, second = np.array([link[:2] for link in links]).T
        ratio = self.likeness.compare(sets, first, second, KIN)
        odds = np.array([link[2] for link in links])
        odds *= _discounted(ratio, sets.trust[first] * sets.trust[second])
        rank = np.argsort(np.argsort(-sets.weight, kind="stable"))
        small = np.where(rank[first] > rank[second], first, second)
        options: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for link in np.argsort(rank[small], kind="stable").tolist():
            options[int(small[link])].append((first[link] + second[link] - small[link], odds[link]))

        listed = {part for spelling in spellings.listed for part in parts.get(spelling, ())}
        proposals = []
        for part, larger in options.items():
            by_group: dict[int, float] = defaultdict(float)
            for other, value in larger:
                group = int(self.root[other])
                side_by_side = not self.photos[part].isdisjoint(self.photos[group])
                if not side_by_side and not (part in listed and group in listed):
                    by_group[group] = max(by_group[group], value)
            best = max(by_group, key=by_group.__getitem__, default=part)
            probability = float(by_group[best] / (1 + sum(by_group.values())))
            if probability >= SURE:
                self.root[part] = best
                self.photos[best] |= self.photos.pop(part)
                if part in listed:
                    listed.add(best)
            elif probability >= WORTH_PROPOSING:
                proposals.append((part, best, probability))
        return proposals


def _discounted(log_ratio: Floats, trust: Floats) -> Floats:
    """A likelihood ratio, allowing for faces that do not belong to their names."""
    ratio, wrong = np.exp(np.minimum(log_ratio, 30)), 1 - np.minimum(trust, MOST_TRUST)
    return np.asarray(((1 - wrong) * ratio + wrong) / (1 + wrong * MIX_UP * (ratio - 1)))


def _guess_bare(
    spellings: _Spellings, bare: Indices, parts: dict[int, list[int]], merger: _Merger
) -> tuple[Indices, Floats, Flags]:
    """Photo by photo, whose name a single word is.

    Returns a group, its probability, and whether the word nearly always means that group.
    """
    portraits, likeness = merger.portraits, merger.likeness
    groups = portraits.gather(merger.rows, merger.root[merger.part], len(merger.root))
    word = spellings.of_mention[bare]
    candidates = np.full((len(bare), CANDIDATES), -1)
    cosine, first_odds = np.zeros((2, len(bare), CANDIDATES))
    order = np.argsort(word, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(word[order])) + 1) if len(bare) else ():
        related = [part for name in spellings.fuller[word[rows[0]]] for part in parts.get(name, ())]
        if related and portraits.weights[bare[rows]].any():
            own = np.unique(merger.root[related])
            own = own[np.argsort(-groups.weight[own], kind="stable")]
            found, values = nearest(groups.direction[own], portraits.faces[bare[rows]], CANDIDATES)
            found[portraits.weights[bare[rows]] == 0] = np.arange(found.shape[1])
            shares = groups.weight[own] / groups.weight[own].sum()
            taken = rows, slice(found.shape[1])
            candidates[taken], cosine[taken] = own[found], np.maximum(values, -1)
            first_odds[taken] = ODDS[Kinship.SINGLE] * shares[found]
    if not first_odds.any():
        return candidates[:, 0], np.zeros(len(bare)), np.zeros(len(bare), bool)

    weights = portraits.weights[bare]
    ratio = _discounted(
        likeness.log_ratio(cosine, groups.length[candidates], kin=KIN),
        weights[:, None] * groups.trust[candidates],
    )
    for row in np.flatnonzero((weights > 0.5) & (candidates[:, 0] >= 0)).tolist():
        photo = portraits.photos[bare[row]]
        ratio[row] *= [photo not in merger.photos[group] for group in candidates[row].tolist()]
    _, meaning = np.unique(word[:, None] * (len(merger.root) + 1) + candidates, return_inverse=True)
    odds = first_odds
    for _ in range(3):
        chances = odds * ratio / (1 + (odds * ratio).sum(axis=1, keepdims=True))
        # What the word means in the other photos is the prior for this one.
        favourite = chances == chances.max(axis=1, keepdims=True)
        votes = favourite * (chances.sum(axis=1) * weights)[:, None] * (chances > 0.5)
        times = np.bincount(meaning.ravel(), votes.ravel())[meaning] - votes
        nobody = weights - votes.sum(axis=1)
        odds = (first_odds + times) / (1 + np.bincount(word, nobody)[word] - nobody)[:, None]

    best = np.arange(len(bare)), chances.argmax(axis=1)
    probability, guess = chances[best], candidates[best]
    outnumbered = times[best] > MOST_BARE_PER_FULL * groups.weight[guess]
    probability[outnumbered] = np.minimum(probability[outnumbered], SURE - 0.01)
    share = times[best] / (np.bincount(word, weights)[word] - weights + 1)
    return guess, probability, (share >= USUAL_SHARE) & (probability > 0.5) & ~outnumbered


def _propose_bare(
    group: Indices, guess: Indices, probability: Floats, portraits: Portraits, rows: Indices
) -> list[tuple[int, int, float]]:
    weights = portraits.weights[rows]
    shares = probability * weights / np.maximum(np.bincount(group, weights)[group], 1e-9)
    totals: dict[tuple[int, int], float] = defaultdict(float)
    for one, other, share in zip(group.tolist(), guess.tolist(), shares.tolist(), strict=True):
        totals[one, other] += share
    return [(*pair, total) for pair, total in totals.items() if total >= WORTH_PROPOSING]
