"""Decide each face's person and status, from the strongest evidence down."""

from collections import defaultdict

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.pairs import Flags
from mildml.naming.people.faces import Matches
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.likeness import Likeness, Vectors, gather
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.names import Persons
from mildml.naming.people.namesakes import best_of_each
from mildml.naming.people.suggestions import MOST_CONFIDENCE, find_repeats, recognise
from mildml.naming.records import Collection

MOST_CANDIDATES = 5
LEAST_CANDIDATE = 0.005
LIKELY = 0.5
WORTH_SUGGESTING = 0.6
WORTH_A_SECOND_LOOK = 0.85
SURE_OF_REPEATED = 0.985
DOUBTFUL_CONFIDENCE = 0.6  # the name is right, but it may be a namesake's


class Verdicts:
    """Starts from the user's word and the captions; the methods then add what faces alone say."""

    def __init__(
        self,
        collection: Collection,
        known: KnownPeople,
        mentions: Mentions,
        matches: Matches,
        persons: Persons,
    ) -> None:
        self._collection, self._known, self._mentions = collection, known, mentions
        self._matches, self._persons = matches, persons
        self._photo: list[int] = collection.photo_of_face.tolist()
        self._rejected = {
            face: {known.current(person) for person in rejected}
            for face, rejected in collection.rejections.items()
        }
        size = len(self._photo)
        self.person: list[str | None] = [None] * size
        self.caption_name: list[str | None] = [None] * size
        self.confidence = np.zeros(size)
        self.status = ["unknown"] * size
        self._chances: list[dict[str, float]] = [{} for _ in range(size)]
        self._shown: set[tuple[int, str]] = set()  # photo, person
        self._follow_answers()
        self._follow_captions()

    def candidates(self) -> list[list[tuple[str, float]]]:
        return [
            sorted(chances.items(), key=lambda entry: -entry[1])[:MOST_CANDIDATES]
            for chances in self._chances
        ]

    def unnamed(self) -> Indices:
        return np.flatnonzero([person is None for person in self.person])

    def suggest_repeats(self, faces: Vectors, clear: Flags, likeness: Likeness) -> None:
        """Where a photo shows a person twice, one face has the name and the other is suggested."""
        matches = self._matches
        best = best_of_each(matches.pair_mention, matches.pair_probability)
        best = best[matches.pair_probability[best] > 0.1]
        best = best[np.argsort(matches.pair_probability[best], kind="stable")]
        mention_of = dict(np.column_stack([matches.pair_face, matches.pair_mention])[best].tolist())
        originals = np.array(list(mention_of), np.intp)
        repeats: dict[int, list[tuple[int, float]]] = defaultdict(list)
        photos, open_faces = self._collection.photo_of_face, self._open()
        for original, other, chance in find_repeats(
            faces, photos, originals[clear[originals]], open_faces, likeness
        ):
            repeats[original].append((other, chance))

        for original, others in repeats.items():
            index = mention_of[original]
            person = self.person[original] or self._persons.of_mention[index]
            others = [(f, p) for f, p in others if not self.person[f] and self._allows(f, person)]
            # The namer shared the name's probability among the faces, each of which is the person.
            # What it gave to other names stays with them: these may be twins.
            chances = self._chances[original]
            shared = sum(self._chances[face].get(person, 0) * chance for face, chance in others)
            own = chances.get(person, 0.0)
            room = min(1 - sum(chances.values()), self._mentions.all[index].weight - own)
            total = own + min(shared, max(room, 0))
            if self.person[original] is None:
                free = original not in self._collection.answers and self._allows(original, person)
                if not free or total < LIKELY or self._is_shown(original, person):
                    continue
                self._give(original, person, index, total, "suggested")
            if self.status[original] == "suggested" and not self._persons.doubtful[index]:
                self.confidence[original] = self._chances[original][person] = total
                if others and total >= SURE_OF_REPEATED:
                    self.status[original] = "named"
            for other, chance in others:
                chance = min(chance * self.confidence[original], MOST_CONFIDENCE)
                self._give(other, person, None, chance, "suggested")

    def suggest_known(
        self, faces: Vectors, clear: Flags, likeness: Likeness, rate: float | None
    ) -> float | None:
        """Suggest persons known from other photos. Returns the rate that `recognise` used."""
        vouched = np.isin(
            np.arange(len(clear)), [*self._mentions.answers, *self._mentions.imported]
        )
        rows = np.flatnonzero((clear | vouched) & (self.confidence >= LIKELY))
        # A doubtful name is kept, but whom else the face resembles is worth showing beside it.
        doubted = np.flatnonzero((self.confidence > 0) & (self.confidence < WORTH_A_SECOND_LOOK))
        asked = np.append(self._open(), doubted)
        if len(rows) == 0 or len(asked) == 0:
            return rate
        numbers: dict[str | None, int] = {}
        sets = [numbers.setdefault(self.person[row], len(numbers)) for row in rows.tolist()]
        names = [str(name) for name in numbers]
        gallery = gather(faces, rows, np.array(sets), self.confidence[rows], len(names))
        open_faces: list[int] = asked.tolist()

        def allowed(row: int, number: int) -> bool:
            face, person = open_faces[row], names[number]
            # A person whom the caption names is left to the namer.
            taken = self._is_shown(face, person) or self._is_listed(face, person)
            return self._allows(face, person) and not taken

        found, rate = recognise(
            faces[asked], 1 - self.confidence[asked], gallery, likeness, allowed, rate
        )
        for row, number, chance in sorted(found, key=lambda entry: -entry[2]):
            face, person = open_faces[row], names[number]
            if chance >= WORTH_SUGGESTING and self.person[face] is None:
                self._give(face, person, None, chance, "suggested")
            else:
                # Short of the person already given, who stays the first candidate.
                self._add_chance(face, person, min(chance, 0.99 * self.confidence[face] or 1))
        return rate

    def _follow_answers(self) -> None:
        for face, person in self._collection.answers.items():
            if person:
                person = self._known.current(person)
                self._give(face, person, self._mentions.answers[face], 1.0, "confirmed")
        for face, index in self._mentions.imported.items():
            person = self._persons.of_mention[index]
            if person not in self._rejected.get(face, ()):
                repeated = face in self._mentions.answers
                self._give(face, person, None if repeated else index, 1.0, "imported")

    def _follow_captions(self) -> None:
        matches, persons = self._matches, self._persons
        likely = matches.pair_probability >= LEAST_CANDIDATE
        columns = matches.pair_face, matches.pair_mention, matches.pair_probability
        for face, index, chance in zip(*(c[likely].tolist() for c in columns), strict=True):
            person = persons.of_mention[index]
            if self.person[face] is None and self._allows(face, person):
                chances = self._chances[face]
                chances[person] = min(chances.get(person, 0.0) + chance, 1.0)

        named = np.flatnonzero(matches.mention >= 0)
        named = named[np.argsort(-matches.confidence[named], kind="stable")]
        given = named, matches.mention[named], matches.confidence[named], matches.sure[named]
        for face, index, chance, sure in zip(*(c.tolist() for c in given), strict=True):
            person = persons.of_mention[index]
            if self.person[face] is None and self._allows(face, person):
                if persons.doubtful[index] or self._is_shown(face, person):
                    chance, sure = min(chance, DOUBTFUL_CONFIDENCE), False
                self._give(face, person, index, chance, "named" if sure else "suggested")

    def _give(self, face: int, person: str, index: int | None, chance: float, status: str) -> None:
        self.person[face], self.confidence[face], self.status[face] = person, chance, status
        self.caption_name[face] = None if index is None else self._mentions.all[index].written
        self._shown.add((self._photo[face], person))
        self._add_chance(face, person, chance)

    def _add_chance(self, face: int, person: str, chance: float) -> None:
        """Set one candidate's probability. The others shrink if there is no room for it."""
        chances = self._chances[face]
        chances.pop(person, None)
        others = [other for other in chances if other != self.person[face]]
        excess = sum(chances.values()) + chance - 1
        if excess > 0 and others:
            kept = max(1 - excess / sum(chances[other] for other in others), LEAST_CANDIDATE)
            chances.update({other: kept * chances[other] for other in others})
        chances[person] = float(chance)

    def _open(self) -> Indices:
        """The faces that have no person, and of which the user has not said so."""
        return np.setdiff1d(self.unnamed(), np.array(list(self._collection.answers), np.intp))

    def _allows(self, face: int, person: str) -> bool:
        return person not in self._rejected.get(face, ()) and self._known.could_appear(
            person, self._collection.dates[self._photo[face]]
        )

    def _is_shown(self, face: int, person: str) -> bool:
        return (self._photo[face], person) in self._shown

    def _is_listed(self, face: int, person: str) -> bool:
        indices = self._mentions.in_photo[self._photo[face]]
        return any(self._persons.of_mention[index] == person for index in indices)
