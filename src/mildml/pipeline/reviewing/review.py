"""A review in progress: answers are saved at once, and spread to related faces afterwards."""

from collections.abc import Collection, Sequence
from itertools import count
from threading import Condition
from typing import NamedTuple

from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.pipeline.forgetting import forget_person
from mildml.pipeline.reviewing.answers import Answer, Receipt, save_answer, undo_answer
from mildml.pipeline.reviewing.drawing import draw_face
from mildml.pipeline.reviewing.indexes import Indexes, current_indexes
from mildml.pipeline.reviewing.neighbourhood import load_namer, name_around
from mildml.pipeline.reviewing.questions import Questions
from mildml.store.people import photos_involving, refuse_former_name, rename_person, typed_name
from mildml.store.photos import mark_stale, stale_photos
from mildml.store.project import Project
from mildml.store.review.answers import awaits_review, is_known

_UNDO_DEPTH = 1_000
# A merge can change thousands of photos. In pieces, it does not hold up the answers after it.
_PHOTOS_PER_PIECE = 120
# More than this is left by an interrupted `mildml name`, which is better at finishing it.
_MOST_LEFT_OVER = 5_000
_SECONDS_BETWEEN_LOOKS = 1.0


class Change(NamedTuple):
    photos: Sequence[int]
    people: Sequence[str] = ()
    groups: Sequence[int] = ()
    number: int | None = None  # of the answer


