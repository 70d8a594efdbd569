"""The faces that await review, with the people whom each may be."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT, SURE, at_once

LEAST_ASKED = 0.1  # If its candidates add up to less, there is nothing to ask about a face.
# A less likely name is offered, but not put on a face, where Enter would accept it.
LEAST_PROPOSED, LEAST_PROPOSED_UNLISTED = 0.25, 0.5


class Doubt(NamedTuple):
    face: int
    photo: int
    person: int | None  # whom the page proposes; no two faces of a photo get the same
    probability: float  # of that person
    chance: float  # that it is any of its candidates


def doubts_in(project: Project, photo_ids: Iterable[int] | None) -> list[Doubt]:
    rows = at_once(
        project,
        "SELECT json_array(id, photo_id, person_id, confidence, json(candidates), json(rejected),"
        " json((SELECT json_group_array(person_id) FROM face AS other"
        "  WHERE other.photo_id = face.photo_id AND other.verdict = 'person')),"
        " json((SELECT json_group_array(person_id) FROM mention WHERE photo_id = face.photo_id)))"
        " AS value"
        f" FROM face WHERE {among('photo_id', photo_ids)} AND NOT {SURE} AND verdict IS NULL"
        f" AND (candidates != '[]' OR person_id IS NOT NULL) AND {PRESENT}",
    )
    named = {id for row in rows for id, _ in row[4]}
    query = f"SELECT id AS value FROM person WHERE {among('id', named)} AND merged_into IS NULL"
    known = set(at_once(project, query))
    doubts, claims = {}, []
    for face, photo, own, confidence, candidates, rejected, confirmed, listed in rows:
        odds = {id: p for id, p in candidates if id in known} | ({own: confidence} if own else {})
        # Confirming a second face in a photo would only take the name from the first.
        odds = {id: p for id, p in odds.items() if id not in rejected and id not in confirmed}
        if own in odds or sum(odds.values()) >= LEAST_ASKED:
            doubts[face] = Doubt(face, photo, None, 0, min(sum(odds.values()), 1))
            claims += [
                (id != own, -p, face, id)
                for id, p in odds.items()
                if id == own or p >= (LEAST_PROPOSED if id in listed else LEAST_PROPOSED_UNLISTED)
            ]
    taken: dict[int, set[int]] = defaultdict(set)
    for _, less, face, person in sorted(claims):
        doubt = doubts[face]
        if doubt.person is None and person not in taken[doubt.photo]:
            doubts[face] = doubt._replace(person=person, probability=-less)
            taken[doubt.photo].add(person)
    return list(doubts.values())
