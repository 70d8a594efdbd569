"""Reading new and changed photos into the project."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from mildml.archive.catalogue import Row
from mildml.archive.metadata import Metadata
from mildml.archive.scan import PhotoFile
from mildml.archive.written import without_ours
from mildml.errors import UnreadableFile
from mildml.pipeline.examine import Examined, Skipped, Task, examine_photos
from mildml.pipeline.inventory import is_unchanged
from mildml.pipeline.mentions import merge_sources
from mildml.pipeline.progress import counted
from mildml.pipeline.tracking import import_regions, track_faces
from mildml.store import photos as stored
from mildml.store.exports import load_written
from mildml.store.faces import faces_of, photos_with_undescribed_faces
from mildml.store.forgotten import ForgottenNames
from mildml.store.photos import Content, StoredPhoto
from mildml.store.project import Project
from mildml.vision.models import Features

# An interrupted run loses no more work than this, and review never waits long for the database.
_SECONDS_BETWEEN_SAVES = 1.0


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

    def read_changes(self, known: Mapping[str, StoredPhoto]) -> None:
        """Look for faces where the file changed, and for captions where only their source did."""
        root, tasks = self.project.root, []
        for path, file in self.files.items():
            photo = known.get(path)
            if not photo or not is_unchanged(photo, file) or photo.features != self.features.name:
                tasks.append(self._face_task(root, file, photo))
            elif photo.sources != self._sources(file):
                tasks.append(Task(path, root, file.companions, find_faces=False))
        self._run(tasks, known)

    def describe_added_faces(self) -> None:
        """Describe the faces that are known only as boxes, from regions or loaded decisions."""
        photos = stored.stored_photos(self.project, photos_with_undescribed_faces(self.project))
        known = {photo.path: photo for photo in photos if not photo.missing}
        root = self.project.root
        self._run([self._face_task(root, self.files[p], known[p]) for p in known], known)

    def _face_task(self, root: Path, file: PhotoFile, photo: StoredPhoto | None) -> Task:
        if photo is None:
            return Task(file.path, root, file.companions)
        faces = faces_of(self.project, photo.id)
        boxes = tuple(face.box for face in faces if face.decided and not face.forgotten)
        size = photo.width, photo.height
        return Task(file.path, root, file.companions, boxes=boxes, boxes_size=size)

    def _sources(self, file: PhotoFile) -> str:
        row = self.rows.get(file.path)
        said = row and (row.caption, row.people, row.period, row.id)
        sources = file.companions, file.companions_stamp, said, self.ner
        return blake2b(ascii(sources).encode(), digest_size=8).hexdigest()

    def _run(self, tasks: Sequence[Task], known: Mapping[str, StoredPhoto]) -> None:
        if not tasks:
            return
        results = examine_photos(tasks, self.features, jobs=self.jobs, cluster=self.cluster)
        forgotten = ForgottenNames(self.project)
        with closing(results):
            for batch in _batches(counted(results, len(tasks), "Reading photos", self.progress)):
                photos = [result for result in batch if isinstance(result, Examined)]
                skipped = {r.path: r.reason for r in batch if isinstance(r, Skipped)}
                # Names are found before the database is locked: a model can take its time.
                said = [self._read_caption(photo, known.get(photo.path)) for photo in photos]
                with self.project.transaction():
                    for photo, (caption, metadata) in zip(photos, said, strict=True):
                        id = self._save_faces(photo, known.get(photo.path))
                        faces = photo.faces or []
                        import_regions(self.project, id, metadata.regions, faces, forgotten)
                        stored.save_caption(self.project, id, forgotten.redact(caption, id))
                        sources = self._sources(self.files[photo.path])
                        stored.mark_read(self.project, id, sources, metadata.problems)
                    unreadable = [known[path].id for path in skipped if path in known]
                    stored.relocate(self.project, missing=unreadable, found=[])
                self.read.update(photo.path for photo in photos)
                self.skipped |= skipped

    def _read_caption(
        self, photo: Examined, before: StoredPhoto | None
    ) -> tuple[stored.Caption, Metadata]:
        before = before or stored.missing_photo_like(self.project, photo.fingerprint)
        written = load_written(self.project, before.id if before else None)
        metadata = without_ours(photo.metadata, written)
        try:
            return merge_sources(metadata, self.rows.get(photo.path), self.ner), metadata
        except UnreadableFile as error:
            bare = Metadata(regions=metadata.regions, problems=(*metadata.problems, str(error)))
            return merge_sources(bare, None, None), bare

    def _save_faces(self, photo: Examined, before: StoredPhoto | None) -> int:
        """Returns its id. A photo that moved and had its caption edited is known by its pixels."""
        if before and photo.faces is None:
            return before.id
        before = before or stored.missing_photo_like(self.project, photo.fingerprint)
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
        )
        id = stored.save_content(self.project, before.id if before else None, content)
        track_faces(self.project, id, before, photo, self.features.name)
        return id


def _batches(results: Iterable[Examined | Skipped]) -> Iterator[list[Examined | Skipped]]:
    batch, started = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - started > _SECONDS_BETWEEN_SAVES:
            yield batch
            batch, started = [], time.monotonic()
    yield batch
