"""Which question to ask next: the one that settles the most faces for its effort."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import chain, islice
from threading import RLock
from typing import Literal, NamedTuple

from mildml.pipeline.reviewing import worth
from mildml.store.project import Project
from mildml.store.review.doubts import Doubt, doubts_in
from mildml.store.review.faces import faces_grouped_with, unknown_groups
from mildml.store.review.people import FaceCounts, Pair, count_faces, open_pairs

Kind = Literal["photo", "people", "group", "merge", "split", "face"]
Topic = int | str  # a face, or the key of a pair

_MOST_FACES, _MOST_PEOPLE = 30, 12  # in one grid, which should fit a window
# A person's first answers settle many of their other faces, and one person's faces tend to be wrong
# together. So a grid starts with a few of each, and then takes as many as are confirmed.
_FIRST_FACES = 2
_COMPARED = 12  # the best photos, whose worth is worked out afresh
# A face that is worth less than this share of a grid's rate waits: the answer may well settle it.
_LEAST_SHARE = 0.5


class Question(NamedTuple):
    kind: Kind
    rate: float
    doubts: Sequence[Doubt] = ()  # of a face, a photo or some people
    faces: Sequence[int] = ()  # of a group
    pair: Pair | None = None

    @property
    def topics(self) -> list[Topic]:
        """What skipping it passes over."""
        pair = [f"{self.pair.person}:{self.pair.other}"] if self.pair else []
        return [*pair, *self.faces, *(doubt.face for doubt in self.doubts)]


class Ranking:
    """Ids by their rates. It is sorted after a change, so that asking is quick."""

    def __init__(self) -> None:
        self.rates: dict[int, float] = {}
        self.best_first: list[int] = []

    def sort(self) -> None:
        self.best_first = sorted(sorted(self.rates), key=self.rates.__getitem__, reverse=True)


class Questions:
    """What awaits review. Any thread may update it or ask."""

    def __init__(self, project: Project) -> None:
        self._lock = RLock()
        self._in_photo: dict[int, list[Doubt]] = {}
        self._claims: dict[int, dict[int, Doubt]] = defaultdict(dict)  # by person, then by face
        self._groups: list[list[int]] = []
        self._pairs: list[Question] = []
        # For a first choice: by photo, its best face and all its faces; by person, their best.
        self._faces, self._photos, self._people = Ranking(), Ranking(), Ranking()
        self._counts: dict[int, FaceCounts] = {}  # by person
        self.waiting = 0  # faces
        self.update(project, None)

    def update(self, project: Project, photo_ids: Collection[int] | None) -> None:
        """Take in the new results of these photos, or of all."""
        groups, pairs = unknown_groups(project), _pair_questions(project)
        with self._lock:
            self._read_photos(project, photo_ids)
            self._groups, self._pairs = groups, pairs
            doubtful = {doubt.face for doubts in self._in_photo.values() for doubt in doubts}
            self.waiting = len(doubtful.union(*groups))

    def next(
        self,
        project: Project,
        skipped: Collection[Topic] = (),
        unsettled: Iterable[int] = (),
        kind: Kind | None = None,
    ) -> Question | None:
        """The best question, but for what the answers in the `unsettled` photos may yet settle."""
        with self._lock:
            passed = {*skipped, *self._near(unsettled)}
            while True:
                offers = self._offers(project, passed)
                allowed = (offer for offer in offers if kind in (None, offer.kind))
                best = max(allowed, key=lambda offer: offer.rate, default=None)
                # Another tab may have been there since.
                if not (best and self._read_photos(project, {one.photo for one in best.doubts})):
                    return best

    def _near(self, photo_ids: Iterable[int]) -> set[int]:
        doubts = [doubt for id in photo_ids for doubt in self._in_photo.get(id, ())]
        people = {doubt.person for doubt in doubts if doubt.person}
        return {doubt.face for doubt in doubts}.union(*(self._claims[id] for id in people))

    def _read_photos(self, project: Project, photo_ids: Collection[int] | None) -> bool:
        """Returns whether anything has changed."""
        fresh = defaultdict(list)
        for doubt in sorted(doubts_in(project, photo_ids)):
            fresh[doubt.photo].append(doubt)
        photos = {*self._in_photo, *fresh} if photo_ids is None else photo_ids
        changed = [id for id in photos if fresh.get(id) != self._in_photo.get(id)]
        people = set(self._claims) if photo_ids is None else set()
        for id in changed:
            people.update(self._replace(id, fresh[id]))
        self._counts |= count_faces(project, people)
        for person in people:
            self._people.rates.pop(person, None)
            if row := self._row(person, ()):
                self._people.rates[person] = row[0].probability
        if people or changed:
            for ranking in self._faces, self._photos, self._people:
                ranking.sort()
        return bool(changed)

    def _replace(self, photo: int, doubts: list[Doubt]) -> list[int]:
        """Returns the people concerned."""
        earlier = self._in_photo.pop(photo, [])
        self._faces.rates.pop(photo, None)
        self._photos.rates.pop(photo, None)
        for doubt in earlier:
            if doubt.person:
                del self._claims[doubt.person][doubt.face]
        for doubt in doubts:
            if doubt.person:
                self._claims[doubt.person][doubt.face] = doubt
        if doubts:
            self._in_photo[photo] = doubts
            self._faces.rates[photo] = max(worth.of_face(doubt).rate for doubt in doubts)
        if question := self._about_photo(photo, ()):
            self._photos.rates[photo] = question.rate
        return [doubt.person for doubt in (*earlier, *doubts) if doubt.person]

    def _offers(self, project: Project, passed: Collection[Topic]) -> Iterator[Question]:
        faces = (
            Question("face", worth.of_face(doubt).rate, [doubt])
            for photo in self._faces.best_first
            for doubt in sorted(self._in_photo[photo], key=lambda doubt: -doubt.chance)
            if doubt.face not in passed
        )
        photos = (self._about_photo(id, passed) for id in self._photos.best_first)
        groups = (_about_group(project, faces, passed) for faces in self._groups)
        pairs = (
            question
            for question in self._pairs
            if question.topics[0] not in passed
            and question.pair
            and question.pair in open_pairs(project, question.pair.person)
        )
        for photo in islice(filter(None, photos), _COMPARED):
            yield photo
            yield _about_least_sure([one for one in photo.doubts if one.face not in passed])
        for offers in faces, groups, pairs, [self._about_people(passed)]:
            yield from islice(filter(None, offers), 1)

    def _about_photo(self, photo: int, passed: Collection[Topic]) -> Question | None:
        doubts = [one for one in self._in_photo.get(photo, ()) if one.person]
        unasked = [doubt for doubt in doubts if doubt.face not in passed]
        if len(unasked) < 2:
            return None
        # The page shows the others too, so they add to the effort.
        rate = worth.Worth(worth.of_photo(unasked).gain, worth.of_photo(doubts).effort).rate
        return Question("photo", rate, doubts)

    def _row(self, person: int, passed: Collection[Topic]) -> list[Doubt]:
        """The person's likeliest faces. One face with nothing to compare it to needs its photo."""
        doubts = [doubt for face, doubt in self._claims[person].items() if face not in passed]
        doubts.sort(key=lambda doubt: (-doubt.probability, doubt.face))
        counts = self._counts[person]
        most = min(max(counts.confirmed, _FIRST_FACES), _MOST_FACES)
        return doubts[:most] if len(doubts) + counts.sure > 1 else []

    def _about_people(self, passed: Collection[Topic]) -> Question | None:
        """The likeliest faces of one person or of several, each person's together."""
        rows = (self._row(person, passed) for person in self._people.best_first)
        offered = chain.from_iterable(islice(filter(None, rows), _MOST_PEOPLE))
        doubts: list[Doubt] = []
        for doubt in nlargest(_MOST_FACES, offered, key=lambda doubt: doubt.probability):
            gain, effort = worth.of_person([doubt])
            if doubts and gain / effort < _LEAST_SHARE * worth.of_person(doubts).rate:
                break
            doubts.append(doubt)
        sizes = Counter(doubt.person for doubt in doubts)
        doubts.sort(key=lambda doubt: (-sizes[doubt.person], doubt.person))
        if len(doubts) < 2:
            return None
        return Question("people", worth.of_person(doubts).rate, doubts)


def _about_least_sure(doubts: Sequence[Doubt]) -> Question:
    """Where a row is in doubt, one answer often puts it right for less than moving its names."""
    least, *others = sorted(doubts, key=lambda doubt: doubt.probability)
    return Question("face", worth.of_face(least, others).rate, [least])


def _about_group(project: Project, known: list[int], passed: Collection[Topic]) -> Question | None:
    if any(face in passed for face in known):
        return None
    faces = faces_grouped_with(project, known[0])[:_MOST_FACES]
    if len(faces) < 2 or any(face in passed for face in faces):
        return None
    return Question("group", worth.of_group(len(faces)).rate, faces=faces)


def _pair_questions(project: Project) -> list[Question]:
    pairs = open_pairs(project)
    people = {id for pair in pairs for id in pair[:2] if id}
    sizes = {id: counts.all for id, counts in count_faces(project, people).items()}
    questions = [
        Question("merge" if pair.other else "split", worth.of_pair(pair, moved).rate, pair=pair)
        for pair in pairs
        for moved in [min(sizes[pair.person], sizes[pair.other]) if pair.other else len(pair.faces)]
    ]
    return sorted(questions, key=lambda question: -question.rate)
