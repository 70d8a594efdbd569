"""What the calibration sees of each candidate. Changing a feature means fitting the prior again."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Floats
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.comparison import COSINES, Comparison
from mildml.naming.model.swaps import name_posterior
from mildml.naming.pairs import best_of_each, distinct, group_sums

LARGEST_COMPANY = 12  # in a larger photo, being there together says little
SIGHTING = 3.0  # the log likelihood ratio at which two faces count as half a match
MANY = 50  # counts are capped, as a network says nothing sensible far beyond what it was fitted on

Columns = Iterator[tuple[str, Floats]]


def describe(candidates: Candidates) -> Columns:
    """Named columns, one at a time, as they may be millions long."""
    parts = _probabilities, _by_looks, _captions, _sightings, _rivals, _companions, _photo
    return chain.from_iterable(part(candidates) for part in parts)


def _probabilities(found: Candidates) -> Columns:
    yield "swapped", _logit(found.swapped)
    yield "unswapped", _logit(found.unswapped)
    yield "by_person", _logit(found.names[found.persons.of_face[found.face], found.label])
    yield "name_sureness", _logit(found.names.diagonal())[found.label]
    yield "face_taken", _logit(group_sums(found.swapped, found.face) - found.swapped)
    yield "name_taken", _logit(group_sums(found.swapped, found.seat) - found.swapped)


def _by_looks(found: Candidates) -> Columns:
    """A second opinion, from groups that no caption has pulled together."""
    looks = found.persons.looks[found.face]
    chances = name_posterior(found.listed, found.persons.looks)[looks, found.label]
    source = found.listed.source
    pictures = distinct(found.persons.looks * (source.max() + 1) + source)
    sizes = np.bincount(pictures // (source.max() + 1))[looks]
    yield "by_looks", _logit(chances)
    yield "look_alikes", np.log(np.minimum(sizes, MANY))
    yield "name_by_looks", _logit(_mean_by_label(found, chances, found.unswapped * (sizes - 0.9)))


def _captions(found: Candidates) -> Columns:
    """How the face agrees with those that the name's captions claim, and they with each other."""
    listed, face, label = found.listed, found.face, found.label
    pairs, stated = listed.captions.pairs, listed.captions.stated
    share = found.padded(listed.share)
    claimed, unlisted = found.unswapped * share, found.unswapped * ~found.is_listed
    likeness = listed.habits.likeness
    match = Comparison(listed.points, face, label, listed.source[face])(claimed, likeness)
    yield "claimed_faces", np.log1p(np.minimum(match.faces, MANY))
    yield "by_mean", np.clip(match.by_mean, -8, 14) * match.known
    yield "by_example", np.clip(match.by_example, -8, 14) * match.known
    yield "cosine", match.cosine / likeness.own * match.known

    agreement = np.clip(match.log_ratio, -4, 8)
    yield "claimed_agree", _mean_by_label(found, agreement, claimed)
    yield "unlisted_agree", _mean_by_label(found, agreement, unlisted)
    yield "claimed_prior", _mean_by_label(found, found.padded(listed.prior), claimed)
    backed = claimed * found.padded(stated.answered | stated.backed)
    yield "stated_faces", np.minimum(group_sums(backed, label), 2)

    bag, n_claimed = pairs.bag_of_face[face], group_sums(claimed, label)
    mentions = group_sums(share / pairs.face_counts[bag], label)
    yield "mentions", np.log(np.minimum(mentions, MANY))
    elsewhere = n_claimed - group_sums(claimed, found.seat)
    yield "pictured_share", (elsewhere + 0.7) / (mentions - share + 1)
    left_out = group_sums(unlisted * (pairs.mention_counts[bag] > 0), label)
    yield "listed_share", (n_claimed + 0.8) / (n_claimed + left_out + 1)


def _sightings(found: Candidates) -> Columns:
    """How often the face is seen in other captioned photos that list the name, and that do not."""
    listed, near = found.listed, found.listed.neighbours
    pairs, bag = listed.captions.pairs, listed.captions.pairs.bag_of_face[near.second]
    chance_at = 1 / (1 + np.exp(SIGHTING - listed.habits.likeness.at_cosine(COSINES)))
    chances = np.interp(near.cosine, COSINES, chance_at)
    chances *= (pairs.mention_counts[bag] > 0) & (
        listed.source[near.first] != listed.source[near.second]
    )
    seen = csr_array((chances, (near.first, bag)), (len(listed.points), pairs.n_bags))
    lists = csr_array((np.ones(len(pairs.label)), pairs.label, pairs.mention_start))
    with_name = (seen @ lists)[found.face, found.label]
    yield "seen_with_name", np.log1p(with_name)
    yield "seen_without", np.log1p(np.maximum(seen.sum(axis=1)[found.face] - with_name, 0))


