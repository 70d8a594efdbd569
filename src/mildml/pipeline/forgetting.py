"""Forgetting a person."""

from mildml.pipeline.updating import update_names
from mildml.store.forgotten import erase_person, scrub
from mildml.store.project import Project


def forget_person(project: Project, person: str, progress: bool = False) -> int:
    """Erase a person, freed pages included, and refit the metric. Returns the number of faces."""
    with project.alone():
        faces = erase_person(project, person)
        scrub(project)
        update_names(project, progress)
    return faces
