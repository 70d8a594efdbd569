"""What each photo says on its own: the prior of the joint model."""

from collections.abc import Hashable

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.clues import Clues
from mildml.naming.network import Network
from mildml.naming.pairs import Pairs
from mildml.naming.photo.layout import describe_layout
from mildml.naming.photo.marginals import pair_probabilities
from mildml.naming.photo.order import trust_in_order
from mildml.naming.photo.placed import Placed
from mildml.naming.photo.stated import read_stated

BATCH_PAIRS = 30_000
MOST_EVIDENCE, ANSWER_EVIDENCE = 8.0, 12.0  # in log odds: a likeness, and the user's word


class Captions:
    """A score for each face and listed name: its log odds against their both going unmatched.

    The two shares describe the whole collection, and are measured here unless they are given.
    """

    def __init__(
        self,
        pairs: Pairs,
        clues: Clues,
        sorted_share: float | None = None,
        full_name_share: float | None = None,
    ) -> None:
        self.pairs, self._placed = pairs, Placed(pairs, clues)
        self.stated = read_stated(pairs, clues, self._placed)
        self.label_weights = np.zeros(len(pairs.labels))  # of each one's surest mention
        np.maximum.at(self.label_weights, pairs.label, self.stated.weights)
        self._revision = np.zeros(len(pairs.face), np.float32)
        self.texts, self.spelling = texts, spelling = _spellings(pairs, clues)
        self.ordered, self.sorted_share = trust_in_order(
            pairs, clues, texts, spelling, sorted_share
        )
        n_words = np.array([len(text.split()) if isinstance(text, str) else 0 for text in texts])
        if full_name_share is None:
            full_name_share = np.count_nonzero(n_words > 1) / (len(texts) + 1)
        self.full_name_share = float(full_name_share)
        # One word is seldom a pictured person where most names are full, but usual in a family.
        self.short = (n_words == 1)[spelling] * np.clip(2 * full_name_share - 0.6, 0, 1)
        self.layout = describe_layout(pairs, clues, self.stated.pictured, self.short)

    def read_layout(self, network: Network) -> None:
        """Score the layout, in the terms that a collection's habits weigh."""
        pairs, stated = self.pairs, self.stated
        terms = np.zeros((len(pairs.face), 5), np.float32)
        for span in map(pairs.span, pairs.batches(BATCH_PAIRS)):
            terms[span] = self.layout.terms(network, span)
        terms[:, 3] *= self.ordered[pairs.bag_of_face][pairs.face]
        terms[stated.replaces_layout] = 0
        self._fixed, self.terms = terms[:, 0] + stated.scores, terms[:, 1:]

    def scores(self, weights: Floats) -> Floats:
        pairs, stated = self.pairs, self.stated
        scores = self._fixed + self.terms @ weights
        # Another tool may have named a face that looks too small or unclear to be listed.
        np.maximum(scores, stated.scores, out=scores, where=stated.backed)
        scores += self._revision
        if (stated.weights < 1).any():
            # Scale the chance that each doubtful name is pictured by the chance that it is a name.
            seen = np.minimum(pairs.by_mention(pair_probabilities(pairs, scores)), 0.999)
            odds = stated.weights * (1 - seen) / (1 - stated.weights * seen)
            scores += np.log(np.maximum(odds, 1e-300))[pairs.mention]
        return np.asarray(scores)

    @property
    def is_placed(self) -> Flags:
        """Per pair: the caption says where the name's face is."""
        return self._placed.flags

    def revise_places(self, evidence: Floats, trust: Floats | None) -> Floats:
        """Align the lists again, now that some faces are known. See `Placed.revised`."""
        stated, before = self.stated, self._placed.scores
        known = np.clip(evidence, -MOST_EVIDENCE, MOST_EVIDENCE) + stated.scores - before
        known = np.where(stated.answered, ANSWER_EVIDENCE, np.maximum(known, -ANSWER_EVIDENCE))
        scores, trust = self._placed.revised(known, trust)
        self._revision[:] = scores - before
        return trust

    def probabilities(self, scores: Floats, evidence: Floats | float = 0.0) -> Floats:
        """Per pair, given the faces' log likelihood ratios."""
        return np.maximum(pair_probabilities(self.pairs, scores + evidence), self.stated.answered)


def _spellings(pairs: Pairs, clues: Clues) -> tuple[list[Hashable], Indices]:
    """The distinct names as written, and each mention's number among them."""
    if clues.spellings is None:
        return pairs.labels, pairs.label
    numbers: dict[Hashable, int] = {}
    written = [*clues.spellings, ""]  # the last is for names that only a clue gave
    spelling = [numbers.setdefault(written[i], len(numbers)) for i in pairs.source_name.tolist()]
    return list(numbers), np.array(spelling, np.intp)
