"""Bringing the names up to date with as little work as will do."""

from mildml.store.photos import stale_photos
from mildml.store.project import Project
from mildml.store.totals import count_photos

# Up to this many photos, naming everything takes seconds.
_SMALL_PROJECT = 10_000
# In a larger project, the metric is kept until this share of the photos has changed.
_RELEARNING_SHARE = 0.05


def update_names(project: Project, progress: bool = False) -> None:
    stale, photos = stale_photos(project), count_photos(project)
    changes = len(stale) + project.setting("changes", 0)
    relearn = photos <= _SMALL_PROJECT or changes > _RELEARNING_SHARE * photos
    if changes and (relearn or project.setting("habits") is None):
        from mildml.pipeline.naming import name_everything

        name_everything(project, progress)
    elif stale:
        from mildml.pipeline.reviewing.neighbourhood import name_around

        name_around(project, stale)
