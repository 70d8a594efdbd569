"""For each name, the faces in its photos that a face elsewhere is compared with."""

from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices, run_starts
from mildml.naming.pairs import Flags, Floats, Pairs, run_numbers, run_places
from mildml.naming.people.spellings import Kinship, related_spellings

# These keep the work per face constant, however often a name recurs.
MOST_WITNESSES = 256
MOST_PER_RELATED_NAME = 64
CROWD = 32  # in a photo with more faces, only those likely to have the name are witnesses


@dataclass(frozen=True)
class Spelled:
    """How the labels relate as spellings. Empty unless they are strings."""

    label: Indices  # ascending
    related: Indices  # for each, another label that may be the same person, closest first
    is_single_word: Flags  # per label


def relate_labels(pairs: Pairs) -> Spelled:
    names = [label for label in pairs.labels if isinstance(label, str)]
    if len(names) < len(pairs.labels):
        none = np.zeros(0, np.intp)
        return Spelled(none, none, np.zeros(len(pairs.labels), bool))
    short, long, kinship = np.array(related_spellings(names), np.intp).reshape(-1, 3).T
    label, related = np.append(short, long), np.append(long, short)
    order = np.lexsort((related, np.tile(kinship == Kinship.SINGLE, 2), label))
    single = np.array([len(name.split()) == 1 for name in names], bool)
    return Spelled(label[order], related[order], single)


def repeated_mentions(pairs: Pairs, spelled: Spelled) -> Flags:
    """The mentions whose bag also lists another spelling of them."""
    n_labels = len(pairs.labels)
    first = np.searchsorted(spelled.label, np.arange(n_labels + 1))
    start = run_starts(np.minimum(np.diff(first), 16)[pairs.label])
    mention = run_numbers(start)
    related = spelled.related[first[pairs.label[mention]] + run_places(start)]
    listed = pairs.bag_of_mention * n_labels + pairs.label
    found = np.isin(pairs.bag_of_mention[mention] * n_labels + related, listed)
    return np.bincount(mention[found], minlength=len(pairs.label)) > 0


def order_by_name(pairs: Pairs, settled: Flags) -> Indices:
    """All pairs by label, then mention. Mentions that are `settled` come first in their label."""
    mentions = np.lexsort((~settled, pairs.label))
    bag = pairs.bag_of_mention[mentions]
    start = run_starts(pairs.face_counts[bag])
    run = run_numbers(start)
    top = pairs.pair_start[bag] + mentions - pairs.mention_start[bag]
    return np.asarray(top[run] + run_places(start) * pairs.mention_counts[bag][run])


def choose_witnesses(
    pairs: Pairs, by_name: Indices, spelled: Spelled, probabilities: Floats
) -> tuple[Indices, Indices]:
    """Pairs, in runs: run `c` is label c's own, and run `len(labels) + c` its related labels'."""
    n_labels = len(pairs.labels)
    in_crowd = (pairs.face_counts > CROWD)[pairs.bag_of_face][pairs.face]
    own = by_name[(~in_crowd | (probabilities > 1 / CROWD))[by_name]]
    counts = np.bincount(pairs.label[pairs.mention[own]], minlength=n_labels)
    own = own[run_places(run_starts(counts)) < MOST_WITNESSES]
    counts = np.minimum(counts, MOST_WITNESSES)

    lent = np.minimum(counts[spelled.related], MOST_PER_RELATED_NAME)
    ahead = run_starts(lent)
    ahead = ahead[:-1] - ahead[np.searchsorted(spelled.label, spelled.label)]
    lent[ahead >= MOST_WITNESSES] = 0
    start = run_starts(lent)
    borrowed = own[run_starts(counts)[spelled.related][run_numbers(start)] + run_places(start)]
    borrowed_counts = np.bincount(spelled.label, lent, n_labels).astype(np.intp)
    return np.append(own, borrowed), run_starts(np.append(counts, borrowed_counts))
