"""How well each face agrees with the faces in its candidate names' other photos."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Indices
from mildml.compiling import compiled
from mildml.naming.model.prior import Matrix
from mildml.naming.model.resemblance import CLOSENESS, Resemblance
from mildml.naming.pairs import Floats, Pairs

# The likelihood ratio at which two faces count as half a match.
EVEN_RATIO = 10.0
MATCH_SCORE = 1.5
# What is known of each witness: its probability now and from its own photo alone, how far a
# stated position or an answer backs it or rules it out, its own support, its share among copies.
LIKELY, PRIOR, BACKED, DENIED, SUPPORTED, WEIGHT = range(6)


class Sums(NamedTuple):
    """Per pair, sums over one set of witnesses. `named` means weighted by their probability."""

    photos: Floats
    present: Floats  # photos with a matching face
    unseen: Floats  # the chance that none of the photos shows the name's person
    named: Floats
    named_ratio: Floats
    named_match: Floats
    named_closeness: Floats
    named_support: Floats
    prior: Floats
    prior_match: Floats
    match: Floats
    closest: Floats
    best_named_match: Floats
    backed: Floats
    backed_ratio: Floats
    backed_match: Floats
    denied_match: Floats
    same_names: Floats  # named, in photos that list exactly this photo's names
    same_names_match: Floats
    new_company_match: Floats  # named, in photos that share no other name with this one
    copies: Floats
    best_confirmed: Floats  # the highest ratio to a face that the user gave this name
    best_denied: Floats  # and to one that the user said is not this name

    @property
    def share(self) -> Floats:
        """The part of the name's faces that match."""
        return self.named_match / (self.named + 0.1)

    @property
    def presence(self) -> Floats:
        """The part of the name's photos that show this face."""
        return self.present / (self.photos + 0.1)

    @property
    def log_ratio(self) -> Floats:
        """The evidence for the pair, if the person is one of the witnesses or not yet seen."""
        unseen = 0.02 + 0.98 * self.unseen
        mean_ratio = (self.named_ratio + 1e-6) / (self.named + 1e-6)
        return np.asarray(np.log(unseen + (1 - unseen) * mean_ratio))

    @property
    def first_guess(self) -> Floats:
        """What the networks correct. Companions recur too, so a match alone proves little."""
        return np.asarray(np.minimum(self.log_ratio, MATCH_SCORE))

    @property
    def users_word(self) -> Floats:
        """Set by hand, so that one answer outweighs any number of photos that only guess."""
        confirmed, denied = np.clip(np.log([self.best_confirmed, self.best_denied]) - 2, 0, 4)
        # Among many agreeing photos, one refusal is more likely about that photo.
        return np.asarray(confirmed - denied / (1 + self.named_match / (4 * self.denied_match + 1)))


N_SUMS = len(Sums._fields)


@dataclass(frozen=True)
class Testimony:
    """The witnesses, in the runs that `choose_witnesses` describes."""

    start: Indices
    faces: Indices
    bags: Indices
    known: Matrix  # columns LIKELY to WEIGHT


@dataclass(frozen=True)
class Comparison:
    pairs: Pairs
    vectors: Matrix  # per face, prepared
    resemblance: Resemblance

    def sums(self, bags: range, testimony: Testimony) -> tuple[Sums, Sums]:
        """For the pairs of `bags`, sums over their own name's witnesses and over related names'."""
        pairs, span, resemblance = self.pairs, self.pairs.span(bags), self.resemblance
        ratios, labels = np.exp(resemblance.table), pairs.label[pairs.mention[span]]
        sums = _sum_over_witnesses(
            self.vectors,
            (pairs.face[span], labels, np.argsort(labels), pairs.bag_of_face),
            (testimony.faces, testimony.bags, testimony.start),
            testimony.known,
            pairs.name_set,
            pairs.name_bits,
            (resemblance.stranger_mean, resemblance.stranger_spread, resemblance.copy_distance),
            np.column_stack([ratios, ratios / (ratios + EVEN_RATIO)]),
        )
        return Sums(*sums[0]), Sums(*sums[1])

    def look_alikes(self) -> Floats:
        """Per face, the log ratio for the closest other face in its own photo."""
        return self.resemblance.log_ratio(_closest_in_bag(self.vectors, self.pairs.face_start))


@compiled(fastmath=True, inline="always")
def _squared_distance(vectors: Matrix, i: int, j: int) -> float:
    total = np.float32(0)
    for k in range(vectors.shape[1]):
        difference = vectors[i, k] - vectors[j, k]
        total += difference * difference
    return float(total)


