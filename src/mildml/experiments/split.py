"""Two halves with nobody in both."""

from collections import defaultdict

import numpy as np

from mildml.experiments.annotated import AnnotatedFaces


def split_people_apart(faces: AnnotatedFaces, seed: int) -> tuple[AnnotatedFaces, AnnotatedFaces]:
    """Halves that share no photo, annotated person or caption name.

    Shared names chain most photos together, so the photos are dealt out in random order. Each goes
    where its people already are, or else to the smaller half. One with people in both is left out.
    """
    rows_of_photo = defaultdict(list)
    spellings = defaultdict(set)
    for row, photo in enumerate(faces.photos):
        rows_of_photo[photo].append(row)
        if faces.people[row]:
            spellings[faces.caption_names[row]].add(("person", faces.people[row]))

    halves: tuple[list[int], list[int]] = [], []
    half_of: dict[tuple[str, str], int] = {}
    photos = list(rows_of_photo.values())
    for number in np.random.default_rng(seed).permutation(len(photos)):
        rows = photos[number]
        present = {("person", faces.people[row]) for row in rows if faces.people[row]}
        for name in faces.names[rows[0]]:
            present |= {("name", name), *spellings[name]}
        taken = {half_of[someone] for someone in present if someone in half_of}
        if len(taken) < 2:
            half = taken.pop() if taken else int(len(halves[1]) < len(halves[0]))
            half_of.update(dict.fromkeys(present, half))
            halves[half].extend(rows)
    return faces.take(sorted(halves[0])), faces.take(sorted(halves[1]))
