"""Named faces kept from a fit, against which new faces without captions are named."""

from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices, run_starts
from mildml.naming.model.prior import Matrix
from mildml.naming.model.resemblance import Resemblance
from mildml.naming.neighbours import nearest
from mildml.naming.pairs import Flags, Floats, run_places

MOST_PER_NAME = 256
N_VOTERS = 10
LEAST_SHARE = 0.01  # ratios are capped, so a rarer name could never be recognised


@dataclass(frozen=True)
class Gallery:
    vectors: Matrix
    labels: Indices  # ascending, each name's most certain faces first
    confidence: Floats
    newcomers: float  # the share of new faces expected to be none of these people

    def identify(self, X: Matrix, resemblance: Resemblance) -> Indices:
        """Each face's most probable label, or -1 if it is more probably someone else."""
        if len(self.vectors) == 0:
            return np.full(len(X), -1)
        kept, new = resemblance.prepare(self.vectors), resemblance.prepare(X)
        # With these last columns, the largest inner product is the smallest distance.
        voters, products = nearest(
            np.column_stack([kept, -np.square(kept).sum(axis=1) / 2]),
            np.column_stack([new, np.ones(len(new), np.float32)]),
            min(N_VOTERS, len(kept)),
        )
        distances = np.square(new).sum(axis=1, keepdims=True) - 2 * products
        votes = np.exp(resemblance.log_ratio(distances)) * self.confidence[voters] * (voters >= 0)
        labels = self.labels[voters]
        totals = np.einsum("nij,nj->ni", labels[:, :, None] == labels[:, None, :], votes)
        best = labels[np.arange(len(X)), totals.argmax(axis=1)]

        # The nearest faces flatter their name, so it is checked on its most certain ones.
        counts = np.bincount(self.labels)
        first, count = run_starts(counts)[best], counts[best]
        checked = [np.square(new - kept[first + k % count]).sum(axis=1) for k in range(N_VOTERS)]
        ratio = np.exp(resemblance.log_ratio(np.array(checked)).mean(axis=0))
        share = np.maximum(count / len(kept), LEAST_SHARE)
        is_known = ratio * share * (1 - self.newcomers) > self.newcomers
        return np.where(is_known, best, -1)


def keep_gallery(X: Matrix, labels: Indices, confidence: Floats, has_names: Flags) -> Gallery:
    named = np.flatnonzero(labels >= 0)
    named = named[np.lexsort((-confidence[named], labels[named]))]
    counts = np.bincount(labels[named])
    kept = named[run_places(run_starts(counts)) < MOST_PER_NAME]
    # Good and Turing: the chance of someone new is the share of faces seen only once.
    unknown = np.count_nonzero(counts == 1) + np.count_nonzero(has_names & (labels < 0))
    newcomers = (unknown + 1) / (np.count_nonzero(has_names | (labels >= 0)) + 2)
    return Gallery(X[kept], labels[kept], confidence[kept], newcomers)
