"""A review in progress: each decision spreads to nearby faces at once, and then to all.

One thread names the photos around each decision. Another names the whole project whenever the
user pauses, so that the page comes to rest where `mildml name` would.
"""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from threading import Condition, Lock, Thread

from mildml.pipeline.decisions import Entry
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing.indexes import FaceIndex, Indexes, current_indexes
from mildml.pipeline.reviewing.neighbourhood import load_namer, name_around
from mildml.pipeline.updating import needs_whole_naming
from mildml.store.freshness import load_habits, read_clock, stale_photos
from mildml.store.project import Project

# A merge can change thousands of photos. In pieces, it does not hold up the answers after it.
_PHOTOS_PER_PIECE = 120
# More than this is better left to a whole naming.
_MOST_LEFT_OVER = 5_000
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_OF_PAUSE = 2.0
_SECONDS_TO_FINISH = 3  # what has not spread by then does so at the next start

# Called with the photos that have new results, or with None for all.
Listener = Callable[[Project, Collection[int] | None], object]


class Review:
    """Any thread may decide, through a connection of its own, and then call `follow`."""

    def __init__(self, project: Project) -> None:
        self.trouble = ""  # why the last decision did not spread
        self._turn, self._stepping = Condition(), Lock()
        self._pending: list[Entry] = []
        self._decided_at = 0.0
        self._stopped = False
        self._listeners: list[Listener] = []
        self._threads: list[Thread] = []
        self._indexes: Indexes | None = current_indexes(project)
        self._namings = read_clock(project).namings  # that the listeners know of
        self._behind = bool(self._indexes and self._left_over(project))
        self._unsettled = needs_whole_naming(project)
        self._failed_at: int | None = None

    @property
    def faces(self) -> FaceIndex | None:
        return self._indexes.faces if self._indexes else None

    @property
    def is_spreading(self) -> bool:
        return bool(self._pending) or self._behind

    @property
    def is_resting(self) -> bool:
        return not (self.is_spreading or self._unsettled)

    @property
    def pending_photos(self) -> list[int]:
        """Those of the decisions that have yet to spread."""
        with self._turn:
            return [photo for entry in self._pending for photo in entry.photos]

    def on_named(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def follow(self, entry: Entry) -> None:
        """Take note of a decision that was just made or undone."""
        with self._turn:
            self._pending.append(entry)
            self._decided_at, self._unsettled = time.monotonic(), True
            self._turn.notify_all()

    def wait(self, seconds: float) -> None:
        """Until every decision has spread to the faces near it, or the time is up."""
        with self._turn:
            self._turn.wait_for(lambda: not self.is_spreading, seconds)

    def spread(self, project: Project) -> None:
        """Name the photos around the latest decision that awaits it, or else some stale ones."""
        with self._stepping:
            entry, behind = self._pending[-1] if self._pending else None, False
            try:
                self._catch_up(project)
                photos = entry.photos if entry else []
                photos = photos[:_PHOTOS_PER_PIECE] or self._left_over(project)[:_PHOTOS_PER_PIECE]
                clock = read_clock(project)
                if self._indexes and photos and clock.now > clock.named:
                    people = entry.people if entry else ()
                    done = name_around(project, photos, people=people, indexes=self._indexes)
                    self._tell(project, self._namings + done.namings, done.named)
                    self.trouble, behind = "", bool(self._left_over(project))
            finally:
                with self._turn:
                    if entry:
                        self._pending.remove(entry)
                    self._behind = behind
                    self._turn.notify_all()

    def rest(self, project: Project) -> None:
        """Do here and now all that the two threads would."""
        while self.is_spreading:
            self.spread(project)
        self._settle(project)

    def start(self, folder: Path) -> None:
        for work in (self._keep_spreading, self._keep_settling):
            self._threads.append(Thread(target=_run, args=[work, folder], daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        with self._turn:
            self._stopped = True
            self._turn.notify_all()
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _keep_spreading(self, project: Project) -> None:
        self._attempt(load_namer, project)
        while not self._stopped:
            self._attempt(self.spread, project)
            with self._turn:
                self._turn.wait_for(
                    lambda: self.is_spreading or self._stopped, _SECONDS_BETWEEN_LOOKS
                )

    def _keep_settling(self, project: Project) -> None:
        while not self._stopped:
            if not self.is_spreading and time.monotonic() > self._decided_at + _SECONDS_OF_PAUSE:
                self._attempt(self._settle, project)
            with self._turn:
                self._turn.wait_for(lambda: self._stopped, _SECONDS_BETWEEN_LOOKS)

    def _attempt(self, step: Callable[[Project], None], project: Project) -> None:
        try:
            step(project)
        except Exception as error:  # whatever it was, later decisions still get their turn
            self.trouble = f"Your answers are saved, but other faces were not updated: {error}"

    def _settle(self, project: Project) -> None:
        """Name the whole project if that is due, unless a command is about to."""
        now = read_clock(project).now
        if now != self._failed_at and needs_whole_naming(project) and not project.is_busy():
            self._unsettled, self._failed_at = True, now
            name_everything(project, give_way=True)
            self._failed_at = None
        with self._stepping:
            self._catch_up(project)
        with self._turn:
            self._unsettled = self._failed_at is None and needs_whole_naming(project)

    def _catch_up(self, project: Project) -> None:
        """Take in the results of a whole naming, or of another program."""
        namings = read_clock(project).namings
        if namings != self._namings:
            self._indexes = current_indexes(project, self._indexes)
            self._tell(project, namings, None)

    def _tell(self, project: Project, namings: int, photo_ids: Collection[int] | None) -> None:
        self._namings = namings
        for listener in self._listeners:
            listener(project, photo_ids)

    def _left_over(self, project: Project) -> list[int]:
        """Stale photos that no command is working on, and that can be named without the rest."""
        stale = stale_photos(project)
        fit = stale and len(stale) <= _MOST_LEFT_OVER and load_habits(project)
        return stale if fit and not project.is_busy() else []


def _run(work: Callable[[Project], None], folder: Path) -> None:
    with Project(folder) as project:
        work(project)
