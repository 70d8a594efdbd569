"""Which photos are one picture, though rescanned, cropped or enhanced."""

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Flags, Indices, Vectors
from mildml.naming.photo.layout import Layout

# Two faces are one picture above this cosine, or this far from one person's usual cosine to 1.
LEAST_COSINE, BEYOND_OWN = 0.86, 0.65
# Less will do for several faces that are in the same places, to within this share of the frame.
BEYOND_OWN_IN_PLACE, SAME_PLACE = 0.3, 0.015


def find_originals(
    layout: Layout,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    cosine: Vectors,
    own: float,
    is_told: Flags,
) -> Indices:
    """For each bag, the copy that says most, given the cosines of couples of near faces.

    What the user has said of a face is new evidence, so a bag that `is_told` stands for itself.
    A copy with no caption counts as any other photo: it has no claim to repeat.
    """
    pairs, near = layout.pairs, cosine > own + BEYOND_OWN_IN_PLACE * (1 - own)
    first, second, cosine = first[near], second[near], cosine[near]
    close = cosine > max(LEAST_COSINE, own + BEYOND_OWN * (1 - own))
    in_place = layout.of_faces("has_frame")[first] > 0
    for place in map(layout.of_faces, ("across", "down")):
        in_place &= abs(place[first] - place[second]) < SAME_PLACE
    keys = pairs.bag_of_face[first] * pairs.n_bags + pairs.bag_of_face[second]
    couples, couple = np.unique(keys, return_inverse=True)
    matches = np.bincount(couple, close | in_place & (np.bincount(couple, in_place)[couple] > 1))
    bag, other = np.divmod(couples, max(pairs.n_bags, 1))
    is_copy = 2 * matches >= np.minimum(pairs.face_counts[bag], pairs.face_counts[other])
    is_copy &= np.minimum(pairs.mention_counts[bag], pairs.mention_counts[other]) > 0
    is_copy &= ~is_told[bag]
    by_worth = np.lexsort((-pairs.face_counts, -pairs.mention_counts, ~is_told))
    rank = np.argsort(by_worth)
    best = rank.copy()
    np.minimum.at(best, bag[is_copy], rank[other[is_copy]])
    # Two steps and no more, or a much photographed person's likest photos would chain up.
    original = by_worth[best][by_worth[best]]
    return np.where(original[original] == original, original, np.arange(pairs.n_bags))
