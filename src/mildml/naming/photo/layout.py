"""What one photo says on its own: the order of its names, and its faces' size and place."""

from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices, run_starts
from mildml.compiling import compiled
from mildml.naming.clues import Clues
from mildml.naming.model.prior import Matrix, Network
from mildml.naming.pairs import Flags, Floats, Pairs, run_places, run_sums

SIZE_TOLERANCE = 0.08  # of log size: faces this close share their ranks
N_FACE_COLUMNS = 17
CLARITY_COLUMNS = [5, 6, 14, 15]  # size in the frame and detector score, each after its flag


@dataclass(frozen=True)
class Layout:
    """Columns that describe faces and mentions, from which any pair's features are put together."""

    pairs: Pairs
    faces: Matrix
    names: Matrix
    order: Matrix
    place_from_left: Indices  # per face, -1 without boxes
    place_in_list: Indices  # per mention

    def features(self, span: slice, *, boxes: bool, order: bool) -> Matrix:
        face, mention = self.pairs.face[span], self.pairs.mention[span]
        columns = self.names[mention], self.faces[face] * boxes, self.order[mention] * order
        return np.hstack(columns, dtype=np.float32)

    def summary(self, face: Indices, mention: Indices) -> Matrix:
        """A few of the columns: the counts and spelling, and what bears on a face's clarity."""
        return np.hstack([self.names[mention], self.faces[face][:, CLARITY_COLUMNS]])

    def terms(self, network: Network, span: slice) -> Matrix:
        """Per pair: the score from counts alone, then the four terms that habits weigh."""
        bare = network(self.features(span, boxes=False, order=False))
        placed = network(self.features(span, boxes=True, order=False))
        ordered = network(self.features(span, boxes=True, order=True))
        face, mention = self.pairs.face[span], self.pairs.mention[span]
        bag = self.pairs.bag_of_face[face]
        count = self.pairs.face_counts[bag]
        in_line = (count > 1) & (count == self.pairs.mention_counts[bag])
        in_line &= self.place_from_left[face] >= 0
        matches = self.place_from_left[face] == self.place_in_list[mention]
        left_to_right = in_line * (matches - 1 / count)
        columns = [bare, np.ones_like(bare), placed - bare, ordered - placed, left_to_right]
        return np.stack(columns, axis=1, dtype=np.float32)


def describe_layout(
    pairs: Pairs, clues: Clues, pictured: Flags, short: Floats, repeated: Floats
) -> Layout:
    """`pictured` marks the mentions that count; `short` and `repeated` describe their spelling."""
    bag = pairs.bag_of_mention
    counted = run_sums(pictured.astype(np.intp), pairs.mention_start)
    place = np.cumsum(pictured) - pictured - run_starts(counted)[bag]
    n_names, n_faces = np.maximum(counted[bag], 1), pairs.face_counts[bag]
    # Capped near the largest seen in fitting: a network says nothing sensible far beyond.
    names = [
        np.log(np.minimum(n_names, 10)),
        n_names == 1,
        np.log(np.minimum(n_faces, 16)),
        n_faces == 1,
        short,
        repeated,
    ]
    order = [
        np.ones(len(bag)),
        place == 0,
        place == 1,
        np.log1p(np.minimum(place, 8)),
        place == n_names - 1,
        np.append(0, short[:-1]) * (place > 0),
    ]
    faces = np.zeros((len(pairs.source_row), N_FACE_COLUMNS), np.float32)
    from_left = np.full(len(faces), -1)
    if clues.boxes is not None:
        boxes = clues.boxes[pairs.source_row]
        across = boxes[:, 0] + boxes[:, 2] / 2
        from_left[np.lexsort((across, pairs.bag_of_face))] = run_places(pairs.face_start)
        faces[:, :-3] = _describe_boxes(pairs, boxes, clues)
    if clues.detector_scores is not None:
        scores = np.maximum(clues.detector_scores[pairs.source_row], 0.5)
        best = np.maximum.reduceat(scores, pairs.face_start[:-1])[pairs.bag_of_face]
        faces[:, -3:] = np.column_stack([np.ones(len(faces)), scores - 0.9, scores - best])
    by_name, by_order = (np.stack(columns, axis=1, dtype=np.float32) for columns in (names, order))
    return Layout(pairs, faces, by_name, by_order, from_left, place)


def _describe_boxes(pairs: Pairs, boxes: Floats, clues: Clues) -> Floats:
    first, bag = pairs.face_start[:-1], pairs.bag_of_face
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    size = np.log(boxes[:, 2:]).mean(axis=1)
    below_largest = np.maximum.reduceat(size, first)[bag] - size
    prominence = np.exp(-2 * below_largest)
    total = np.add.reduceat(prominence, first)[bag]
    larger, lead = _compare_sizes(size, pairs.face_start)
    columns = [
        np.ones(len(boxes)),
        np.minimum(below_largest, 2),
        np.clip(lead, -1, 1),
        np.log1p(np.minimum(larger, 12)),
        np.log(np.minimum(total, 10)),
    ]
    if clues.photo_sizes is None:
        return np.column_stack([*columns, np.zeros((len(boxes), 9))])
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


@compiled
def _compare_sizes(size: Floats, face_start: Indices) -> tuple[Floats, Floats]:
    """Per face: how many in its photo are larger, softly, and its lead over the largest other."""
    larger, lead = np.zeros(len(size)), np.ones(len(size))
    for bag in range(len(face_start) - 1):
        for i in range(face_start[bag], face_start[bag + 1]):
            for k in range(face_start[bag], face_start[bag + 1]):
                if k != i:
                    larger[i] += 1 / (1 + np.exp((size[i] - size[k]) / SIZE_TOLERANCE))
                    lead[i] = min(lead[i], size[i] - size[k])
    return larger, lead
