"""Asking the namer about faces, once the mentions have labels."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.parse import Bags, run_starts
from mildml.naming.assign import Clues, FaceNames, name_faces
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Collection
from mildml.position import Position


@dataclass(frozen=True)
class Labelling:
    """Labels are numbers into `texts`."""

    texts: list[str]
    # Per mention.
    label: Indices
    weight: Floats
    absent: Flags  # the roster says that they were not alive
    # By face.
    answers: Mapping[int, int | None]
    rejections: Mapping[int, set[int]] = field(default_factory=dict)


def ask_namer(
    collection: Collection,
    mentions: Mentions,
    labelling: Labelling,
    habits: dict[str, Any] | None,
    *,
    rough: bool = False,
) -> FaceNames:
    """A photo lists each label once, however many of its mentions have it."""
    texts: list[Hashable] = list(labelling.texts)
    photos, bag_of_row = np.unique(collection.photo_of_face, return_inverse=True)
    positions = [mention.position for mention in mentions.given]
    first = mentions.find(labelling.label, mentions.photo, labelling.label)
    is_first, weights = first == np.arange(len(mentions)), labelling.weight.copy()
    for again in np.flatnonzero(~is_first & mentions.is_listed).tolist():
        positions[first[again]] = positions[first[again]] or positions[again]
        weights[first[again]] = max(weights[first[again]], weights[again])
    for index in np.flatnonzero(labelling.absent).tolist():
        positions[index] = Position(pictured=False)

    listed = np.flatnonzero(is_first & mentions.is_listed & np.isin(mentions.photo, photos))
    listed = listed[np.argsort(mentions.photo[listed], kind="stable")]
    bags = Bags(
        bag_of_row,
        np.argsort(bag_of_row, kind="stable"),
        run_starts(np.bincount(bag_of_row)),
        labelling.label[listed],
        run_starts(np.bincount(mentions.photo[listed], minlength=len(mentions.start))[photos]),
        texts,
    )
    clues = Clues(
        boxes=collection.boxes,
        photo_sizes=np.asarray(collection.photo_sizes)[collection.photo_of_face],
        detector_scores=collection.detector_scores,
        positions=[positions[index] for index in listed.tolist()],
        spellings=[mentions.given[index].name for index in listed.tolist()],
        name_weights=weights[listed],
        ordered=None if collection.ordered is None else [collection.ordered[p] for p in photos],
        answers={f: None if n is None else texts[n] for f, n in labelling.answers.items()},
        rejections={f: {texts[n] for n in numbers} for f, numbers in labelling.rejections.items()},
        hints={
            face: texts[labelling.label[index]]
            for face, index in mentions.of_region.items()
            if face not in collection.imported
            and labelling.label[index] not in labelling.rejections.get(face, ())
        },
        weak_features=collection.weak_features,
    )
    return name_faces(collection.vectors, bags, clues, habits=habits, rough=rough)
