"""Ask the namer which mention each face is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mildml.bags.parse import Bags, Indices, run_starts
from mildml.naming.assign import Clues, name_faces
from mildml.naming.pairs import Flags, Floats
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Collection


@dataclass(frozen=True)
class Matches:
    # Per face.
    mention: Indices  # -1 for none
    confidence: Floats  # of that mention, or of none
    sure: Flags
    # Per pairing of a face with a mention of its photo.
    pair_face: Indices
    pair_mention: Indices
    pair_probability: Floats
    habits: dict[str, Any]


def match_mentions(
    collection: Collection, mentions: Mentions, habits: dict[str, Any] | None
) -> Matches:
    every = mentions.all
    photos, bag_of_row = np.unique(collection.photo_of_face, return_inverse=True)
    numbers: dict[str, int] = {}
    label = np.array([numbers.setdefault(m.label, len(numbers)) for m in every], np.intp)
    photo = np.array([mention.photo for mention in every], np.intp)
    is_written = np.array([mention.written is not None for mention in every], bool)
    listed = np.flatnonzero(is_written & np.isin(photo, photos))
    bags = Bags(
        bag_of_row,
        np.argsort(bag_of_row, kind="stable"),
        run_starts(np.bincount(bag_of_row)),
        label[listed],
        run_starts(np.bincount(photo[listed], minlength=len(collection.names))[photos]),
        list(numbers),
    )
    clues = Clues(
        boxes=collection.boxes,
        photo_sizes=np.asarray(collection.photo_sizes)[collection.photo_of_face],
        detector_scores=collection.detector_scores,
        positions=[every[index].position for index in listed.tolist()],
        name_weights=np.array([every[index].weight for index in listed.tolist()]),
        ordered=None if collection.ordered is None else [collection.ordered[p] for p in photos],
        answers={
            face: None if index is None else every[index].label
            for face, index in mentions.answers.items()
        },
        rejections={
            face: {every[index].label for index in indices}
            for face, indices in mentions.rejections.items()
        },
        imported={
            face: every[index].label
            for face, index in mentions.imported.items()
            if face not in mentions.answers
        },
    )
    names = name_faces(collection.vectors, bags, clues, habits=habits)

    codes = photo * len(numbers) + label
    order = np.argsort(codes)

    def mention_of(faces: Indices, labels: Indices) -> Indices:
        wanted = collection.photo_of_face[faces] * len(numbers) + labels
        return order[np.searchsorted(codes[order], wanted)]

    chosen = np.full(len(bag_of_row), -1)
    named = np.flatnonzero(names.labels >= 0)
    chosen[named] = mention_of(named, names.labels[named])
    return Matches(
        chosen,
        names.confidence.astype(np.float64),
        names.sure.copy(),
        names.pair_rows,
        mention_of(names.pair_rows, names.pair_labels),
        names.pair_probabilities,
        names.habits,
    )
