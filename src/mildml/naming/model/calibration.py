"""Correct the joint model's probabilities by how often such ones were right."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.marginals import IMPOSSIBLE
from mildml.naming.model.comparison import Comparison
from mildml.naming.model.listed import Listed
from mildml.naming.model.persons import Persons, is_listed
from mildml.naming.model.swaps import name_posterior
from mildml.naming.network import Network
from mildml.naming.pairs import group_sums

PLAUSIBLE = 0.003  # less likely pairs keep their probability, and unlisted ones are dropped
BATCH = 200_000
# Each other photo of a word that shows the same face multiplies the odds that it is a name.
RECURRENCE_RATIO, MOST_RECURRENCES = 6.0, 4


class Candidates:
    """The names that each face may have. Its listed ones come first, as in `Pairs`."""

    def __init__(self, listed: Listed, persons: Persons) -> None:
        self.listed, self.persons = listed, persons
        self.pairs, self.stated = pairs, stated = listed.captions.pairs, listed.captions.stated
        n_labels, n_faces = len(pairs.labels), len(listed.points)
        of_face, every = persons.of_face, np.arange(n_faces)
        shape = n_faces, max(of_face.max() + 1, n_labels)
        is_named = persons.person < n_labels
        cells = persons.face[is_named], persons.person[is_named]
        unswapped = csr_array((persons.posterior[is_named], cells), shape)
        names = name_posterior(listed, of_face)
        # A face is one of the recurring people, or else the person whom it was given to.
        recurs = np.bincount(of_face, minlength=shape[1]) > 1
        members = csr_array((persons.posterior[is_named] * recurs[cells[1]], cells), shape)
        left = np.maximum(1 - members.sum(axis=1), 0) * ((of_face >= n_labels) | ~recurs[of_face])
        swapped = (members + csr_array((left, (every, of_face)), shape)) @ names

        likely = swapped.maximum(unswapped[:, :n_labels]).tocoo()
        face, label = (at[likely.data > PLAUSIBLE].astype(np.intp) for at in likely.coords)
        kept = ~is_listed(listed, face, label) & ~stated.rules_out(face, label, n_labels)
        self.face = np.append(pairs.face, face[kept])
        self.label = np.append(pairs.pair_label, label[kept])
        self.seat = np.unique(
            pairs.bag_of_face[self.face] * n_labels + self.label, return_inverse=True
        )[1]
        self.is_listed = np.arange(len(self.face)) < len(pairs.face)
        self.unswapped = unswapped[self.face, self.label]
        self.swapped = swapped[self.face, self.label]
        self.by_person = names[persons.of_face[self.face], self.label]
        self.name_sureness = names.diagonal()

    def _padded(self, values: Floats | Flags) -> Floats:
        """Values of the listed pairs, with 0 for the others."""
        return np.append(values, np.zeros(len(self.face) - len(values)))

    @cached_property
    def is_fitted(self) -> Flags:
        """The pairs to correct. What someone has stated keeps the weight that it was given."""
        stated, listed = self.stated, self.listed
        is_final = stated.replaces_layout | stated.backed | (listed.scores < IMPOSSIBLE / 2)
        best = np.maximum(
            self.swapped, self._padded(np.maximum(listed.posterior, listed.prior / 20))
        )
        return np.asarray(
            (self._padded(is_final) == 0) & (np.maximum(best, self.unswapped) > PLAUSIBLE)
        )

    @cached_property
    def uncorrected(self) -> Floats:
        return np.asarray(self.swapped * (self._padded(self.listed.scores < IMPOSSIBLE / 2) == 0))

    def features(self) -> Iterator[tuple[str, Floats]]:
        """Columns for all pairs, one at a time, as there may be millions."""
        listed, persons, pairs = self.listed, self.persons, self.pairs
        habits, captions = listed.habits, listed.captions
        face, label, seat, n_labels = self.face, self.label, self.seat, len(pairs.labels)
        bag, n_faces = pairs.bag_of_face[face], len(listed.points)
        prior, first = self._padded(listed.prior), self._padded(listed.posterior)
        share = np.where(self.is_listed, self._padded(listed.share), 1)
        weights = self.unswapped * share
        compare = Comparison(listed.points, face, label, listed.source[face])
        own, every = (
            compare(values, habits.likeness) for values in (weights * self.is_listed, weights)
        )
        has_caption = pairs.mention_counts[bag] > 0

        def per_label(values: Floats) -> Floats:
            return np.bincount(label, values, n_labels)[label]

        yield "swapped", _logit(self.swapped)
        yield "unswapped", _logit(self.unswapped)
        yield "by_person", _logit(self.by_person)
        # A second opinion, from groups that no caption has pulled together.
        looks = persons.looks[face]
        second = name_posterior(listed, persons.looks)[looks, label]
        yield "by_looks", _logit(second)
        yield "look_alikes", np.log(np.minimum(np.bincount(persons.looks)[looks], 50))
        grouped = self.unswapped * (np.bincount(persons.looks)[looks] - 0.9)
        yield "name_by_looks", _logit(per_label(grouped * second) / (per_label(grouped) + 1e-6))
        yield "name_sureness", _logit(self.name_sureness)[label]
        yield "listed", self.is_listed * 1.0
        yield "has_caption", has_caption * 1.0
        yield "prior", _logit(prior) * self.is_listed
        yield "caption_score", np.clip(self._padded(listed.scores), -6, 8)
        yield "among_listed", _logit(first) * self.is_listed
        yield "face_taken", _logit(group_sums(self.swapped, face) - self.swapped)
        yield "name_taken", _logit(group_sums(self.swapped, seat) - self.swapped)
        yield "one_word", self._padded(captions.short[pairs.mention])

        for prefix, match in ("listed", own), ("all", every):
            yield f"{prefix}_faces", np.log1p(np.minimum(match.faces, 50))
            yield f"{prefix}_by_mean", np.clip(match.by_mean, -8, 14) * match.known
            yield f"{prefix}_by_example", np.clip(match.by_example, -8, 14) * match.known
            yield f"{prefix}_cosine", match.cosine / habits.likeness.own * match.known
        evidence = every.log_ratio
        yield "other_face_fits", _best_rival(np.clip(evidence + 4, 0, 18), seat)
        yield "other_name_fits", _best_rival(np.clip(evidence + 4, 0, 18) * self.is_listed, face)
        is_unlisted = np.arange(len(persons.face)) >= len(pairs.face)
        odds = np.log1p(persons.odds) * is_unlisted
        for kind, chosen in (
            ("named", persons.person < n_labels),
            ("nameless", persons.person >= n_labels),
        ):
            best = np.zeros((2, n_faces))
            np.maximum.at(best[0], persons.face, odds * chosen)
            is_best = chosen & (odds == best[0][persons.face])
            np.maximum.at(best[1], persons.face, odds * (chosen & ~is_best))
            leader = np.full(n_faces, -1)
            leader[persons.face[is_best]] = persons.person[is_best]
            rival = np.where(leader[face] == label, best[1][face], best[0][face])
            yield f"{kind}_rival", np.minimum(rival, 10)

        # How well the name's captions bear each other out.
        claimed = weights * self.is_listed
        mentions = np.bincount(
            pairs.pair_label, listed.share / pairs.face_counts[bag[self.is_listed]]
        )
        n_claimed = per_label(claimed)
        yield "mentions", np.log(np.minimum(mentions, 50))[label]
        yield (
            "pictured_share",
            (n_claimed - group_sums(claimed, seat) * self.is_listed + 0.7)
            / (mentions[label] - self.is_listed * share + 1),
        )
        yield "listed_share", (n_claimed + 0.8) / (per_label(weights * has_caption) + 1)
        agreement = np.clip(own.log_ratio, -4, 8)
        yield "listed_agree", per_label(claimed * agreement) / (n_claimed + 0.1)
        yield (
            "unlisted_agree",
            per_label((weights - claimed) * agreement) / (per_label(weights - claimed) + 0.1),
        )
        yield "prior_support", per_label(claimed * prior) / (n_claimed + 0.1)
        backed = self._padded(self.stated.answered | self.stated.backed)
        yield "stated_faces", np.minimum(per_label(claimed * backed), 2)
        companions = self._companions(weights)
        yield "companions", np.log(companions + 0.05)

        yield "faces_in_photo", np.log(np.minimum(pairs.face_counts, 16))[bag]
        yield "names_in_photo", np.log1p(np.minimum(pairs.mention_counts, 10))[bag]
        for feature in "has_frame", "size_in_frame", "has_score", "detector_score":
            yield feature, captions.layout.of_faces(feature)[face]
        for feature, value in {
            "separation": np.log(np.clip(habits.likeness.own / habits.likeness.spread, 0.7, 10)),
            "collection_size": np.log(np.clip(habits.n_faces, 10, 12_000)),
            "returns": np.log(habits.returns),
            "complete_share": habits.complete_share,
            "pictured_habit": habits.weights["pictured"],
            "order_habit": habits.weights["mention_order"] * (1 - habits.sorted_share),
        }.items():
            yield feature, np.full(len(face), value)

    def _companions(self, weights: Floats) -> Floats:
        """How often the name's person is seen elsewhere with the other people of this photo."""
        pairs, of_face = self.pairs, self.persons.of_face
        shape = pairs.n_bags, max(of_face.max() + 1, len(pairs.labels))
        is_small = (pairs.face_counts <= 12)[pairs.bag_of_face] * 1.0
        shown = csr_array((is_small, (pairs.bag_of_face, of_face)), shape)
        together = (shown.T @ shown).tocsr()
        together.setdiag(0)
        bag = pairs.bag_of_face[self.face]
        others = shown[bag].tocoo()
        if others.nnz == 0:
            return np.zeros(len(bag))
        pair, person = others.coords
        here = shown[bag, self.label]
        counts = np.maximum(together[self.label[pair], person] - here[pair], 0) * others.data
        is_other = person != of_face[self.face[pair]]
        seen = np.bincount(of_face, minlength=shape[1])[person] - 1.0
        hits = np.bincount(
            pair, is_other * counts / np.maximum(seen, 1) * np.minimum(seen, 3), len(bag)
        )
        trials = np.bincount(pair, is_other * np.minimum(seen, 3) * others.data, len(bag))
        return np.asarray((hits + 0.25) / (trials + 1))

    def described(self) -> tuple[list[str], Vectors]:
        """The names of the features, and their values for the pairs to correct."""
        columns = {
            name: values[self.is_fitted].astype(np.float32) for name, values in self.features()
        }
        return list(columns), np.array(list(columns.values())).T

    def probabilities(self, network: Network | None) -> Floats:
        chances = self.uncorrected.copy()
        if network:
            names, features = self.described()
            parts = np.array_split(features, len(features) // BATCH + 1)
            log_odds = np.concatenate(
                [starting_odds(part) + network(names, part) for part in parts]
            )
            chances[self.is_fitted] = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
        chances = np.minimum(chances, self._personhood()[self.label])
        answered = self._padded(self.stated.answered)
        return np.maximum(_at_most_one(_at_most_one(chances, self.face), self.seat), answered)

    def _personhood(self) -> Floats:
        """Per label, the chance that it is a person's name and not a place's or a brand's.

        A doubtful word gains from each further photo that shows the same face, unless that face
        is known by another name, or most of the word's photos lack it.
        """
        pairs, persons, n_labels = self.pairs, self.persons, len(self.pairs.labels)
        weights = np.zeros(n_labels)
        np.maximum.at(weights, pairs.label, self.stated.weights)
        n_listed = len(pairs.face)
        is_rival = (np.arange(len(persons.face)) >= n_listed) & (persons.person < n_labels)
        has_name = np.bincount(persons.face, is_rival * persons.odds, len(self.listed.points)) > 1
        matches = persons.match.log_ratio[:n_listed] > 2
        claims = persons.posterior[:n_listed] * self.listed.share * matches * ~has_name[pairs.face]
        photos = np.bincount(pairs.pair_label, claims, n_labels)
        mentions = self.listed.share / pairs.face_counts[pairs.bag_of_face[pairs.face]]
        misses = np.bincount(pairs.pair_label, mentions, n_labels) - photos
        odds = weights * RECURRENCE_RATIO ** np.clip(photos - 1 - misses, 0, MOST_RECURRENCES)
        return np.asarray(odds / (odds + 1 - weights))


def starting_odds(features: Vectors) -> Vectors:
    """What the network adds to. The joint model is too bold, as faces are not independent."""
    return np.asarray(0.7 * features[:, 0])


def _logit(chances: Floats) -> Floats:
    kept = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(kept / (1 - kept)))


def _best_rival(values: Floats, groups: Indices) -> Floats:
    """For each value, the largest other one in its group; 0 if it is alone. None is negative."""
    best, second = np.zeros((2, groups.max(initial=0) + 1))
    np.maximum.at(best, groups, values)
    is_best = values == best[groups]
    is_best &= group_sums(is_best * 1.0, groups) == 1
    np.maximum.at(second, groups, values * ~is_best)
    return np.asarray(np.where(is_best, second[groups], best[groups]))


def _at_most_one(chances: Floats, groups: Indices) -> Floats:
    """Restore a constraint, taking most of a group's excess from its least certain pairs."""
    doubt = chances * (1 - chances) + 1e-12
    excess = np.maximum(group_sums(chances, groups) - 1, 0)
    chances = np.maximum(chances - excess * doubt / group_sums(doubt, groups), 0)
    return np.asarray(chances / np.maximum(group_sums(chances, groups), 1))
