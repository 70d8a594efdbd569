"""Which person has which name, if the faces are grouped as they were found?

Faces that agree show that they are one person, not who that person is. A couple who are always
together, or a person whom one caption names, stay as doubtful as the captions leave them.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.marginals import HIGHEST_SCORE, IMPOSSIBLE, bag_marginals
from mildml.bags.parse import run_starts
from mildml.naming.model.listed import Listed
from mildml.naming.pairs import run_places

AGAIN = 2.2  # log odds that a name gains from each further caption that lists it with its person
# What it loses, by the log of the number of captions that leave it out, and that list it in vain.
MISSED, ABSENT = 1.0, 2.0
ANSWERED, RULED_OUT = 14.0, -8.0
MARGINS = 9.0, 5.0, 2.5, 1.0, -1.0  # how much worse than the best a pairing may fit
LARGEST_TABLE = 2_000


def name_posterior(listed: Listed, of_face: Indices) -> csr_array:
    """Persons by labels: the probability of each name."""
    n_labels = len(listed.captions.pairs.labels)
    n_persons = max(of_face.max() + 1, n_labels)
    person, label, fit, is_told = _fits(listed, of_face)
    # A group that only answers name may be another look of a captioned person, not their rival.
    is_told &= person >= n_labels
    told = csr_array(
        (np.ones(is_told.sum()), (person[is_told], label[is_told])), (n_persons, n_labels)
    )
    is_open = ~np.isin(person, person[is_told])
    person, label, fit = person[is_open], label[is_open], fit[is_open]
    best = np.zeros(n_persons + n_labels)
    ends = person, n_persons + label
    for end in ends:
        np.maximum.at(best, end, fit)
    shortfall = np.maximum(best[ends[0]], best[ends[1]]) - fit

    # Without the pairings that fit far worse, persons and names fall into small separate tables.
    is_tangled = np.ones(len(fit), bool)
    for margin in MARGINS:
        kept = (person == label) | (shortfall < margin) | ~is_tangled
        person, label, fit, shortfall = (values[kept] for values in (person, label, fit, shortfall))
        links = coo_array((np.ones(len(fit)), (person, n_persons + label)), (len(best),) * 2)
        n_tables, table_of = connected_components(links, directed=False)
        of_person, of_label = np.split(table_of, [n_persons])
        heights, widths = (np.bincount(of, minlength=n_tables) for of in (of_person, of_label))
        table = of_person[person]
        room = LARGEST_TABLE + 4 * np.bincount(table, minlength=n_tables)
        is_tangled = (heights * widths > room)[table]
        if not is_tangled.any():
            break

    start = run_starts(heights * widths)
    cell = start[table] + _places(of_person)[person] * widths[table] + _places(of_label)[label]
    highest = np.zeros(n_tables)
    np.maximum.at(highest, table, fit)
    scores = np.full(start[-1], IMPOSSIBLE)
    scores[cell] = np.maximum(
        fit - np.maximum(highest - HIGHEST_SCORE, 0)[table], np.minimum(fit, 5)
    )
    chances = bag_marginals(scores, heights, widths)[cell]
    return csr_array((chances, (person, label)), (n_persons, n_labels)) + told


def _fits(listed: Listed, of_face: Indices) -> tuple[Indices, Indices, Floats, Flags]:
    """Each person and name that share a photo, and the log odds that the captions give them.

    The flags mark those that an answer joins, and no other photo.
    """
    pairs, stated = listed.captions.pairs, listed.captions.stated
    n_labels = len(pairs.labels)
    codes, cell = np.unique(of_face[pairs.face] * n_labels + pairs.pair_label, return_inverse=True)
    person, label = np.divmod(codes, n_labels)

    # Layout repeats from photo to photo (he is taller, she is named first), so it counts once.
    is_out = (listed.scores < IMPOSSIBLE / 2) & ~stated.answered
    guessed = listed.share * ~(stated.backed | stated.answered | is_out)
    scores = np.where(stated.answered, ANSWERED, np.maximum(listed.scores, RULED_OUT))
    fit = np.bincount(cell, guessed * scores) / np.maximum(np.bincount(cell, guessed), 1)
    fit += np.bincount(cell, (listed.share - guessed) * scores)
    together = np.bincount(cell, listed.share * ~is_out)
    seen = np.bincount(
        of_face[pairs.face], listed.share / pairs.mention_counts[pairs.bag_of_face[pairs.face]]
    )
    fit += AGAIN * np.maximum(together - 1, 0) - MISSED * np.log1p(
        np.maximum(seen[person] - together, 0)
    )
    mentions = listed.share / pairs.face_counts[pairs.bag_of_face[pairs.face]]
    absent = np.bincount(pairs.pair_label, mentions)[label] - together
    fit -= ABSENT * np.log1p(np.maximum(absent, 0))
    is_told = np.bincount(cell, stated.answered) == np.bincount(cell)
    return person, label, fit, is_told


def _places(table: Indices) -> Indices:
    """Each one's place among those of its table."""
    places = np.empty(len(table), np.intp)
    places[np.argsort(table, kind="stable")] = run_places(run_starts(np.bincount(table)))
    return places
