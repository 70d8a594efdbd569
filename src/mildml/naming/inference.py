"""The default method's model of one collection: scores from each photo, revised by the others."""

from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.evidence import Comparison, Sums
from mildml.naming.features import agreement, group_sums, independence, rivalry
from mildml.naming.habits import USUAL_WEIGHTS, Habits, fit_weights
from mildml.naming.marginals import pair_probabilities
from mildml.naming.pairs import Floats
from mildml.naming.photos import Photos
from mildml.naming.prior import Matrix, Network
from mildml.naming.resemblance import fit_resemblance
from mildml.naming.witnesses import (
    choose_witnesses,
    order_by_name,
)

BATCH_PAIRS = 30_000
HABIT_PASSES = 2


@dataclass(frozen=True)
class Belief:
    """Per pair."""

    probabilities: Floats
    support: Floats  # the part of the name's other faces that match this one
    copies: Floats  # how many of the name's other photos are copies of this one


@dataclass(frozen=True)
class Testimony:
    """A belief, arranged for looking up any name's witnesses."""

    witnesses: Indices
    start: Indices
    known: Matrix


class Inference:
    def __init__(
        self, X: Matrix, photos: Photos, layout_network: Network, habits: Habits | None = None
    ) -> None:
        self.photos, self.pairs, self.stated = photos, photos.pairs, photos.stated
        pairs, stated = self.pairs, self.stated
        terms = np.zeros((len(pairs.face), 1 + len(USUAL_WEIGHTS)), np.float32)
        for span in map(pairs.span, pairs.batches(BATCH_PAIRS)):
            terms[span] = photos.layout.terms(layout_network, span)
        terms[:, 3] *= photos.ordered[pairs.bag_of_face][pairs.face]
        terms[stated.replaces_layout] = 0
        self._fixed, self._terms = terms[:, 0] + stated.scores, terms[:, 1:]
        settled = pairs.by_mention(2.0 * stated.answered + stated.denied) > 0
        self._by_name = order_by_name(pairs, settled)

        self._apply_weights(habits.weights if habits else USUAL_WEIGHTS)
        if habits:
            vectors = habits.resemblance.prepare(X, pairs.source_row)
            self.comparison = Comparison(pairs, vectors, habits.resemblance)
        else:
            habits = self._learn_habits(X)
        self.habits = habits
        self.look_alikes = self.comparison.look_alikes()

    def _apply_weights(self, weights: Floats) -> None:
        pairs = self.pairs
        self.scores = self._fixed + self._terms @ weights.astype(np.float32)
        if (self.stated.weights < 1).any():
            # Scale the chance that each doubtful name is pictured by the chance that it is a name.
            seen = np.minimum(pairs.by_mention(pair_probabilities(pairs, self.scores)), 0.999)
            odds = self.stated.weights * (1 - seen) / (1 - self.stated.weights * seen)
            self.scores += np.log(np.maximum(odds, 1e-300))[pairs.mention]
        nothing = np.zeros(len(self.scores), np.float32)
        self.prior = Belief(self.probabilities(self.scores), nothing, nothing)

    def _learn_habits(self, X: Matrix) -> Habits:
        pairs, weights = self.pairs, USUAL_WEIGHTS
        sample = next(pairs.batches(BATCH_PAIRS))
        span = pairs.span(sample)
        resemblance = fit_resemblance(X, pairs, self.prior.probabilities)
        self.comparison = Comparison(pairs, resemblance.prepare(X, pairs.source_row), resemblance)
        for _ in range(HABIT_PASSES):
            evidence = self.sums(sample, self.testimony(self.prior))[0].log_ratio
            terms = self._terms[span]
            fixed = self.scores[span] - terms @ weights
            weights = fit_weights(pairs, sample, fixed, terms, evidence, weights)
            self._apply_weights(weights)
        return Habits(weights, resemblance, self.photos.sorted_share, self.photos.full_name_share)

    def probabilities(self, scores: Floats) -> Floats:
        return np.maximum(pair_probabilities(self.pairs, scores), self.stated.answered)

    def testimony(self, belief: Belief) -> Testimony:
        stated, prior = self.stated, self.prior.probabilities
        backed = np.maximum(0.99 * prior * stated.backed, stated.answered)
        known = [belief.probabilities, prior, backed, stated.denied, belief.support]
        known.append(1 / (1 + belief.copies * ~stated.answered))
        chosen = choose_witnesses(
            self.pairs, self._by_name, self.photos.spelled, belief.probabilities
        )
        return Testimony(*chosen, np.stack(known, axis=1, dtype=np.float32))

    def sums(self, bags: range, testimony: Testimony) -> tuple[Sums, Sums]:
        return self.comparison.sums(bags, testimony.witnesses, testimony.start, testimony.known)

    def features(self, bags: range, own: Sums, related: Sums) -> Matrix:
        pairs, span = self.pairs, self.pairs.span(bags)
        face, mention = pairs.face[span], pairs.mention[span]
        resemblance, layout = self.habits.resemblance, self.photos.layout
        prior = self.prior.probabilities[span]
        backed = self.stated.backed[span]
        columns = [
            *agreement(own, resemblance.same_mean),
            *agreement(related, resemblance.same_mean),
            *independence(own),
            *rivalry(own, face, mention),
            np.clip(self.scores[span], -8, 6),
            prior,
            group_sums(prior, face),
            group_sums(prior, mention),
            np.clip(self.look_alikes[face], 0, 6) * ~backed,
            self.photos.inseparable[mention],
            np.full(len(face), np.log(np.clip(resemblance.same_mean, 0.3, 6))),
            backed,
            layout.names[mention, :].T,
            layout.faces[face][:, [5, 6, 14, 15]].T,
        ]
        return np.vstack(columns, dtype=np.float32).T

    def revise(self, belief: Belief, network: Network) -> Belief:
        """One round: score every pair against the faces that `belief` gives its name elsewhere."""
        testimony = self.testimony(belief)
        scores, support, copies = self.scores.copy(), *np.zeros((2, len(self.scores)), np.float32)
        for bags in self.pairs.batches(BATCH_PAIRS):
            span = self.pairs.span(bags)
            own, related = self.sums(bags, testimony)
            scores[span] += own.log_ratio + network(self.features(bags, own, related))
            support[span], copies[span] = own.share, own.copies
        return Belief(self.probabilities(scores), support, copies)
