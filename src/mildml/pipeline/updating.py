"""Bringing the names up to date with as little work as will do."""

from mildml.store.freshness import changed_since, load_habits, read_clock, stale_photos
from mildml.store.project import Project
from mildml.store.totals import count_photos

# Up to this many photos, naming everything takes seconds.
_SMALL_PROJECT = 10_000
# In a larger project, the metric is kept until this share of the photos has changed.
_RELEARNING_SHARE = 0.05


def needs_whole_naming(project: Project) -> bool:
    clock = read_clock(project)
    if load_habits(project) is None:
        return True
    if clock.now == clock.named:
        return False
    photos, changed = count_photos(project), len(changed_since(project, clock.named))
    return photos <= _SMALL_PROJECT or changed > _RELEARNING_SHARE * photos


def names_are_behind(project: Project) -> bool:
    """Whether a photo or a decision has changed since. A newer namer alone is no such change."""
    clock = read_clock(project)
    return clock.now > clock.named and (needs_whole_naming(project) or bool(stale_photos(project)))


def update_names(project: Project, progress: bool = False) -> None:
    if needs_whole_naming(project):
        from mildml.pipeline.naming import name_everything

        name_everything(project, progress)
    elif stale := stale_photos(project):
        from mildml.pipeline.reviewing.neighbourhood import name_around

        name_around(project, stale)
