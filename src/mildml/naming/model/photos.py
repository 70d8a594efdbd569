"""What each photo says on its own, before any habit or face is considered."""

import numpy as np

from mildml.naming.clues import Clues
from mildml.naming.model.habits import Habits
from mildml.naming.model.witnesses import relate_labels, repeated_mentions
from mildml.naming.pairs import Flags, Pairs, scramble
from mildml.naming.photo.layout import describe_layout
from mildml.naming.photo.order import trust_in_order
from mildml.naming.photo.stated import Stated, read_stated


class Photos:
    def __init__(self, pairs: Pairs, clues: Clues, habits: Habits | None = None) -> None:
        self.pairs = pairs
        self.stated = read_stated(pairs, clues)
        self.spelled = relate_labels(pairs)
        self.ordered, self.sorted_share = trust_in_order(
            pairs, clues, habits.sorted_share if habits else None
        )
        single = self.spelled.is_single_word
        is_text = all(isinstance(label, str) for label in pairs.labels)
        full = is_text * np.count_nonzero(~single) / (len(single) + 1)
        self.full_name_share = habits.full_name_share if habits else float(full)
        # One word is seldom a pictured person where most names are full, but usual in a family.
        short = single[pairs.label] * np.clip(2 * self.full_name_share - 0.6, 0, 1)
        repeated = repeated_mentions(pairs, self.spelled)
        self.layout = describe_layout(pairs, clues, self.stated.pictured, short, repeated * 1.0)
        self.inseparable = _inseparable(pairs, self.stated)


def _inseparable(pairs: Pairs, stated: Stated) -> Flags:
    """The mentions of names only ever listed together, so that no face tells which is which."""
    label = pairs.label[stated.pictured]
    company = np.zeros(len(pairs.labels), np.uint64)
    np.add.at(company, label, scramble(pairs.bag_of_mention[stated.pictured]))
    is_open = np.bincount(label, minlength=len(company)) > 1
    is_open[pairs.label[pairs.mention[stated.answered | stated.backed]]] = False
    _, group = np.unique(company, return_inverse=True)
    has_rival = np.bincount(group, is_open)[group] > 1
    return np.asarray((is_open & has_rival)[pairs.label])
