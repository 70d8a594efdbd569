"""The poster's two tasks, as scores in percent for the test half under any metric."""

from collections import Counter

import numpy as np

from mildml.arrays import Floats
from mildml.bags.graph import name_by_graph
from mildml.bags.parse import parse_bags
from mildml.errors import MildMLError
from mildml.experiments.annotated import AnnotatedFaces
from mildml.learning.sampling import closest_faces, sample_negative_pairs, sample_positive_pairs

# Without a limit, the most pictured person has more positive pairs than everyone else together.
MOST_FACES_OF_A_PERSON = 20
MOST_VERIFIED_FACES = 5000
_CURVE_POINTS = 20
_BAG_PAIRS = 10_000


class Verification:
    """All pairs of annotated people's faces from different photos."""

    def __init__(self, faces: AnnotatedFaces, seed: int) -> None:
        seen: Counter[str] = Counter()
        rows = []
        for row in np.random.default_rng(seed).permutation(len(faces.people)):
            person = faces.people[row]
            seen[person] += 1
            if person and seen[person] <= MOST_FACES_OF_A_PERSON:
                rows.append(row)
        self._rows = np.array(rows[:MOST_VERIFIED_FACES], np.intp)
        person, photo = (
            np.unique(column, return_inverse=True)[1][self._rows]
            for column in (faces.people, faces.photos)
        )
        counted, same = np.triu(photo[:, None] != photo), person[:, None] == person
        self._positive, self._negative = counted & same, counted & ~same
        if not (self._positive.any() and self._negative.any()):
            raise MildMLError(
                "The test half needs two annotated people, one of them in two photos. "
                "Annotate more photos."
            )

    def __call__(self, Z: Floats) -> tuple[float, float]:
        """Average precision and ROC area."""
        Z = Z[self._rows] - Z.mean(axis=0)
        halved_norms = np.einsum("ij,ij->i", Z, Z) / 2
        distances = halved_norms[:, None] + halved_norms
        distances -= Z @ Z.T
        positive, negative = np.sort(distances[self._positive]), np.sort(distances[self._negative])
        accepted = np.searchsorted(positive, positive, "right")
        closer, not_further = (
            np.searchsorted(negative, positive, side) for side in ("left", "right")
        )
        precision = np.mean(accepted / (accepted + not_further))
        return 100 * float(precision), 100 - 50 * float(np.mean(closer + not_further)) / len(
            negative
        )


class Naming:
    """Equation 3 on the captions as they are. The annotations serve only to score it."""

    def __init__(self, faces: AnnotatedFaces, seed: int) -> None:
        self._bags = parse_bags(faces.names, faces.photos)
        self._truth = np.array(faces.caption_names, object)
        self._positive = sample_positive_pairs(self._bags, _BAG_PAIRS, seed, even_names=True)
        self._negative = sample_negative_pairs(self._bags, _BAG_PAIRS, seed)
        if not (len(self._positive.pairs) and len(self._negative.pairs)):
            raise MildMLError(
                "The test half needs captions that share a name and captions that do not. "
                "Add more photos."
            )

    def __call__(self, Z: Floats) -> tuple[float, list[tuple[int, float]]]:
        """Accuracy, and the precision of the n surest names for a range of n."""
        naming = name_by_graph(Z, self._bags, self._bias(Z))
        right = np.array([*self._bags.labels, ""], object)[naming.labels] == self._truth
        named = np.flatnonzero(naming.labels >= 0)
        surest = right[named[np.argsort(-naming.margins[named], kind="stable")]]
        step = -(-len(Z) // _CURVE_POINTS)
        curve = [(n, 100 * float(surest[:n].mean())) for n in range(step, len(named) + 1, step)]
        return 100 * float(right.mean()), curve

    def _bias(self, Z: Floats) -> float:
        """The distance that best tells bags that share a name from bags that do not."""
        _, positive = closest_faces(Z, self._bags, self._positive.pairs)
        _, negative = closest_faces(Z, self._bags, self._negative.pairs)
        order = np.argsort(positive)
        false_accepts = np.searchsorted(np.sort(negative), positive[order]) / len(negative)
        best = np.argmax(np.cumsum(self._positive.weights[order]) - false_accepts)
        return float(positive[order[best]])
