"""Each face's person, probability and status, and the questions left for the user."""

from collections.abc import Sequence

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.naming.assign import SURE, FaceNames
from mildml.naming.people.grouping import Grouping
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.labels import completeness
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.unknown import group_unknown
from mildml.naming.records import Collection, Merge, Person, Split, Status
from mildml.naming.spellings import kinship_of

MOST_CANDIDATES = 5
LEAST_CANDIDATE = 0.005
RELATED_IS_ONE = 0.7  # that a caption's faceless name means the like-named person in the photo


class Faces:
    """The namer's result, less the doubt about whose each mention is."""

    def __init__(
        self,
        collection: Collection,
        mentions: Mentions,
        known: KnownPeople,
        grouping: Grouping,
        people: Sequence[Person | None],
        names: FaceNames,
    ) -> None:
        self._collection, self._mentions, self._known = collection, mentions, known
        self._grouping, self._people, self._names = grouping, people, names
        self._has_name = np.array([person is not None for person in people] + [False])
        answered = np.array(list(grouping.answers), np.intp)
        faces = np.arange(len(names.labels))
        self.label = names.labels.copy()
        self.confidence = self._doubted(faces, self.label, names.confidence)
        self.label[(self.confidence == 0) & self._has_name[self.label]] = -1
        self.label[answered] = [-1 if one is None else one for one in grouping.answers.values()]
        self.confidence[answered] = self._has_name[self.label[answered]]
        self.mention = self._take_mentions()

    def persons(self) -> list[Person | None]:
        people = [*self._people, None]
        return [people[label] for label in self.label.tolist()]

    def statuses(self) -> list[Status]:
        by_rule: list[Status] = ["unknown", "suggested", "named"]
        grades = (self.confidence > 0).astype(int) + (self.confidence >= SURE)
        statuses = [by_rule[grade] for grade in grades.tolist()]
        for face in self._grouping.answers:
            if self.confidence[face]:
                statuses[face] = "confirmed" if face in self._known.answers else "imported"
        return statuses

    def candidates(self) -> list[list[tuple[Person, float]]]:
        """The face's own person first, then the others by probability."""
        names = self._names
        found: list[list[tuple[Person, float]]] = [[] for _ in range(len(self.label))]
        is_open = ~np.isin(names.pair_rows, list(self._grouping.answers))
        is_open &= names.pair_labels != self.label[names.pair_rows]
        others = np.flatnonzero(is_open & (names.pair_probabilities >= LEAST_CANDIDATE))
        faces, labels = names.pair_rows[others], names.pair_labels[others]
        chances = self._doubted(faces, labels, names.pair_probabilities[others])
        order = np.lexsort((labels, -chances))
        for face, label, chance in zip(
            np.append(np.arange(len(found)), faces[order]).tolist(),
            np.append(self.label, labels[order]).tolist(),
            np.append(self.confidence, chances[order]).tolist(),
            strict=True,
        ):
            is_listed = chance >= LEAST_CANDIDATE and len(found[face]) < MOST_CANDIDATES
            if is_listed and (person := self._people[label]):
                found[face].append((person, chance))
        return found

    def unknown_groups(self) -> Indices:
        """Someone whom a list leaves unnamed may be in one, but not someone forgotten."""
        is_blank = np.array([not mention.name for mention in self._mentions.given], bool)
        order = np.argsort(self._mentions.face_marks, kind="stable")
        faces = order[np.isin(self.label[order], [-1, *self._grouping.person[is_blank]])]
        groups = np.full(len(order), -1)
        likeness, photos = self._names.likeness, self._collection.photo_of_face[faces]
        points = likeness.points(self._collection.vectors[faces])
        groups[faces] = group_unknown(points, photos, self._names.groups[faces], likeness)
        return groups

    def splits(self) -> list[Split]:
        splits, face_of = [], np.full(len(self._mentions) + 1, -1)
        face_of[self.mention] = np.arange(len(self.mention))
        for number, members, chance in self._grouping.splits:
            faces = np.sort(face_of[members])
            faces = faces[(faces >= 0) & (self.label[faces] == number)]
            if len(faces) > 1 and (person := self._people[number]):
                splits.append(Split(person, tuple(faces.tolist()), float(chance)))
        return sorted(splits, key=lambda split: -split.probability)

    def late_merges(self) -> list[tuple[int, int, float]]:
        """A name that took no face, in a photo where someone with a related name was recognised.

        The rough naming misses these, as it cannot learn from photos without captions.
        """
        mentions, person = self._mentions, self._grouping.person
        is_faceless = ~np.isin(person, self.label) & ~mentions.holds_place
        photos = self._collection.photo_of_face
        unlisted = (self.mention < 0) & (self.confidence > 0.5)
        merges = []
        for face in np.flatnonzero(unlisted & np.isin(photos, mentions.photo[is_faceless])):
            label, chance = int(self.label[face]), RELATED_IS_ONE * float(self.confidence[face])
            own = self._people[label] if face not in self._known.answers else None
            for index in mentions.in_photo(photos[face]):
                name = mentions.given[index].name
                if is_faceless[index] and own and kinship_of(name, own.name) is not None:
                    merges.append((int(person[index]), label, chance))
        return merges

    def _doubted(self, faces: Indices, labels: Indices, chances: Floats) -> Floats:
        grouping, known = self._grouping, self._known
        photos = self._collection.photo_of_face[faces]
        mention = self._mentions.find(grouping.person, photos, labels)
        chances = chances * np.append(grouping.certainty, 1)[mention] * self._has_name[labels]
        chances = np.minimum(chances, np.append(grouping.ceiling, 0)[labels])
        mortal = [number for number, one in enumerate(known.all) if one.lives]
        limited = np.isin(labels, mortal) | np.isin(faces, list(known.rejections))
        for pair in np.flatnonzero(limited & (chances > 0)).tolist():
            chances[pair] *= known.allows(int(labels[pair]), int(faces[pair]))
        return np.asarray(chances, float)

    def _take_mentions(self) -> Indices:
        """One face takes each mention: the one that the user tied to it, or else the surest.

        Where a photo names someone twice, their face takes the fuller name.
        """
        mentions, grouping = self._mentions, self._grouping
        mention = mentions.find(grouping.person, self._collection.photo_of_face, self.label)
        fullest = np.where(mentions.is_listed, np.arange(len(mentions)), -1)
        first = mentions.find(grouping.person, mentions.photo, grouping.person)
        for again in np.flatnonzero((first != fullest) & mentions.is_listed).tolist():
            name, other = mentions.given[again].name, mentions.given[fullest[first[again]]].name
            if completeness(name) > completeness(other):
                fullest[first[again]] = again
        mention = np.append(fullest, -1)[mention]
        mention[list(grouping.tied)] = list(grouping.tied.values())
        is_tied = np.isin(np.arange(len(mention)), list(grouping.tied))
        order = np.lexsort((mentions.face_marks, -self.confidence, ~is_tied, mention))
        mention[order[1:][np.diff(mention[order]) == 0]] = -1
        return mention


def propose_merges(
    collection: Collection, grouping: Grouping, people: Sequence[Person | None], faces: Faces
) -> list[Merge]:
    """Each pair once, into the one whose name should stay."""

    def standing(number: int) -> tuple[object, ...]:
        person = people[number]
        assert person is not None
        listed, count = person.entry is not None, round(grouping.faces[number], 3)
        return completeness(person.name), person.accepted, listed, count, -number

    merges: dict[tuple[int, int], Merge] = {}
    found = grouping.merges + faces.late_merges()
    for *pair, chance in sorted(found, key=lambda merge: (-round(merge[2], 4), merge)):
        first, second = sorted(map(int, pair), key=standing)
        one, into = people[first], people[second]
        if one and into and frozenset([one.id, into.id]) not in collection.decisions.apart:
            merges.setdefault((first, second), Merge(one, into, float(chance)))
    return list(merges.values())