@compiled(fastmath=True)
def _closest_in_bag(vectors: Matrix, face_start: Indices) -> Floats:
    closest = np.full(len(vectors), 1e30)
    for bag in range(len(face_start) - 1):
        for i in range(face_start[bag], face_start[bag + 1]):
            for j in range(face_start[bag], i):
                distance = _squared_distance(vectors, i, j)
                closest[i], closest[j] = min(closest[i], distance), min(closest[j], distance)
    return closest


TINY = np.float32(1e-12)
LOWEST, STEP, LAST = CLOSENESS[0], CLOSENESS[1] - CLOSENESS[0], len(CLOSENESS) - 1


@compiled(fastmath=True, nogil=True)
def _sum_over_witnesses(
    vectors: Matrix,
    asked: tuple[Indices, Indices, Indices, Indices],
    witnesses: tuple[Indices, Indices, Indices],
    known: Matrix,
    name_set: NDArray[Any],
    name_bits: Indices,
    calibration: tuple[float, float, float],
    table: Floats,
) -> Matrix:
    faces, labels, by_label, bag_of_face = asked
    witness_faces, witness_bags, start = witnesses
    mean, spread, copy_distance = calibration
    result = np.zeros((2, N_SUMS, len(faces)), np.float32)
    distances = np.empty(np.diff(start).max(), np.float32)
    for pair in by_label:  # so that a name's witnesses stay in the cache
        face, bag = faces[pair], bag_of_face[faces[pair]]
        for side in range(2):
            run = labels[pair] + side * (len(start) // 2)
            photos = present = named = named_ratio = named_match = 0.0
            named_closeness = named_support = prior = prior_match = matches = closest = 0.0
            best = backed = backed_ratio = backed_match = denied_match = 0.0
            same_names = same_names_match = new_company_match = copies = 0.0
            unseen = best_confirmed = best_denied = 1.0
            first, stop = start[run], start[run + 1]
            for k in range(first, stop):
                distances[k - first] = _squared_distance(vectors, face, witness_faces[k])
            while first < stop:
                # One photo's witnesses at a time, since a copy of this photo is no witness.
                photo, last, is_copy, is_answered = witness_bags[first], first, False, False
                while last < stop and witness_bags[last] == photo:
                    is_copy |= distances[last - start[run]] <= copy_distance
                    is_answered |= max(known[last, BACKED], known[last, DENIED]) == 1
                    last += 1
                if photo != bag and is_copy:
                    copies += 1
                if photo != bag and (is_answered or not is_copy):
                    seen = best_here = weight = 0.0
                    is_same = name_set[photo] == name_set[bag]
                    shared = name_bits[photo] & name_bits[bag]
                    is_new = shared & (shared - 1) == 0
                    for k in range(first, last):
                        closeness = (-np.log(distances[k - start[run]] + TINY) - mean) / spread
                        step = int(min(max((closeness - LOWEST) / STEP + 0.5, 0), LAST))
                        closeness = LOWEST + step * STEP
                        ratio, match = table[step, 0], table[step, 1]
                        weight = max(weight, known[k, WEIGHT])
                        likely = known[k, LIKELY] * known[k, WEIGHT]
                        seen += likely
                        named_ratio += likely * ratio
                        named_match += likely * match
                        named_closeness += likely * closeness
                        named_support += likely * known[k, SUPPORTED]
                        prior += known[k, PRIOR] * known[k, WEIGHT]
                        prior_match += known[k, PRIOR] * known[k, WEIGHT] * match
                        matches += known[k, WEIGHT] * match
                        closest = max(closest, closeness)
                        best_here = max(best_here, match)
                        best = max(best, known[k, LIKELY] * match)
                        backed += known[k, BACKED]
                        backed_ratio += known[k, BACKED] * ratio
                        backed_match += known[k, BACKED] * match
                        denied_match += known[k, DENIED] * match
                        best_confirmed = max(best_confirmed, (known[k, BACKED] == 1) * ratio)
                        best_denied = max(best_denied, known[k, DENIED] * ratio)
                        same_names_match += is_same * likely * match
                        new_company_match += is_new * likely * match
                    photos += weight
                    present += weight * best_here
                    named += seen
                    same_names += is_same * seen
                    unseen = max(unseen * max(1 - seen, 1e-3), 1e-9)
                first = last
            totals = (
                photos,
                present,
                unseen,
                named,
                named_ratio,
                named_match,
                named_closeness,
                named_support,
                prior,
                prior_match,
                matches,
                closest,
                best,
                backed,
                backed_ratio,
                backed_match,
                denied_match,
                same_names,
                same_names_match,
                new_company_match,
                copies,
                best_confirmed,
                best_denied,
            )
            for column in range(N_SUMS):
                result[side, column, pair] = totals[column]
    return result
