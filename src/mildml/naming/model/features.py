"""What the calibration sees of each candidate. Changing a feature means fitting the prior again."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Floats
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.comparison import Comparison
from mildml.naming.model.listed import N_NEIGHBOURS
from mildml.naming.model.sightings import Sightings
from mildml.naming.pairs import group_sums

LARGEST_COMPANY = 12  # in a larger photo, being there together says little
MANY = 50  # counts are capped, as a network says nothing sensible far beyond what it was fitted on

Columns = Iterator[tuple[str, Floats]]


def describe(found: Candidates, sightings: Sightings) -> Columns:
    """Named columns, one at a time, as they may be millions long."""
    yield from _probabilities(found)
    yield from _captions(found, sightings)
    yield from _companions(found)
    yield from _photo(found)


def _probabilities(found: Candidates) -> Columns:
    chances = found.chances
    yield "by_all", _logit(found.by_all)
    yield "by_lists", _logit(found.by_lists)
    yield "face_taken", _logit(group_sums(chances, found.face) - chances)
    yield "name_taken", _logit(group_sums(chances, found.seat) - chances)
    sureness = group_sums(chances**3, found.label) / (group_sums(chances**2, found.label) + 0.05)
    yield "name_sureness", _logit(sureness)


def _captions(found: Candidates, sightings: Sightings) -> Columns:
    """What the name's other captions say. The model's own beliefs would only repeat themselves."""
    listed, face, label = found.listed, found.face, found.label
    pairs, stated = listed.captions.pairs, listed.captions.stated
    share, likeness = found.padded(listed.share), listed.habits.likeness
    compare = Comparison(listed.points, face, label, listed.source[face])
    match = compare(found.padded(listed.prior) * share, likeness)
    yield "likely_faces", np.log1p(np.minimum(match.faces, MANY))
    yield "by_example", np.clip(match.by_example, -8, 14) * match.known
    yield "cosine", match.cosine / likeness.own * match.known

    claimed, bag = found.chances * share, pairs.bag_of_face[face]
    backed = claimed * found.padded(stated.answered | stated.backed)
    yield "stated_faces", np.minimum(group_sums(backed, label), 2)
    n_claimed, mentions = (
        group_sums(of, label) for of in (claimed, share / pairs.face_counts[bag])
    )
    yield "mentions", np.log(np.minimum(mentions, MANY))
    elsewhere = n_claimed - group_sums(claimed, found.seat)
    yield "pictured_share", (elsewhere + 0.7) / (mentions - share + 1)
    left_out = group_sums(found.chances * ~found.is_listed * (pairs.mention_counts[bag] > 0), label)
    yield "listed_share", (n_claimed + 0.8) / (n_claimed + left_out + 1)

    for name in "named", "named_related", "named_otherwise", "listed", "listed_related", "left_out":
        yield f"seen_{name}", np.log1p(getattr(sightings, name))
    with_name = sightings.listed + sightings.listed_related
    yield "seen_with_share", with_name / (with_name + sightings.left_out + 0.3)
    yield "seen_by_layout", sightings.by_layout / (sightings.listed + 0.1)
    other_photos = np.clip(mentions - share, 0, N_NEIGHBOURS)
    yield "presence", np.minimum(sightings.listed / (other_photos + 0.1), 1.5)
    yield "related_mentions", np.log1p(np.minimum(sightings.related_mentions, MANY))


def _companions(found: Candidates) -> Columns:
    """How often this photo's other people are seen elsewhere with the name's person."""
    pairs, of_face = found.listed.captions.pairs, found.person
    shape, bag = (pairs.n_bags, len(pairs.labels) + len(of_face)), pairs.bag_of_face[found.face]
    counts = (pairs.face_counts <= LARGEST_COMPANY)[pairs.bag_of_face] & (of_face >= 0)
    shown = csr_array((np.ones(counts.sum()), (pairs.bag_of_face[counts], of_face[counts])), shape)
    elsewhere = shown.sum(axis=0) - 1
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
    for name in "detector_score", "size_in_frame", "below_largest":
        yield name, captions.layout.of_faces(name)[face].astype(np.float64)
    of_collection = {
        "separation": np.log(np.clip(habits.likeness.own / habits.likeness.spread, 0.7, 10)),
        "collection_size": np.log(np.clip(habits.n_faces, 10, 12_000)),
        "returns": np.log(habits.returns),
        "pictured": habits.weights["pictured"],
    }
    for name, value in of_collection.items():
        yield name, np.full(len(face), value)


def _logit(chances: Floats) -> Floats:
    kept = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(kept / (1 - kept)))