def _rivals(found: Candidates) -> Columns:
    """The odds of the likeliest other person whom the photo does not list."""
    persons, pairs = found.persons, found.listed.captions.pairs
    is_unlisted = np.arange(len(persons.face)) >= len(pairs.face)
    is_named = persons.person < len(pairs.labels)
    for kind, is_of_kind in ("named", is_named), ("nameless", ~is_named):
        waiting, rival = np.flatnonzero(is_unlisted & is_of_kind), np.zeros(len(found.face))
        for _ in range(2):  # the likeliest may be the candidate itself
            best = best_of_each(persons.odds[waiting], persons.face[waiting])
            of_face = np.full(len(persons.of_face), -1)
            of_face[persons.face[waiting[best]]] = waiting[best]
            other = of_face[found.face]
            is_rival = (other >= 0) & (persons.person[other] != found.label)
            rival, waiting = (
                np.maximum(rival, persons.odds[other] * is_rival),
                np.delete(waiting, best),
            )
        yield f"{kind}_rival", np.minimum(np.log1p(rival), 10)


def _companions(found: Candidates) -> Columns:
    """How often this photo's other people are seen elsewhere with the name's person."""
    pairs, of_face = found.listed.captions.pairs, found.persons.of_face
    shape, bag = (pairs.n_bags, found.names.shape[0]), pairs.bag_of_face[found.face]
    elsewhere = np.bincount(of_face, minlength=shape[1]) - 1.0
    counts = (pairs.face_counts <= LARGEST_COMPANY)[pairs.bag_of_face]
    cells = pairs.bag_of_face[counts], of_face[counts]
    shown = csr_array((np.ones(len(cells[0])), cells), shape)
    pair, person = shown[bag].tocoo().coords
    kept = (person != of_face[found.face[pair]]) & (elsewhere[person] > 0)
    pair, person = pair[kept], person[kept]
    hits, weights = np.zeros(len(pair)), np.minimum(elsewhere[person], 3)
    if len(pair):
        # Where the name's person is here already, the question is only which face that is.
        is_here = shown[bag, found.label] > 0
        who = np.where(is_here, of_face[found.face], found.label)[pair]
        together = (shown.T @ shown).tocsr()[who, person] - is_here[pair]
        hits = np.maximum(together, 0) / elsewhere[person]
    seen, trials = (np.bincount(pair, values, len(bag)) for values in (hits * weights, weights))
    yield "companions", np.log((seen + 0.25) / (trials + 1) + 0.05)


def _photo(found: Candidates) -> Columns:
    listed, face = found.listed, found.face
    captions, habits = listed.captions, listed.habits
    pairs = captions.pairs
    bag = pairs.bag_of_face[face]
    yield "listed", found.is_listed.astype(np.float64)
    yield "prior", found.padded(_logit(listed.prior))
    yield "caption_score", found.padded(np.clip(listed.scores, -6, 8))
    yield "one_word", found.padded(captions.short[pairs.mention])
    yield "has_caption", (pairs.mention_counts[bag] > 0).astype(np.float64)
    yield "faces_in_photo", np.log(np.minimum(pairs.face_counts, 16))[bag]
    yield "names_in_photo", np.log1p(np.minimum(pairs.mention_counts, 10))[bag]
    yield "detector_score", captions.layout.of_faces("detector_score")[face].astype(np.float64)
    separation = np.clip(habits.likeness.own / habits.likeness.spread, 0.7, 10)
    yield "separation", np.full(len(face), np.log(separation))
    yield "collection_size", np.full(len(face), np.log(np.clip(habits.n_faces, 10, 12_000)))


def _mean_by_label(found: Candidates, values: Floats, weights: Floats) -> Floats:
    return group_sums(weights * values, found.label) / (group_sums(weights, found.label) + 0.05)


def _logit(chances: Floats) -> Floats:
    kept = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(kept / (1 - kept)))