class Review:
    """Any thread may answer, through a connection of its own. One thread spreads."""

    def __init__(self, project: Project) -> None:
        self.settled = 0  # questions that answers to others have made needless
        self.trouble = ""  # why the last answer did not spread
        self._turn = Condition()
        self._pending: list[Change] = []
        self._answered: set[int] = set()
        self._receipts: dict[int, Receipt] = {}
        self._reached: dict[int | None, set[int]] = {}  # the photos that each answer changed
        self._numbers = count(1)
        self._stopped = False
        self._indexes: Indexes | None = None
        self._naming: tuple[object, object]
        self._catch_up(project)

    def answer(self, project: Project, answer: Answer) -> tuple[int, Receipt]:
        """Save an answer. The number is for `undo`."""
        receipt = save_answer(project, answer)
        with self._turn:
            number = next(self._numbers)
            self._receipts[number], self._reached[number] = receipt, set(receipt.photos)
            self._receipts.pop(number - _UNDO_DEPTH, None)
            self._reached.pop(number - _UNDO_DEPTH, None)
            self._answered.update(receipt.standing)
            self._expect(Change(receipt.photos, receipt.people, receipt.groups, number))
        return number, receipt

    def undo(self, project: Project, number: int) -> None:
        receipt = self._receipts.get(number)
        if receipt is None:
            raise MildMLError("That answer can no longer be undone. Change it in its photo.")
        with self._turn:
            reached = sorted(self._reached[number])
        with project.transaction():
            undo_answer(project, receipt)
            mark_stale(project, reached)
        with self._turn:
            self._receipts.pop(number, None)
            self._expect(Change(reached, receipt.people, receipt.groups))

    def draw(self, project: Project, photo_id: int, box: Box) -> int:
        face_id = draw_face(project, photo_id, box)
        self._expect(Change([photo_id]))
        return face_id

    def rename(self, project: Project, person: str, name: str, *, merge: bool) -> str:
        """Rename a person or, only if `merge` says so, make them one with somebody else."""
        name = typed_name(name)
        with project.transaction():
            _require(project, person)
            if merge:
                _require(project, name)
            elif name != person and is_known(project, name, pictured=True):
                raise MildMLError(f"{name} is somebody already. Merge the two if they are one.")
            else:
                refuse_former_name(project, name, unless_of=person)
            photos = photos_involving(project, person)
            rename_person(project, person, name)
        self._expect(Change(photos, [name]))
        return name

    def forget(self, project: Project, person: str) -> int:
        _require(project, person)
        return forget_person(project, person)

    def next_question(self, project: Project, skipped: Collection[int] = ()) -> int | None:
        """The best face to ask about, other than those that unspread answers may yet settle."""
        with self._turn:
            photos = [photo for change in self._pending for photo in change.photos]
            # Asked again, such a face would take its name back, and so on without end.
            displaced = [face for receipt in self._receipts.values() for face in receipt.displaced]
        passed = self.questions.near(photos).union(skipped, displaced)
        while faces := self.questions.ranked(50, but=passed):
            for face in faces:
                if awaits_review(project, face):
                    return face
            passed.update(faces)
        return None

    @property
    def is_spreading(self) -> bool:
        return bool(self._pending)

    def wait(self, seconds: float) -> None:
        """Until every answer has spread, or the time is up."""
        with self._turn:
            self._turn.wait_for(lambda: not self._pending, seconds)

    def spread(self, project: Project) -> None:
        """Name the photos around the latest change that awaits it."""
        change = self._pending[-1] if self._pending else None
        try:
            if self._naming != _last_naming(project):
                self._catch_up(project)
            if change and self._indexes:
                self._spread(project, change, self._indexes)
        finally:
            with self._turn:
                if change:
                    self._pending.remove(change)
                if not self._pending:
                    self._answered.clear()
                self._turn.notify_all()

    def keep_spreading(self, project: Project) -> None:
        """Until `stop`. What fails to spread stays stale, for the next start or `mildml name`."""
        loaded = False
        while not self._stopped:
            try:
                if not loaded:
                    loaded = True
                    load_namer(project, self.questions.ranked(1))
                self.spread(project)
            except Exception as error:  # whatever it was, later answers still get their turn
                self.trouble = f"Your answers are saved, but other faces were not updated: {error}"
            with self._turn:
                self._turn.wait_for(lambda: self._pending or self._stopped, _SECONDS_BETWEEN_LOOKS)

    def stop(self) -> None:
        with self._turn:
            self._stopped = True
            self._turn.notify_all()

    def _spread(self, project: Project, change: Change, indexes: Indexes) -> None:
        photos, people, groups, number = change
        done = name_around(project, photos, people=people, groups=groups, indexes=indexes)
        self._naming = indexes.habits, _last_naming(project)[1]
        self.settled += len(self.questions.update(project, done.named) - self._answered)
        self.trouble = ""
        with self._turn:
            if number in self._receipts:
                self._reached[number] |= done.changed
            elif number:  # It was undone while it spread.
                self._expect(Change(sorted(done.changed), people, groups))

    def _expect(self, change: Change) -> None:
        with self._turn:
            for start in range(0, len(change.photos), _PHOTOS_PER_PIECE):
                piece = change.photos[start : start + _PHOTOS_PER_PIECE]
                self._pending.append(change._replace(photos=piece))
            self._turn.notify_all()

    def _catch_up(self, project: Project) -> None:
        """Start from what is stored: by an earlier review, or by a command beside this one."""
        self._naming = _last_naming(project)
        last, self._indexes = self._indexes, current_indexes(project, self._indexes)
        self.questions = Questions(project, self._indexes.faces if self._indexes else None)
        stale, unheeded = set(stale_photos(project)), project.setting("changes", 0)
        with self._turn:
            if self._indexes is not last and unheeded:
                # A whole naming began before the last answers, and replaced what they had settled.
                for number, receipt in list(self._receipts.items())[-unheeded:]:
                    self._expect(Change(receipt.photos, receipt.people, receipt.groups, number))
            stale.difference_update(*(change.photos for change in self._pending))
            if len(stale) <= _MOST_LEFT_OVER:
                self._expect(Change(sorted(stale)))


def _last_naming(project: Project) -> tuple[object, object]:
    """Changes whenever any program names faces."""
    return project.setting("habits"), project.setting("changes")


def _require(project: Project, person: str) -> None:
    if not is_known(project, person):
        raise MildMLError(
            f"Nobody in the project is called {person}. Another tab may have been first."
        )
