"""Group photos in which the counts of names and of faces disagree."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mildml.position import Position
from mildml.store.photos import read_position
from mildml.store.project import Project
from mildml.store.review.rows import SURE

# With fewer names, a bystander or an absent person is too usual to be worth a look.
_FEWEST_NAMES = 3
_UNSTATED = Position()


class Headcount(NamedTuple):
    path: str
    names: int
    faces: int


class _Listed(NamedTuple):
    at: Position
    certainty: float
    is_hidden: bool  # by the user's word
    lacks_face: bool


def miscounted_photos(project: Project) -> list[Headcount]:
    """The largest first. A photo is left out once nothing in it is left to settle."""
    rows = project.db.execute(
        "WITH counted AS MATERIALIZED (SELECT photo_id, count(*) AS faces,"
        f"  total(verdict IS NULL AND NOT {SURE}) AS open FROM face WHERE photo_id IN"
        "  (SELECT photo_id FROM mention WHERE rank = ?) AND (active OR verdict = 'forgotten')"
        "  GROUP BY photo_id)"
        " SELECT path, faces, open, position, certainty, (id, person_id) IN hidden_person,"
        f"  person_id NOT IN (SELECT person_id FROM face WHERE photo_id = photo.id AND {SURE})"
        " FROM counted CROSS JOIN photo ON id = photo_id CROSS JOIN mention USING (photo_id)"
        " WHERE NOT missing AND (SELECT count(*) != faces OR count(position)"
        "  FROM mention WHERE photo_id = photo.id)",
        (_FEWEST_NAMES - 1,),
    )
    found = []
    for (path, faces, open_faces), own in groupby(rows, key=lambda row: row[:3]):
        mentions = [_Listed(read_position(row[3]) or _UNSTATED, *row[4:]) for row in own]
        mentions = [
            m for m in mentions if m.at.pictured and (m.certainty > 0.5 or _is_counted(m.at))
        ]
        least, most = _people_listed([m.at for m in mentions])
        hidden = sum(1 for m in mentions if m.is_hidden and not m.at.hidden)
        unplaced = any(m.lacks_face and not m.is_hidden for m in mentions)
        extra = open_faces and faces > most and any(_is_counted(m.at) for m in mentions)
        if most >= _FEWEST_NAMES and not least - hidden <= faces <= most and (unplaced or extra):
            found.append(Headcount(path, most, faces))
    return sorted(found, key=lambda photo: (-min(photo[1:]), photo.path))


def _is_counted(position: Position) -> bool:
    return position.from_left is not None and position.from_right is not None


def _people_listed(positions: Sequence[Position]) -> tuple[int, int]:
    """The fewest and the most faces that fit. A row counts its places, named or not."""
    rows = {at.row: at for at in positions if _is_counted(at)}.values()
    most = sum((at.from_left or 0) + (at.from_right or 0) + 1 for at in rows)
    most = max(most + sum(not _is_counted(at) for at in positions), len(positions))
    doubtful = sum(len(at.doubtful_places) for at in rows) + sum(at.hidden for at in positions)
    return most - doubtful, most
