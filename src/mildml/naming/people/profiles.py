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
# A wrongly named face is sometimes the very person it is compared with: relatives pose together.
MIX_UP = 0.03
AGED_COSINE = 0.25  # what is left of one person's likeness between two ages that do not match
USUAL_AGEING = 0.3  # the share of people with two such looks, until the collection shows its own
WELL_PHOTOGRAPHED, LEAST_LOOK = 3.5, 1.3
AGEING_YEARS = 8
CLEAR_MATCH, MOST_LOG_RATIO = 3.0, 9.0  # beyond the second, twins match as well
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
        ageing: list[float] | None,
    ) -> None:
        self._mentions, self._known, self._dates = mentions, known, collection.dates
        self._portraits, self._parts = portraits, parts
        self._likeness, self._photo_of_face = portraits.likeness, collection.photo_of_face
        self._faces_by_photo = np.argsort(self._photo_of_face, kind="stable")
        self._face_start = run_starts(np.bincount(self._photo_of_face, None, len(mentions.start)))
        self.are_weak = collection.weak_features
        self.sums = np.vstack([np.zeros((len(known), parts.sums.shape[1]), np.float32), parts.sums])
        self.weight = np.append(np.zeros(len(known)), parts.weight)
        self._held: dict[int, list[int]] = defaultdict(list)  # parts, by person
        self._confirmed = {person for person in known.answers.values() if person is not None}
        for face in sorted(known.answers, key=mentions.face_marks.__getitem__):
            if (person := known.answers[face]) is not None:
                self.sums[person] += portraits.points[face]
                self.weight[person] += 1
        self.ageing = ageing or _count_ageing(parts)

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
        wrong = 1 - chances.sum()
        likelihoods = chances @ ratios + wrong
        return np.asarray(
            likelihoods if may_age else likelihoods / (1 + wrong * MIX_UP * likelihoods)
        )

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

    def appear_together(self, part: int, person: int) -> bool:
        """Whether a photo of either has one face like the part's and another like the person's."""
        held = [part, *self._held[person][:3]]
        members = np.concatenate([self._parts.members(one)[:MOST_PHOTOS_SEARCHED] for one in held])
        photos = np.unique(self._mentions.photo[members])
        start = run_starts(np.diff(self._face_start)[photos])
        photo = run_numbers(start)
        faces = self._faces_by_photo[self._face_start[photos][photo] + run_places(start)]
        both = [len(self._known) + part, person]
        like = self._ratios(self._portraits.points[faces], np.ones(len(faces)), both)
        first, second = (like > np.exp(CLEAR_MATCH)).T & (like[:, ::-1] < 1).T
        return not set(photo[first].tolist()).isdisjoint(photo[second].tolist())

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
        with_two, well_photographed = self.ageing
        # The name in question is itself one of those counted.
        share = (max(with_two - 1, 0) + USUAL_AGEING) / max(well_photographed, 1)
        explained = [self._known.is_merged(one) or self._years_apart(part, one) for one in people]
        return np.where(explained, 1.0, share * np.exp(np.clip(left, -1, 1))) * (lengths > 0)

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


def _count_ageing(parts: Parts) -> list[float]:
    """How many well photographed names have a second look, and how many there are."""
    is_large = parts.is_look & (parts.photos >= LEAST_LOOK)
    size = len(parts) and parts.spelling.max() + 1
    enough = np.bincount(parts.spelling, parts.photos * is_large, size) >= WELL_PHOTOGRAPHED
    groups = np.unique(
        np.column_stack([parts.spelling, parts.pinned])[is_large], axis=0, return_counts=True
    )
    with_two = np.unique(groups[0][groups[1] > 1, 0])
    return [float(enough[with_two].sum()), float(enough.sum())]
