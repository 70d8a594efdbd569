"""What the photos of a face's look-alikes say of each name that it may have."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.special import expit

from mildml.arrays import Floats, Vectors
from mildml.bags.parse import run_starts
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.comparison import COSINES
from mildml.naming.model.listed import Listed
from mildml.naming.photo.caption import Captions
from mildml.naming.spellings import Kinship, related_spellings

EVEN_RATIO = 4.0  # the log likelihood ratio at which two faces count as half a sighting
BLOCK = 100_000  # faces


class Sightings(NamedTuple):
    """Per candidate, numbers of look-alikes. A related name is "Rowe" to "Ida Rowe"."""

    # By the name that the model gives them.
    named: Vectors
    named_related: Vectors
    named_otherwise: Vectors
    # By their captions.
    listed: Vectors
    listed_related: Vectors
    left_out: Vectors
    by_layout: Vectors  # those whom their own photo alone would give the name
    related_mentions: Vectors  # in the whole collection


def count_sightings(found: Candidates) -> Sightings:
    listed, pairs = found.listed, found.listed.captions.pairs
    seen, related = _look_alikes(listed), _related_labels(listed.captions)
    shape = len(listed.points), len(pairs.labels)

    def table(values: Floats) -> csr_array:
        cells = found.face[: len(values)], found.label[: len(values)]
        return csr_array((values, cells), shape, np.float32)

    def among_look_alikes(values: csr_array) -> Vectors:
        sums = np.zeros(len(found.face), np.float32)
        for start in range(0, shape[0], BLOCK):
            here = np.flatnonzero((found.face >= start) & (found.face < start + BLOCK))
            if len(here):
                block = seen[start : start + BLOCK] @ values
                sums[here] = block[found.face[here] - start, found.label[here]]
        return sums

    names, lists = table(found.chances), table(np.ones(len(pairs.face)))
    named, named_related = among_look_alikes(names), among_look_alikes(names @ related)
    with_name = among_look_alikes(lists)
    with_either = among_look_alikes(lists + lists @ related > 0)
    any_name, any_caption = ((seen @ of)[found.face] for of in (names.sum(1), lists.sum(1) > 0))
    return Sightings(
        named,
        named_related,
        np.maximum(any_name - named - named_related, 0),
        with_name,
        np.maximum(with_either - with_name, 0),
        np.maximum(any_caption - with_either, 0),
        among_look_alikes(table(listed.prior)),
        (related @ np.bincount(pairs.label, minlength=shape[1]).astype(np.float32))[found.label],
    )


def _look_alikes(listed: Listed) -> csr_array:
    """Faces by faces: how far each counts as another sighting of the same face."""
    first, second, cosine = listed.neighbours
    match_at = expit(listed.habits.likeness.at_cosine(COSINES) - EVEN_RATIO)
    match = np.interp(cosine, COSINES, match_at).astype(np.float32)
    match *= listed.source[first] != listed.source[second]
    start = run_starts(np.bincount(first, minlength=len(listed.points)))
    return csr_array((match, second, start), (len(listed.points),) * 2)


def _related_labels(captions: Captions) -> csr_array:
    """Which labels have spellings that could be one person's. Namesakes were told apart."""
    pairs, texts = captions.pairs, [str(text) for text in captions.texts]
    found = related_spellings(texts) if all(isinstance(t, str) for t in captions.texts) else []
    one, other, kinship = np.array(found, np.intp).reshape(-1, 3).T
    links = csr_array((kinship != Kinship.SAME, (one, other)), (len(texts),) * 2)
    cells = pairs.label, captions.spelling
    spelled = csr_array((np.ones(len(pairs.label), bool), cells), (len(pairs.labels), len(texts)))
    related = spelled @ (links + links.T) @ spelled.T
    return (related > eye_array(len(pairs.labels), dtype=bool)).astype(np.float32)
