"""Reading new and changed photos into the project."""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from importlib import import_module
from pathlib import Path

from mildml.archive.catalogue.rows import Row
from mildml.archive.metadata.photo import Metadata
from mildml.archive.scan import PhotoFile
from mildml.captions import MAX_CAPTION_LENGTH, Roster
from mildml.errors import UnreadableFile
from mildml.pipeline.progress import counted
from mildml.pipeline.reading.examine import Examined, Skipped, Task, examine_photos
from mildml.pipeline.reading.inventory import is_unchanged
from mildml.pipeline.reading.mentions import merge_sources
from mildml.pipeline.reading.regions import RegionReader
from mildml.pipeline.reading.rules import RULES_VERSION
from mildml.pipeline.reading.second_look import WAITING, count_people, needs_second_look
from mildml.pipeline.reading.strays import Strays
from mildml.pipeline.reading.tracking import import_regions, same_pixels, track_faces
from mildml.store import photos as stored
from mildml.store.faces import faces_of, photos_with_undescribed_faces
from mildml.store.forgotten import ForgottenNames
from mildml.store.photos import Content, StoredPhoto
from mildml.store.project import Project
from mildml.store.roster import load_roster
from mildml.vision.models import Features

# An interrupted run loses no more work than this, and review never waits long for the database.
_SECONDS_BETWEEN_SAVES = 1.0
_PHOTOS_PER_SAVE = 1_000


