"""The names that each face may have, with the joint model's probability for each."""

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Flags, Floats
from mildml.bags.marginals import IMPOSSIBLE
from mildml.naming.model.listed import Listed
from mildml.naming.model.persons import Persons, is_listed
from mildml.naming.model.swaps import name_posterior

PLAUSIBLE = 0.003  # a name that the photo does not list is dropped below this probability


class Candidates:
    """Pairings of a face with a label. The listed ones come first, as in `Pairs`.

    `unswapped` is the probability that the face is the person who now has the label, and `swapped`
    allows for the label being another person's.
    """

    def __init__(self, listed: Listed, persons: Persons) -> None:
        self.listed, self.persons = listed, persons
        pairs, stated, of_face = listed.captions.pairs, listed.captions.stated, persons.of_face
        n_labels = len(pairs.labels)
        self.names = name_posterior(listed, of_face)
        shape = len(of_face), self.names.shape[0]
        is_named = persons.person < n_labels
        chances, cells = (
            persons.posterior[is_named],
            (persons.face[is_named], persons.person[is_named]),
        )
        unswapped = csr_array((chances, cells), (len(of_face), n_labels))
        # A face is one of the recurring people, or else the person whom it was given to.
        recurs = np.bincount(of_face, minlength=shape[1]) > 1
        members = csr_array((chances * recurs[cells[1]], cells), shape)
        left = np.maximum(1 - members.sum(axis=1), 0) * ((of_face >= n_labels) | ~recurs[of_face])
        members += csr_array((left, (np.arange(len(of_face)), of_face)), shape)
        swapped = members @ self.names

        likely = swapped.maximum(unswapped).tocoo()
        face, label = (at[likely.data > PLAUSIBLE].astype(np.intp) for at in likely.coords)
        kept = ~is_listed(listed, face, label) & ~stated.rules_out(face, label, n_labels)
        self.face = np.append(pairs.face, face[kept])
        self.label = np.append(pairs.pair_label, label[kept])
        # A seat is one label in one photo.
        seats = pairs.bag_of_face[self.face] * n_labels + self.label
        self.seat = np.unique(seats, return_inverse=True)[1]
        self.is_listed = np.arange(len(self.face)) < len(pairs.face)
        self.is_possible = self.padded(listed.scores < IMPOSSIBLE / 2) == 0
        self.unswapped: Floats = unswapped[self.face, self.label] * self.is_possible
        self.swapped: Floats = swapped[self.face, self.label] * self.is_possible
        answered = self.padded(stated.answered)
        self.unswapped = np.maximum(self.unswapped, answered)

    def padded(self, values: Floats | Flags) -> Floats:
        """Values of the listed pairs, with 0 for the others."""
        return np.append(values, np.zeros(len(self.face) - len(values)))
