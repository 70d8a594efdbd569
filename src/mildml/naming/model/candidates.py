"""The names that each face may have, with the joint model's probabilities for each."""

from dataclasses import replace

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.model.listed import Listed, learn_habits, learn_returns, revise_places
from mildml.naming.model.sampling import sample

PLAUSIBLE = 0.003  # a name that the photo does not list is dropped below this probability
WITHOUT_LAYOUT = np.array([1, 0, 0, 0])  # of the habits' terms


class Candidates:
    """Pairings of a face with a label. The listed ones come first, as in `Pairs`.

    The model is sampled twice, as it is safest where the two agree. `by_lists` ignores the
    layout, and so shows how far this collection follows it. `by_all` then heeds it that far.
    """

    def __init__(self, listed: Listed) -> None:
        listed = learn_returns(listed)
        plain = listed.captions.scores(listed.habits.weight_vector * WITHOUT_LAYOUT)
        first = sample(listed, plain)
        # A chain cannot shift or turn a whole row, so stated places are summed over exactly.
        is_placed = listed.captions.is_placed
        believed = np.where(is_placed, listed.posterior, first.listed)
        listed = learn_habits(replace(listed, posterior=believed), believed)
        self.listed = listed = revise_places(listed)
        second = sample(listed, listed.scores)

        pairs, n_labels = listed.captions.pairs, len(listed.captions.pairs.labels)
        others = first.others.maximum(second.others).tocoo()
        face, label = (at[others.data > PLAUSIBLE].astype(np.intp) for at in others.coords)
        self.face, self.label = np.append(pairs.face, face), np.append(pairs.pair_label, label)
        # A seat is one label in one photo.
        seats = pairs.bag_of_face[self.face] * n_labels + self.label
        self.seat = np.unique(seats, return_inverse=True)[1]
        self.is_listed = np.arange(len(self.face)) < len(pairs.face)
        answered = listed.captions.stated.answered
        is_exact, exact = is_placed | answered, np.maximum(listed.posterior, answered)
        self.by_lists, self.by_all = (
            np.append(
                np.where(is_exact, exact, one.listed),
                one.others[face, label] if len(face) else [],
            )
            for one in (first, second)
        )
        self.chances = (self.by_lists + self.by_all) / 2
        self.person, self.looks = second.persons[0], second.looks[:2]
        # One state has chance joinings, so nameless faces are one person where several agree.
        states = np.vstack([first.persons[:2], second.persons[:2]])
        self.nameless = np.where(states.min(axis=0) >= n_labels, _common_parts(states), -1)

    def padded(self, values: Floats | Flags) -> Floats:
        """Values of the listed pairs, with 0 for the others."""
        return np.append(values, np.zeros(len(self.face) - len(values)))


def _common_parts(partitions: Indices) -> Indices:
    """Number the columns, alike where they are equal."""
    parts = np.zeros(partitions.shape[1], np.intp)
    for part in partitions + 1:
        parts = np.unique(parts * (part.max() + 1) + part, return_inverse=True)[1]
    return parts
