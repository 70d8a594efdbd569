"""Telling other tools' regions from our own, and finding the faces that they are on."""

from dataclasses import replace
from functools import cached_property

from mildml.archive.metadata.placing import Placed, place_regions
from mildml.archive.metadata.record import Metadata
from mildml.archive.metadata.written import ProjectLog, Written, without_ours
from mildml.pipeline.reading.examine import Examined
from mildml.store.exports import load_project_log, load_written
from mildml.store.faces import faces_of
from mildml.store.photos import StoredPhoto, missing_photo_like
from mildml.store.project import Project


class RegionReader:
    def __init__(self, project: Project) -> None:
        self._project = project

    def read(self, photo: Examined, before: StoredPhoto | None) -> tuple[Metadata, Placed]:
        """Without what we exported. A name whose region is in doubt is listed among the people."""
        before = before or missing_photo_like(self._project, photo.fingerprint)
        ours = load_written(self._project, before.id if before else None)
        if not photo.metadata.regions:
            return without_ours(photo.metadata, ours), Placed([], [], [])
        ours |= self._log.recognise(photo.metadata.regions, Written())
        metadata = without_ours(photo.metadata, ours)
        turn, boxes = photo.turn, [face.box for face in photo.faces or () if face.score]
        if before and photo.faces is None:
            turn, faces = before.turn or 0, faces_of(self._project, before.id)
            boxes = [f.found or f.box for f in faces if (f.score or f.forgotten) and not f.lost]
        placed = place_regions(metadata, turn, boxes)
        return replace(metadata, people=(*metadata.people, *placed.doubted)), placed

    @cached_property
    def _log(self) -> ProjectLog:
        return load_project_log(self._project)
