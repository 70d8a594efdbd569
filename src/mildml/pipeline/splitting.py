"""Splitting one person into two."""

from collections.abc import Sequence
from pathlib import Path

from mildml.errors import MildMLError
from mildml.naming.people.known import free_name
from mildml.store.decisions import load_decisions, save_decisions
from mildml.store.exports import results
from mildml.store.people import all_names, former_names, refuse_former_name
from mildml.store.project import Project


def split_person(
    project: Project, person: str, photos: Sequence[str], name: str | None = None
) -> str:
    """Confirm the person's faces in these photos as somebody else, whose name is returned."""
    with project.transaction():
        face_in = {face.path: face.face_id for face in results(project, person=person)}
        chosen = []
        for photo in photos:
            file = Path(photo).resolve()
            inside = file.is_file() and file.is_relative_to(project.root)
            path = (file.relative_to(project.root) if inside else Path(photo)).as_posix()
            if path not in face_in:
                raise MildMLError(
                    f"{photo} has no face of {person}. `mildml search` lists the photos that do."
                )
            chosen.append(face_in[path])
        name = name or free_name(person, {*all_names(project), *former_names(project)})
        refuse_former_name(project, name)
        if name == person:
            raise MildMLError(f"The other person needs a name that tells them from {person}.")
        before = load_decisions(project, chosen)
        save_decisions(
            project, {id: d.rejecting(person).confirming(name) for id, d in before.items()}
        )
    return name
