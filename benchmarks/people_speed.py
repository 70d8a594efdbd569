"""Time and memory of `name_collection`: python -m benchmarks.people_speed [FACES]

The faces are drawn, two to a photo on average and eight to a person. Names come from the shipped
lists, so that many are related. A few are written as a bare surname or with a middle initial.
"""

import argparse
import resource
import sys
import time

import numpy as np

from mildml.naming.collection import Collection, Mention, name_collection
from mildml.wordlists import word_list

DIMENSIONS, GIVEN_NAMES = 128, 1_500


def draw(n_faces: int) -> tuple[Collection, list[str]]:
    """Also returns each face's true name."""
    random = np.random.default_rng(0)
    n_people, n_photos = n_faces // 8, n_faces // 2
    given, surnames = (
        [w.title() for w in word_list(n) if w.isalpha()] for n in ("given", "surname")
    )
    given = given[:: len(given) // GIVEN_NAMES]
    picks = random.integers(0, [len(given), len(surnames)], (n_people, 2))
    names = [f"{given[first]} {surnames[last]}" for first, last in picks]
    fame = np.arange(1, n_people + 1) ** -0.8
    person = random.choice(n_people, n_faces, p=fame / fame.sum())
    vectors = random.standard_normal((n_people, DIMENSIONS), np.float32)[person]
    for block in np.array_split(vectors, 20):
        block += 0.8 * random.standard_normal(block.shape, np.float32)

    photos, truth = np.sort(random.integers(0, n_photos, n_faces)), [names[p] for p in person]
    mentions = [[] for _ in range(n_photos)]
    for photo, name, luck in zip(photos.tolist(), truth, random.random(n_faces), strict=True):
        if luck < 0.02:
            mentions[photo].append(Mention(name.replace(" ", " M. ")))
        elif luck < 0.05:
            mentions[photo].append(Mention(name.split()[1]))
        elif luck < 0.8:
            mentions[photo].append(Mention(name))
        elif luck < 0.9:
            mentions[photo].append(Mention(names[random.integers(n_people)]))
    boxes = np.column_stack([300 * random.random((n_faces, 2)), np.full((n_faces, 2), 80)])
    scores, sizes = np.full(n_faces, 0.9), np.full((n_photos, 2), 400)
    return Collection(vectors, photos, boxes, scores, sizes, [None] * n_photos, mentions), truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", nargs="?", type=int, default=1_000_000)
    name_collection(draw(8_000)[0])  # loads the compiled code
    collection, truth = draw(parser.parse_args().faces)
    start = time.perf_counter()
    naming = name_collection(collection)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30
    given = [person and person.name for person in naming.person]
    right = np.mean([name == own for name, own in zip(given, truth, strict=True)])
    print("| faces | seconds | peak GiB | named right |\n| --- | --- | --- | --- |")
    print(f"| {len(truth):,} | {seconds:.1f} | {peak:.2f} | {right:.1%} |")


if __name__ == "__main__":
    main()