@dataclass
class Reader:
    """Reads photos on every core, and saves them as they come."""

    project: Project
    files: Mapping[str, PhotoFile]
    rows: Mapping[str, Row]
    features: Features
    ner: str | None
    jobs: int | None
    cluster: str | None
    progress: bool
    read: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)
    _waiting: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        # Taken now, as reading lets go of edited photos' records for a while.
        self._strays = Strays(self.project, self.features.name)

    def read_changes(self, known: Mapping[str, StoredPhoto]) -> None:
        """Look for faces where the file changed, and for captions where only their source did."""
        root, tasks = self.project.root, []
        answered = stored.answered_without_sketches(self.project)
        for path, file in self.files.items():
            photo = known.get(path)
            if (
                not photo
                or not is_unchanged(photo, file)
                or photo.features != self.features.name
                or photo.id in answered
            ):
                tasks.append(self._face_task(root, file, photo))
            elif (photo.sources, photo.rules) != (self.sources(file), RULES_VERSION):
                tasks.append(Task(path, root, file.companions, find_faces=False))
        if all(is_unchanged(photo, self.files[path]) for path, photo in known.items()):
            self._run(tasks, known)
            return
        # After a renumbering, the record at an edited file's path may be another file's. So these
        # records are let go, and those that nobody claims by its pixels go back to their paths.
        redrawn = self._run([task for task in tasks if task.path in known], known, hold=True)
        released = [known[photo.path].id for photo in redrawn]
        stored.relocate(self.project, missing=released, found=[])
        self._run([task for task in tasks if task.path not in known], known)
        moved = [p for p in redrawn if stored.missing_photo_like(self.project, p.fingerprint)]
        self._save(moved, {})
        unclaimed = {p.path: p for p in stored.stored_photos(self.project, released) if p.missing}
        self._save([photo for photo in redrawn if photo.path not in self.read], unclaimed)

    def look_again(self) -> None:
        """Search once more where a caption names more people than were found."""
        waiting, self._waiting = self._waiting, set()
        self._examine_stored(waiting, "Looking for missed faces")

    def describe_added_faces(self) -> None:
        """Describe the faces that are known only as boxes, from regions or loaded decisions."""
        self._examine_stored(photos_with_undescribed_faces(self.project), "Describing added faces")

    def _examine_stored(self, ids: Iterable[int], doing: str) -> None:
        photos = stored.stored_photos(self.project, ids)
        known = {photo.path: photo for photo in photos if not photo.missing}
        root = self.project.root
        self._run([self._face_task(root, self.files[p], known[p]) for p in known], known, doing)

    def _face_task(self, root: Path, file: PhotoFile, photo: StoredPhoto | None) -> Task:
        if photo is None:
            return Task(file.path, root, file.companions)
        faces = faces_of(self.project, photo.id)
        # A face with no score is a box from a region, or one that the user drew.
        kept = [face for face in faces if face.decided or not face.score]
        boxes = tuple(face.box for face in kept if not face.forgotten)
        size = photo.width, photo.height
        people = count_people(stored.load_caption(self.project, photo.id))
        return Task(file.path, root, file.companions, boxes=boxes, boxes_size=size, people=people)

    def sources(self, file: PhotoFile) -> str:
        """A digest of all that the photo's names come from, besides its own file."""
        row = self.rows.get(file.path)
        said = row and (row.caption, row.people, row.subjects, row.period, row.id)
        sources = file.companions, file.companions_stamp, said, self.ner, self._roster_digest
        return _digest((file.path, sources))

    @cached_property
    def _regions(self) -> RegionReader:
        return RegionReader(self.project)

    @cached_property
    def _roster(self) -> Roster:
        entries = load_roster(self.project)
        return Roster(name for entry in entries for name in (entry.name, *entry.aliases))

    @cached_property
    def _roster_digest(self) -> str:
        return _digest(self._roster.spellings)

    def _run(
        self,
        tasks: Sequence[Task],
        known: Mapping[str, StoredPhoto],
        doing: str = "Reading photos",
        *,
        hold: bool = False,
    ) -> list[Examined]:
        """Examine and save. With `hold`, photos whose pixels changed are returned unsaved."""
        held: list[Examined] = []
        if not tasks:
            return held
        results = examine_photos(tasks, self.features, jobs=self.jobs, cluster=self.cluster)

        def ready() -> Generator[Examined, None, None]:
            for result in counted(results, len(tasks), doing, self.progress):
                before = known.get(result.path)
                if isinstance(result, Skipped):
                    self.skipped[result.path] = result.reason
                    stored.relocate(self.project, missing=[before.id] if before else [], found=[])
                elif (
                    hold and before and result.faces is not None and not same_pixels(before, result)
                ):
                    held.append(result)
                else:
                    yield result

        with closing(results), closing(ready()) as photos:
            import_module("mildml.pipeline.naming")  # takes about as long as the workers to start
            self._save(photos, known)
        return held

    def _save(self, results: Iterable[Examined], known: Mapping[str, StoredPhoto]) -> None:
        forgotten = ForgottenNames(self.project)
        for photos in _batches(results):
            # Names are found before the database is locked: a model can take its time.
            said = []
            for photo in photos:
                metadata, placed = self._regions.read(photo, known.get(photo.path))
                said.append((*self._read_caption(photo, metadata), placed))
            with self.project.transaction():
                for photo, (caption, metadata, placed) in zip(photos, said, strict=True):
                    before = known.get(photo.path)
                    waits = needs_second_look(self.project, photo, before, caption)
                    id = self._save_faces(photo, before)
                    if waits:
                        self._waiting.add(id)
                    import_regions(self.project, id, placed, forgotten)
                    stored.save_caption(self.project, id, forgotten.redact(caption, id))
                    sources = WAITING if waits else self.sources(self.files[photo.path])
                    stored.mark_read(self.project, id, sources, RULES_VERSION, metadata.problems)
            self.read.update(photo.path for photo in photos)

    def _read_caption(self, photo: Examined, metadata: Metadata) -> tuple[stored.Caption, Metadata]:
        row = self.rows.get(photo.path)
        try:
            return merge_sources(photo.path, metadata, row, self.ner, self._roster), metadata
        except UnreadableFile as error:
            rest = replace(metadata, caption="", problems=(*metadata.problems, str(error)))
        if row:
            people = row.people if len(row.people) <= MAX_CAPTION_LENGTH else ""
            row = replace(row, caption="", people=people, subjects="")
        return merge_sources(photo.path, replace(rest, keywords=()), row, None, self._roster), rest

    def _save_faces(self, photo: Examined, before: StoredPhoto | None) -> int:
        """Returns its id. A photo that moved and was edited is known by its pixels or looks."""
        if before and photo.faces is None:
            return before.id
        before = before or stored.missing_photo_like(self.project, photo.fingerprint)
        before = before or self._strays.shown_by(photo)
        file = self.files[photo.path]
        content = Content(
            path=file.path,
            size=file.size,
            modified=file.modified,
            digest=photo.digest,
            fingerprint=photo.fingerprint or "",
            width=photo.width,
            height=photo.height,
            features=self.features.name,
            turn=photo.turn,
            sketch=photo.sketch,
        )
        id = stored.save_content(self.project, before.id if before else None, content)
        track_faces(self.project, id, before, photo, self.features.name)
        return id


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _batches(results: Iterable[Examined]) -> Iterator[list[Examined]]:
    batch, started = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - started > _SECONDS_BETWEEN_SAVES or len(batch) == _PHOTOS_PER_SAVE:
            yield batch
            batch, started = [], time.monotonic()
    yield batch
