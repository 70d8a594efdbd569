"""The default method's model of one collection: scores from each photo, revised by the others."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from mildml.naming.model.evidence import Comparison, Sums, Testimony
from mildml.naming.model.features import agreement, best_rival, group_sums, independence, rivalry
from mildml.naming.model.habits import USUAL_WEIGHTS, Habits, fit_weights
from mildml.naming.model.others import Others
from mildml.naming.model.photos import Photos
from mildml.naming.model.prior import Matrix, Network
from mildml.naming.model.resemblance import fit_resemblance
from mildml.naming.model.witnesses import choose_witnesses, order_by_name
from mildml.naming.pairs import Flags, Floats, Pairs
from mildml.naming.photo.marginals import pair_probabilities
from mildml.naming.photo.stated import personhood

BATCH_PAIRS = 30_000
MOST_THREADS = 8
HABIT_PASSES = 2
# Nothing can be fitted on a toss-up, but it should fall the same way in every photo.
TOSS_UP_PHOTOS, TOSS_UP_GAIN = 3.5, 10.0


@dataclass(frozen=True)
class Belief:
    """Per pair."""

    probabilities: Floats
    support: Floats  # the part of the name's other faces that match this one
    copies: Floats  # how many of the name's other photos are copies of this one
    recurrences: Floats  # how many of them show this face, if most do

    @staticmethod
    def keep(own: Sums) -> list[Floats]:
        """What a round passes on besides its probabilities."""
        return [own.share, own.copies, own.present * (own.presence > 0.4)]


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
        terms[stated.replaces_layout & stated.backed, 1] = 1  # being pictured is still a habit
        self._fixed, self._terms = terms[:, 0] + stated.scores, terms[:, 1:]
        settled = pairs.by_mention(2.0 * stated.answered + stated.denied) > 0
        self._by_name = order_by_name(pairs, settled)

        self._name_weights = stated.weights
        self._apply_weights(habits.weights if habits else USUAL_WEIGHTS)
        if habits:
            vectors = habits.resemblance.prepare(X, pairs.source_row)
            self.comparison = Comparison(pairs, vectors, habits.resemblance)
        else:
            habits = self._learn_habits(X)
        self.habits = habits
        self.look_alikes = self.comparison.look_alikes()
        self.others = Others(self.comparison, photos.spelled)

    def _apply_weights(self, weights: Floats) -> None:
        pairs, is_name = self.pairs, self._name_weights
        self.scores = self._fixed + self._terms @ weights.astype(np.float32)
        # Another tool may have named a face that looks too small or unclear to be listed.
        np.maximum(self.scores, self.stated.scores, out=self.scores, where=self.stated.backed)
        if (is_name < 1).any():
            # Scale the chance that each doubtful name is pictured by the chance that it is a name.
            seen = np.minimum(pairs.by_mention(pair_probabilities(pairs, self.scores)), 0.999)
            odds = is_name * (1 - seen) / (1 - is_name * seen)
            self.scores += np.log(np.maximum(odds, 1e-300))[pairs.mention]
        nothing = np.zeros(len(self.scores), np.float32)
        self.prior = Belief(self.probabilities(self.scores), nothing, nothing, nothing)

    def _learn_habits(self, X: Matrix) -> Habits:
        pairs, weights = self.pairs, USUAL_WEIGHTS
        sample = next(pairs.batches(BATCH_PAIRS))
        span = pairs.span(sample)
        resemblance = fit_resemblance(X, pairs, self.prior.probabilities)
        self.comparison = Comparison(pairs, resemblance.prepare(X, pairs.source_row), resemblance)
        for _ in range(HABIT_PASSES):
            evidence = self.comparison.sums(sample, self.testimony(self.prior))[0].log_ratio
            terms = self._terms[span]
            fixed = self.scores[span] - terms @ weights
            weights = fit_weights(pairs, sample, fixed, terms, evidence, weights)
            self._apply_weights(weights)
        return Habits(weights, resemblance, self.photos.sorted_share, self.photos.full_name_share)

    def reconsider_doubtful_words(self, belief: Belief) -> None:
        """Lift the handicap of those that keep coming with one face."""
        if (self.stated.weights < 1).any():
            self._name_weights = self.stated.weights.copy()
            chance = personhood(self.stated.weights[self.pairs.mention], belief.recurrences)
            np.maximum.at(self._name_weights, self.pairs.mention, chance)
            self._apply_weights(self.habits.weights)

    def probabilities(self, scores: Floats) -> Floats:
        return np.maximum(pair_probabilities(self.pairs, scores), self.stated.answered)

    def testimony(self, belief: Belief) -> Testimony:
        stated, prior = self.stated, self.prior.probabilities
        backed = np.maximum(0.99 * prior * stated.backed, stated.answered)
        known = [belief.probabilities, prior, backed, stated.denied, belief.support]
        known.append(1 / (1 + belief.copies * ~stated.answered))
        pairs, spelled = self.pairs, self.photos.spelled
        chosen, start = choose_witnesses(pairs, self._by_name, spelled, belief.probabilities)
        faces = pairs.face[chosen]
        columns = np.stack([values[chosen] for values in known], axis=1, dtype=np.float32)
        return Testimony(start, faces, pairs.bag_of_face[faces], columns)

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
            self.others.sightings[:, span],
            np.clip(self.scores[span], -8, 6),
            prior,
            group_sums(prior, face),
            group_sums(prior, mention),
            np.clip(self.look_alikes[face], 0, 6) * ~backed,
            self.photos.inseparable[mention],
            np.full(len(face), np.log(np.clip(resemblance.same_mean, 0.3, 6))),
            backed,
            layout.summary(face, mention).T,
        ]
        return np.vstack(columns, dtype=np.float32).T

    def toss_ups(self, span: slice, own: Sums) -> Flags:
        """The pairs whose name is often listed, and always with the same other one."""
        return self.photos.inseparable[self.pairs.mention[span]] & (own.photos > TOSS_UP_PHOTOS)

    def revise(self, belief: Belief, network: Network) -> Belief:
        """One round: score every pair against the faces that `belief` gives its name elsewhere."""
        testimony = self.testimony(belief)
        scores, kept = self.scores.copy(), np.zeros((3, len(self.scores)), np.float32)

        def score(bags: range) -> None:
            span = self.pairs.span(bags)
            own, related = self.comparison.sums(bags, testimony)
            scores[span] += own.first_guess + own.users_word
            # A stated place keeps its own strength where no other photo has the name.
            is_heard = ~self.stated.backed[span] | (own.photos + related.photos > 0)
            scores[span] += network(self.features(bags, own, related)) * is_heard
            lead = own.share - best_rival(own.share, self.pairs.mention[span])
            scores[span] += TOSS_UP_GAIN * np.clip(lead, -0.3, 0.3) * self.toss_ups(span, own)
            kept[:, span] = Belief.keep(own)

        in_batches(self.pairs, score)
        return Belief(self.probabilities(scores), *kept)


def in_batches(pairs: Pairs, work: Callable[[range], None]) -> None:
    """Cover all bags, on several threads if the collection is large."""
    batches = list(pairs.batches(BATCH_PAIRS))
    if len(batches) == 1:
        return work(batches[0])
    n_threads = min(os.cpu_count() or 1, MOST_THREADS)
    with threadpool_limits(1), ThreadPoolExecutor(n_threads) as threads:
        list(threads.map(work, batches))
