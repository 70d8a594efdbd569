"""The stated positions of a collection, as a score for each face and name."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.marginals import IMPOSSIBLE, bag_marginals
from mildml.naming.clues import Clues
from mildml.naming.pairs import Pairs
from mildml.naming.photo.arrangements import Arrangements
from mildml.naming.photo.places import learn_trust, place_faces, states_a_place
from mildml.position import Position

TELLING = 1.0  # evidence below this, in log odds, is not worth a second alignment
_ROUNDS, _STEP, _LEAST = 12, 0.3, 1e-6


class _Photo(NamedTuple):
    pairs: Indices  # (faces, placed names)
    arrangements: Arrangements
    probabilities: Floats  # by the places alone


class Placed:
    """`scores` are log odds against the face and the name both going unmatched."""

    def __init__(self, pairs: Pairs, clues: Clues) -> None:
        self.photos = _placed_photos(pairs, clues)
        self.flags: Flags = np.zeros(len(pairs.face), bool)
        self.scores = np.zeros(len(pairs.face))
        tables = [photo.probabilities for photo in self.photos]
        for photo, scores in zip(self.photos, scores_that_give(tables), strict=True):
            self.flags[photo.pairs], self.scores[photo.pairs] = True, scores

    def revised(self, evidence: Floats, trust: Floats | None) -> tuple[Floats, Floats]:
        """The scores once a list's known faces have spoken for its other names, and the trust.

        The trust is in rows that state no direction. It is learned unless it is given.
        """
        photos, placements = [], []
        for photo in self.photos:
            assumed = any(p.order_assumed or p.row_assumed for p in photo.arrangements.positions)
            own = evidence[photo.pairs]
            if assumed or (own.shape[1] > 2 and np.abs(own).max() > TELLING):
                photos.append(photo)
                placements.append(place_faces(photo.arrangements, own))
        trust = learn_trust(placements) if trust is None else trust
        scores = self.scores.copy()
        tables = [placement.probabilities(trust) for placement in placements]
        for photo, with_evidence in zip(photos, scores_that_give(tables), strict=True):
            scores[photo.pairs] = with_evidence - evidence[photo.pairs]
        return scores, trust


def scores_that_give(tables: list[Floats]) -> list[Floats]:
    """For each table of faces by names, scores under which a matching has those marginals.

    Plain log odds would not do. A matching takes each name's doubt for a separate one, so a whole
    row that is probably in its place would come out as certain.
    """
    if not tables:
        return []
    faces, names = np.array([table.shape for table in tables], np.intp).T.copy()
    wanted = np.concatenate([table.ravel() for table in tables]).clip(_LEAST, 1 - _LEAST)
    scores = np.concatenate([_bethe_scores(table).ravel() for table in tables])
    steps, gaps = np.full(len(scores), _STEP), np.zeros(len(scores))
    for _ in range(_ROUNDS):
        found = bag_marginals(scores, faces, names).clip(_LEAST, 1 - _LEAST)
        last, gaps = gaps, np.log(wanted / found * (1 - found) / (1 - wanted)).clip(-3, 3)
        # Names that shift together answer to each other's steps too, and so overshoot.
        steps = np.minimum(steps * np.where(gaps * last < 0, 0.6, 1.1), _STEP)
        scores += steps * gaps
    parts = np.split(np.maximum(scores, IMPOSSIBLE / 10), np.cumsum(faces * names)[:-1])
    return [part.reshape(table.shape) for part, table in zip(parts, tables, strict=True)]


def _bethe_scores(table: Floats) -> Floats:
    """Exact where no two faces can trade names."""
    chances = table.clip(_LEAST, 1 - _LEAST)
    free_faces, free_names = (np.maximum(1 - table.sum(axis), 10 * _LEAST) for axis in (1, 0))
    return np.asarray(np.log(chances * (1 - chances) / np.outer(free_faces, free_names)))


def _placed_photos(pairs: Pairs, clues: Clues) -> list[_Photo]:
    if clues.positions is None or clues.boxes is None:
        return []
    stated = [*clues.positions, None]  # the last is for names that only a clue gave
    is_placed = np.array(list(map(states_a_place, stated)))[pairs.source_name]
    photos = []
    for bag in np.unique(pairs.bag_of_mention[is_placed]).tolist():
        faces = np.arange(pairs.face_start[bag], pairs.face_start[bag + 1])
        mentions = slice(pairs.mention_start[bag], pairs.mention_start[bag + 1])
        columns, rows = np.flatnonzero(is_placed[mentions]), pairs.source_row[faces]
        arranged = _arrange(
            tuple(clues.boxes[rows].flat),
            tuple(stated[name] for name in pairs.source_name[mentions][columns]),
            None if clues.detector_scores is None else tuple(clues.detector_scores[rows]),
            None if clues.photo_sizes is None else clues.photo_sizes[rows[0], 0],
        )
        photos.append(_Photo(pairs.first_pair[faces][:, None] + columns, *arranged))
    return photos


# A run names each photo twice, and a review names it again after each answer near it.
@lru_cache(maxsize=10_000)
def _arrange(
    boxes: tuple[float, ...],
    positions: tuple[Position, ...],
    detector_scores: tuple[float, ...] | None,
    width: float | None,
) -> tuple[Arrangements, Floats]:
    scores = None if detector_scores is None else np.array(detector_scores)
    arrangements = Arrangements(np.reshape(boxes, (-1, 4)), positions, scores, width)
    return arrangements, place_faces(arrangements).probabilities()
