"""The named people of a fit, against whom new faces without captions are named."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.naming.model.likeness import Likeness
from mildml.naming.neighbours import nearest, unit_length

N_CANDIDATES = 4
FEWEST_NEWCOMERS = 0.4  # new faces may come from anywhere, however closed the fitted circle was


@dataclass(frozen=True)
class Gallery:
    likeness: Likeness
    # Per person.
    labels: Indices
    sums: Vectors
    faces: Floats
    newcomers: float  # the share of new faces expected to be none of these people

    def identify(self, X: Vectors) -> Indices:
        """Each face's most probable label, or -1 if it is more probably someone else."""
        if len(self.labels) == 0:
            return np.full(len(X), -1)
        found, cosine = nearest(unit_length(self.sums), self.likeness.points(X), N_CANDIDATES)
        lengths = np.linalg.norm(self.sums, axis=1) / self.faces
        odds = np.exp(self.likeness.at_cosine(cosine, lengths[found])) * self.faces[found]
        odds *= (1 - self.newcomers) / (self.newcomers * self.faces.sum())
        # The ratio is flat among very close people, so the cosine breaks ties.
        best = (odds * np.exp(10 * cosine)).argmax(axis=1)
        return np.where(odds.sum(axis=1) > 1, self.labels[found[np.arange(len(X)), best]], -1)


def keep_gallery(
    X: Vectors, likeness: Likeness, labels: Indices, confidence: Floats, has_names: Flags
) -> Gallery:
    named = np.flatnonzero(labels >= 0)
    kept, person, counts = np.unique(labels[named], return_inverse=True, return_counts=True)
    members = csr_array((confidence[named], (person, named)), (len(kept), len(X)), np.float32)
    # Good and Turing: the chance of someone new is the share of faces seen only once.
    unknown = np.count_nonzero(counts == 1) + np.count_nonzero(has_names & (labels < 0))
    share = (unknown + 1) / (np.count_nonzero(has_names | (labels >= 0)) + 2)
    newcomers = max(float(share), FEWEST_NEWCOMERS)
    return Gallery(likeness, kept, members @ likeness.points(X), members.sum(axis=1), newcomers)
