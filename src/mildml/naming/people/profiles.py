"""What each person looks like so far, and how likely it is that some faces are theirs."""

from collections import defaultdict
from statistics import median

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.bags.parse import run_starts
from mildml.naming.pairs import run_numbers, run_places
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import Portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.parts import Parts
from mildml.naming.records import Collection

KIN = 0.03  # of two people with related names, the share who are close family
MOST_TRUST = 0.97  # that a mention's face is right
TRUST_PER_PHOTO = 0.85  # in a look, whose photos may share one mistake
LEAST_MIX_UP, MOST_MIX_UP = 0.003, 0.1
AGED_COSINE = 0.25  # what is left of one person's likeness between two ages that do not match
# One person's faces are this alike within a few years, and less in photos that span a lifetime.
STEADY_COSINE, AGEING_PER_COSINE, FACES_OF_DOUBT = 0.56, 5.0, 2.0
AGEING_YEARS = 8
CLEAR_MATCH = 20.0  # a likelihood ratio
MOST_LOG_RATIO = 9.0  # a twin would match as well
MOST_PHOTOS_SEARCHED = 200


class Profiles:
    """Sums of faces: first the known people's, then that of the person whom each part may found."""

    def __init__(
        self,
        collection: Collection,
        mentions: Mentions,
        known: KnownPeople,
        portraits: Portraits,
        parts: Parts,
    ) -> None:
        self._mentions, self._known, self._dates = mentions, known, collection.dates
        self._portraits, self._parts = portraits, parts
        self._likeness, self._photo_of_face = portraits.likeness, collection.photo_of_face
        self._faces_by_photo = np.argsort(self._photo_of_face, kind="stable")
        self._face_start = run_starts(np.bincount(self._photo_of_face, None, len(mentions.start)))
        self._spelling_of_face = np.full(len(portraits.points), -1)
        likely = portraits.weight > 0.5
        self._spelling_of_face[portraits.face[likely]] = mentions.spelling[likely]
        self.are_weak = collection.weak_features
        self.sums = np.vstack([np.zeros((len(known), parts.sums.shape[1]), np.float32), parts.sums])
        self.weight = np.append(np.zeros(len(known)), parts.weight)
        self._held: dict[int, list[int]] = defaultdict(list)  # parts, by person
        self._confirmed: dict[int, list[int]] = defaultdict(list)  # faces, by person
        for face in sorted(known.answers, key=mentions.face_marks.__getitem__):
            if (person := known.answers[face]) is not None:
                self._confirmed[person].append(face)
                self.sums[person] += portraits.points[face]
                self.weight[person] += 1
        # The share of people with looks that do not match, which few faces cannot show to be low.
        varying = AGEING_PER_COSINE * (STEADY_COSINE - self._likeness.own)
        self._ageing = min(max(varying, FACES_OF_DOUBT / (parts.weight.sum() + 1)), 1)
        # Such photos are a family's, whose like-named members pose together: this is the chance
        # that a wrongly named face is the very person it is compared with.
        self.mix_up = min(max(self._ageing, LEAST_MIX_UP), MOST_MIX_UP)

    def is_confirmed(self, person: int) -> bool:
        return person in self._confirmed

    def add(self, part: int, person: int) -> None:
        self._held[person].append(part)
        if person != len(self._known) + part:
            self.sums[person] += self._parts.sums[part]
            self.weight[person] += self._parts.weight[part]

    def fall_back_on_anchors(self) -> None:
        """Someone whose captions have all changed is still known by the faces that they held."""
        faceless = self.weight == 0
        for face, person in self._known.anchors.items():
            if faceless[person]:
                self.sums[person] += self._portraits.points[face]
                self.weight[person] += 1

    def likelihoods(self, part: int, people: list[int], may_age: bool = False) -> Floats:
        """How much likelier the part's faces are if it is each person than if it is someone new.

        With `may_age` it has their very name, so a mismatch may be the years between them.
        """
        parts = self._parts
        if parts.is_look[part]:
            sums, weights = parts.sums[part][None], parts.weight[part][None]
            chances = trust_in(parts.photos[part][None])
        else:
            pairs = self._pairs(parts.members(part)[:20])[0]
            sums, weights = (
                self._portraits.points[self._portraits.faces[pairs]],
                np.ones(len(pairs)),
            )
            chances = self._portraits.probabilities[pairs]
            chances = chances * MOST_TRUST / max(chances.sum(), MOST_TRUST)
        ratios = self._ratios(sums, weights, people)
        if may_age:
            ratios += self._aged(part, sums, people)
            # One confirmed face vouches for its look, however few of the person's faces have it.
            for column, person in enumerate(people):
                if parts.is_look[part] and person in self._confirmed:
                    faces = self._portraits.points[self._confirmed[person]]
                    best = self._likeness.log_ratio(sums, weights, faces, 1, KIN).max()
                    ratios[0, column] = max(ratios[0, column], np.exp(min(best, MOST_LOG_RATIO)))
        else:
            wrong = 1 - np.outer(chances, trust_in(self.weight[people]))
            ratios /= 1 + wrong * self.mix_up * ratios * (self.weight[people] > 0)
        return np.asarray(chances @ ratios + 1 - chances.sum())

    def mention_likelihoods(self, members: Indices, people: list[int]) -> Floats:
        """As `likelihoods`, for each of some mentions on its own."""
        pairs, owner = self._pairs(members)
        points = self._portraits.points[self._portraits.faces[pairs]]
        chances = MOST_TRUST * self._portraits.probabilities[pairs, None]
        likelihoods = np.ones((len(members), len(people)))
        np.add.at(
            likelihoods, owner, chances * (self._ratios(points, np.ones(len(pairs)), people) - 1)
        )
        return np.maximum(likelihoods, 1 - MOST_TRUST)

    def meetings(self, part: int, person: int) -> tuple[int, float]:
        """The photos of either that have one face like the part's and another like the person's.

        Returns those in which neither face has another name, and the largest share of all.
        """
        portraits, both = self._portraits, [len(self._known) + part, person]
        unclaimed, shares = 0, [0.0]
        for one in part, *self._held[person][:1]:
            members = self._parts.members(one)[:MOST_PHOTOS_SEARCHED]
            photos = self._mentions.photo[members]
            start = run_starts(self._face_start[photos + 1] - self._face_start[photos])
            photo = run_numbers(start)
            faces = self._faces_by_photo[self._face_start[photos][photo] + run_places(start)]
            ratios = self._ratios(portraits.points[faces], np.ones(len(faces)), both)
            first, second = (ratios > CLEAR_MATCH).T & (ratios[:, ::-1] < 1).T
            is_free = np.isin(self._spelling_of_face[faces], [-1, self._parts.spelling[part]])
            unclaimed += len(np.intersect1d(photo[first & is_free], photo[second & is_free]))
            shares.append(len(np.intersect1d(photo[first], photo[second])) / len(photos))
        return unclaimed, max(shares)

    def _pairs(self, members: Indices) -> tuple[Indices, Indices]:
        """The places of the mentions' possible faces in the portraits, and whose each is."""
        first = self._portraits.start[members]
        start = run_starts(self._portraits.start[members + 1] - first)
        owner = run_numbers(start)
        return first[owner] + run_places(start), owner

    def _ratios(self, sums: Vectors, weights: Floats, people: list[int]) -> Floats:
        """Sets by people. A person whose one face may be wrong is only as much evidence."""
        weight = self.weight[people]
        log_ratios = self._likeness.log_ratio(
            sums[:, None], weights[:, None], self.sums[people][None], weight[None], KIN
        )
        trust = np.minimum(weight, 1)
        return np.asarray(trust * np.exp(np.minimum(log_ratios, MOST_LOG_RATIO)) + 1 - trust)

    def _aged(self, part: int, sums: Vectors, people: list[int]) -> Floats:
        """What age adds to the ratios: more if some likeness is left, and if others age too."""
        others = self.sums[people]
        lengths = np.outer(np.linalg.norm(sums, axis=1), np.linalg.norm(others, axis=1))
        cosines = sums @ others.T / np.maximum(lengths, 1e-9)
        left = (cosines - AGED_COSINE / 2) * AGED_COSINE / self._likeness.spread**2
        explained = [self._known.is_merged(one) or self._years_apart(part, one) for one in people]
        return np.where(explained, 1.0, self._ageing * np.exp(np.clip(left, -1, 1))) * (lengths > 0)

    def _years_apart(self, part: int, person: int) -> bool:
        if not self._parts.is_look[part] or not self._held[person]:
            return False
        years = []
        for one in part, self._held[person][0]:
            photos = self._mentions.photo[self._parts.members(one)[:MOST_PHOTOS_SEARCHED]]
            periods = filter(None, (self._dates[photo] for photo in photos.tolist()))
            years.append([(first.year + last.year) / 2 for first, last in periods])
        return all(years) and abs(median(years[0]) - median(years[1])) >= AGEING_YEARS


def trust_in(photos: Floats) -> Floats:
    """The probability that a look which is worth so many photos is really that of its name."""
    return np.asarray(1 - (1 - TRUST_PER_PHOTO) ** np.minimum(photos, 4))
