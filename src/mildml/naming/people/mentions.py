"""The mentions of a collection, with the user's word on persons translated into them.

The namer chooses among a photo's mentions, while the user speaks of persons. An answer is
therefore tied to the mention that could be that person, or gets a mention of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from mildml.naming.people.known import KnownPeople
from mildml.naming.people.spellings import kinship_of, read_spelling
from mildml.naming.records import Collection, Listed
from mildml.position import Position


@dataclass(slots=True)
class Mention:
    """One person as named in one photo."""

    photo: int
    written: str | None  # in the caption; None if only an answer or a region names them
    label: str  # what the namer calls them
    spelling: str  # what they are grouped by
    position: Position | None = None
    weight: float = 1.0
    settled: str | None = None  # the person, by an earlier naming or the roster's dates
    answered: str | None = None  # the person, by the user's word on a face
    dated: bool = False  # the date tells which of the roster's namesakes this is


class Mentions:
    """Every photo's mentions, and the constraints on which face is which."""

    def __init__(self, collection: Collection, known: KnownPeople) -> None:
        self._collection, self._known = collection, known
        self._photo_of_face: list[int] = collection.photo_of_face.tolist()
        self._labels: dict[str, str] = {}
        self.all: list[Mention] = []
        self.in_photo: list[list[int]] = [[] for _ in collection.names]
        self.of_listed = [
            [self._add_listed(photo, listed) for listed in names]
            for photo, names in enumerate(collection.names)
        ]
        self.answers: dict[int, int | None] = {}  # face -> mention
        self.imported: dict[int, int] = {}
        self.rejections: dict[int, set[int]] = defaultdict(set)
        self._tie_answers()
        self._tie_rejections()
        self._tie_imported()
        self._exclude_the_absent()

    def _add(self, mention: Mention) -> int:
        """A photo has one mention of each label, however often it is listed."""
        for index in self.in_photo[mention.photo]:
            earlier = self.all[index]
            if earlier.label == mention.label:
                earlier.position = earlier.position or mention.position
                earlier.weight = max(earlier.weight, mention.weight)
                return index
        self.in_photo[mention.photo].append(len(self.all))
        self.all.append(mention)
        return len(self.all) - 1

    def _add_listed(self, photo: int, listed: Listed) -> int:
        spelling, entry = self._look_up(listed.name, photo)
        settled = self._known.current(listed.person) if listed.person else entry
        label = self._label(spelling)
        mention = Mention(photo, listed.name, label, spelling, listed.position, listed.weight)
        mention.settled, mention.dated = settled, entry is not None
        return self._add(mention)

    def _look_up(self, name: str, photo: int) -> tuple[str, str | None]:
        """The roster's spelling of a name, and the entry if the date picks one of several."""
        known = self._known
        entries = known.entries_spelled(name)
        if not entries:
            return name, None
        living = [entry for entry in entries if known.alive(entry, self._collection.dates[photo])]
        spellings = {known.roster[entry].name for entry in living or entries}
        spelling = spellings.pop() if len(spellings) == 1 else name
        picked = len(living) == 1 and len(known.entries_spelled(spelling)) > 1
        return spelling, known.current(living[0]) if picked else None

    def _label(self, spelling: str) -> str:
        """Spellings that the user merged share a label, so that the namer pools their faces."""
        if not self._known.renames:
            return spelling
        if spelling not in self._labels:
            person = self._known.renames.get(spelling, spelling)
            self._labels[spelling] = self._usual_spelling(person)
        return self._labels[spelling]

    @cached_property
    def _times_listed(self) -> Counter[str]:
        return Counter(listed.name for names in self._collection.names for listed in names)

    def _usual_spelling(self, person: str) -> str:
        return max(self._known.names_of(person), key=self._times_listed.__getitem__)

    def _distance(self, index: int, person: str) -> int | None:
        """How far a mention is from naming this person; None if it could not."""
        mention = self.all[index]
        if person in (mention.settled, mention.answered):
            return -1
        names = self._known.names_of(person)
        kinships = (kinship_of(name, mention.spelling) for name in names)
        return min((kinship for kinship in kinships if kinship is not None), default=None)

    def _closest_first(self, claims: Iterable[tuple[int, str]]) -> list[tuple[int, int, int]]:
        """(distance, face, mention) for each mention in a face's photo that could be the person."""
        return sorted(
            (distance, face, index)
            for face, person in claims
            for index in self.in_photo[self._photo_of_face[face]]
            if (distance := self._distance(index, person)) is not None
        )

    def _pair_up(self, person_of_face: dict[int, str], taken: set[int]) -> dict[int, int]:
        tied: dict[int, int] = {}
        for _, face, index in self._closest_first(person_of_face.items()):
            if face not in tied and index not in taken:
                tied[face] = index
                taken.add(index)
        return tied

    def _add_unlisted(self, face: int, name: str) -> int:
        photo = self._photo_of_face[face]
        spelling, entry = self._look_up(name, photo)
        label = self._label(spelling)
        return self._add(Mention(photo, None, label, spelling, settled=entry, dated=bool(entry)))

    def _tie_answers(self) -> None:
        answers = self._collection.answers
        self.answers = dict.fromkeys(answers)
        persons = {face: self._known.current(name) for face, name in answers.items() if name}
        tied = self._pair_up(persons, set())
        for face, index in tied.items():
            self.all[index].answered = persons[face]
        for face in sorted(persons.keys() - tied.keys()):
            index = self._add_unlisted(face, self._usual_spelling(persons[face]))
            # Otherwise the photo shows this name twice, and the namer gives a name only once.
            if self.all[index].answered is None:
                self.all[index].answered = persons[face]
                tied[face] = index
        self.answers.update(tied)

    def _tie_rejections(self) -> None:
        for face, persons in self._collection.rejections.items():
            if face not in self.answers:
                for person in map(self._known.current, persons):
                    for _, _, index in self._closest_first([(face, person)])[:1]:
                        self.rejections[face].add(index)

    def _tie_imported(self) -> None:
        names = {
            face: name
            for face, name in self._collection.imported.items()
            if face not in self.answers and not self._was_rejected(face, name)
        }
        persons = {
            face: self._known.current(self._look_up(name, self._photo_of_face[face])[0])
            for face, name in names.items()
        }
        taken = {index for index in self.answers.values() if index is not None}
        self.imported = self._pair_up(persons, taken)
        for face, index in self.imported.items():
            mention = self.all[index]
            spelling = self._look_up(names[face], mention.photo)[0]
            if len(read_spelling(spelling).words) >= len(read_spelling(mention.spelling).words):
                mention.spelling = spelling
        for face in sorted(names.keys() - self.imported.keys()):
            index = self.imported[face] = self._add_unlisted(face, names[face])
            if index in taken:
                self.answers[face] = None
            taken.add(index)

    def _was_rejected(self, face: int, name: str) -> bool:
        return any(
            kinship_of(name, other) is not None
            for person in self._collection.rejections.get(face, ())
            for other in self._known.names_of(self._known.current(person))
        )

    def _exclude_the_absent(self) -> None:
        """A caption may speak of the dead or unborn, but no face is theirs unless someone says."""
        known = self._known
        if not known.roster:
            return
        vouched = {*self.answers.values(), *self.imported.values()}
        absent: dict[int, set[int]] = defaultdict(set)
        for index, mention in enumerate(self.all):
            period = self._collection.dates[mention.photo]
            entries = known.entries_spelled(mention.spelling)
            if (
                entries
                and index not in vouched
                and not any(known.alive(e, period) for e in entries)
            ):
                absent[mention.photo].add(index)
        for face, photo in enumerate(self._photo_of_face):
            if photo in absent and face not in self.answers:
                self.rejections[face] |= absent[photo]
