"""How much of a project is named."""

from dataclasses import dataclass

from mildml.store.project import Project


@dataclass(frozen=True)
class Totals:
    photos: int
    photos_without_captions: int
    captions_without_names: int  # of photos that have a face
    photos_missing: int
    people: int
    faces: int
    named: int
    suggested: int
    unknown: int
    confirmed: int
    imported: int
    merges_waiting: int


def count_photos(project: Project) -> int:
    return int(project.db.execute("SELECT count(*) FROM photo").fetchone()[0])


def count_totals(project: Project) -> Totals:
    statuses = "named", "suggested", "unknown", "confirmed", "imported"
    by_status = ", ".join(f"count(*) FILTER (WHERE status = '{status}')" for status in statuses)
    with project.transaction(write=False):
        photos = project.db.execute(
            "SELECT (SELECT count(*) FROM photo WHERE NOT missing), total(caption = ''),"
            " total(caption != '' AND EXISTS"
            "  (SELECT 1 FROM face WHERE photo_id = photo.id AND active)),"
            " (SELECT count(*) FROM photo WHERE missing) FROM photo"
            " WHERE NOT missing AND NOT EXISTS (SELECT 1 FROM mention WHERE photo_id = id)"
        ).fetchone()
        faces = project.db.execute(
            f"SELECT count(DISTINCT person_id), count(*), {by_status}"
            " FROM face INDEXED BY face_person"
            " WHERE active AND photo_id NOT IN (SELECT id FROM photo WHERE missing)"
        ).fetchone()
        merges = project.db.execute(
            "SELECT count(*) FROM proposed_merge AS merge"
            " WHERE EXISTS (SELECT 1 FROM shown_face WHERE person_id = merge.person_id)"
            " AND EXISTS (SELECT 1 FROM shown_face WHERE person_id = into_id)"
        ).fetchone()
    return Totals(*map(int, (*photos, *faces, *merges)))
