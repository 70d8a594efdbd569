"""What one photo says on its own: the order of its names, and its faces' size and place."""

from dataclasses import dataclass

import numpy as np

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.parse import run_starts
from mildml.naming.clues import Clues
from mildml.naming.network import Network
from mildml.naming.pairs import Pairs, run_places, run_sums

# Each group of a face's features starts with a flag, and is 0 where its clue was not given.
BOX_FEATURES = "has_box", "below_largest", "lead_in_size", "size_rank", "prominent_faces"
FRAME_FEATURES = (
    *("has_frame", "size_in_frame", "across", "off_centre", "more_off_centre"),
    *("down", "below_others", "margin", "narrowness"),
)
SCORE_FEATURES = "has_score", "detector_score", "below_best_score"
COUNT_FEATURES = "names", "one_name", "faces", "one_face", "one_word"
ORDER_FEATURES = "has_order", "first", "second", "place", "last", "after_one_word"
FACE_FEATURES = *BOX_FEATURES, *FRAME_FEATURES, *SCORE_FEATURES
FEATURES = *COUNT_FEATURES, *FACE_FEATURES, *ORDER_FEATURES


@dataclass(frozen=True)
class Layout:
    """Columns that describe faces and mentions, from which any pair's features are put together."""

    pairs: Pairs
    faces: Vectors
    counts: Vectors
    order: Vectors
    place_from_left: Indices  # per face, -1 without boxes
    place_in_list: Indices  # per mention

    def features(self, span: slice, *, boxes: bool, order: bool) -> Vectors:
        face, mention = self.pairs.face[span], self.pairs.mention[span]
        columns = self.counts[mention], self.faces[face] * boxes, self.order[mention] * order
        return np.hstack(columns, dtype=np.float32)

    def of_faces(self, feature: str) -> Vectors:
        return self.faces[:, FACE_FEATURES.index(feature)]

    def terms(self, network: Network, span: slice) -> Vectors:
        """Per pair: the score from counts alone, then the four terms that habits weigh."""
        bare = network(FEATURES, self.features(span, boxes=False, order=False))
        placed = network(FEATURES, self.features(span, boxes=True, order=False))
        ordered = network(FEATURES, self.features(span, boxes=True, order=True))
        face, mention = self.pairs.face[span], self.pairs.mention[span]
        bag = self.pairs.bag_of_face[face]
        count = self.pairs.face_counts[bag]
        in_line = (count > 1) & (count == self.pairs.mention_counts[bag])
        in_line &= self.place_from_left[face] >= 0
        matches = self.place_from_left[face] == self.place_in_list[mention]
        left_to_right = in_line * (matches - 1 / count)
        columns = [bare, np.ones_like(bare), placed - bare, ordered - placed, left_to_right]
        return np.stack(columns, axis=1, dtype=np.float32)


def describe_layout(pairs: Pairs, clues: Clues, pictured: Flags, short: Floats) -> Layout:
    """`pictured` marks the mentions that count, and `short` those of one word."""
    bag = pairs.bag_of_mention
    counted = run_sums(pictured.astype(np.intp), pairs.mention_start)
    place = np.cumsum(pictured) - pictured - run_starts(counted)[bag]
    n_names, n_faces = np.maximum(counted[bag], 1), pairs.face_counts[bag]
    # Capped near the largest seen in fitting: a network says nothing sensible far beyond.
    counts = [
        np.log(np.minimum(n_names, 10)),
        n_names == 1,
        np.log(np.minimum(n_faces, 16)),
        n_faces == 1,
        short,
    ]
    order = [
        np.ones(len(bag)),
        place == 0,
        place == 1,
        np.log1p(np.minimum(place, 8)),
        place == n_names - 1,
        np.roll(short, 1) * (place > 0),
    ]
    faces = np.zeros((len(pairs.source_row), len(FACE_FEATURES)), np.float32)
    from_left = np.full(len(faces), -1)
    if clues.boxes is not None:
        boxes = clues.boxes[pairs.source_row]
        from_left = _ranks(pairs, boxes[:, 0] + boxes[:, 2] / 2)
        described = _describe_boxes(pairs, boxes, clues)
        faces[:, : described.shape[1]] = described
    if clues.detector_scores is not None:
        scores = np.maximum(clues.detector_scores[pairs.source_row], 0.5)
        best = np.maximum.reduceat(scores, pairs.face_start[:-1])[pairs.bag_of_face]
        faces[:, -3:] = np.column_stack([np.ones(len(faces)), scores - 0.9, scores - best])
    by_count, by_order = (np.stack(part, axis=1, dtype=np.float32) for part in (counts, order))
    return Layout(pairs, faces, by_count, by_order, from_left, place)


def _describe_boxes(pairs: Pairs, boxes: Floats, clues: Clues) -> Floats:
    first, bag = pairs.face_start[:-1], pairs.bag_of_face
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    size = np.log(boxes[:, 2:]).mean(axis=1)
    below_largest = np.maximum.reduceat(size, first)[bag] - size
    rank = _ranks(pairs, -size)
    runner_up = np.minimum.reduceat(np.where(rank > 0, below_largest, 1), first)[bag]
    prominence = np.exp(-2 * below_largest)
    total = np.add.reduceat(prominence, first)[bag]
    columns = [
        np.ones(len(boxes)),
        np.minimum(below_largest, 2),
        np.where(rank == 0, runner_up, -np.minimum(below_largest, 1)),
        # Faces of nearly one size share their ranks.
        np.log1p(np.minimum(rank, 12)) * np.minimum(below_largest / 0.2, 1),
        np.log(np.minimum(total, 10)),
    ]
    if clues.photo_sizes is not None:
        frame = clues.photo_sizes[pairs.source_row]
        across, down = np.clip(centres / frame - 0.5, -0.5, 0.5).T
        middle = (np.add.reduceat(prominence * down, first))[bag] / total
        margin = np.minimum(centres, frame - centres) / boxes[:, 2:]
        columns += [
            np.ones(len(boxes)),
            np.clip(size - np.log(frame).mean(axis=1), -3.5, 0) + 1.5,
            across,
            abs(across),
            abs(across) - np.minimum.reduceat(abs(across), first)[bag],
            down,
            down - middle,
            np.clip(margin.min(axis=1), 0, 1.5),
            np.clip(np.log(boxes[:, 2] / boxes[:, 3]), -0.7, 0.1),
        ]
    return np.column_stack(columns)


def _ranks(pairs: Pairs, values: Floats) -> Indices:
    """Each face's rank in its photo, from the lowest value."""
    ranks = np.empty(len(values), np.intp)
    ranks[np.lexsort((values, pairs.bag_of_face))] = run_places(pairs.face_start)
    return ranks
