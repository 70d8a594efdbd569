"""Collections with known answers, real and simulated, for fitting and scoring the namer."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Bags, parse_bags
from mildml.naming.clues import Clues
from mildml.naming.rowwise import per_name
from mildml.position import Position

UNKNOWN = "<not annotated>"


@dataclass(frozen=True)
class Sample:
    vectors: NDArray[np.float32]
    photo: NDArray[np.intp]  # per face, an index into `names` and `months`
    names: list[list[Hashable]]
    truth: NDArray[Any]  # per face: its name, None, or UNKNOWN
    months: NDArray[np.intp]  # negative for simulated photos
    clues: dict[str, Any] = field(default_factory=dict)  # per face, as FaceNamer.fit takes them

    @property
    def y(self) -> list[list[Hashable]]:
        return [self.names[photo] for photo in self.photo]

    @property
    def bags(self) -> Bags:
        return parse_bags(self.y, self.photo)

    def clues_by_bag(self, bags: Bags) -> Clues:
        positions = per_name("positions", self.clues.get("positions"), self.y, bags, None)
        return Clues(**self.clues | {"positions": positions})

    def alphabetical(self) -> "Sample":
        return replace(self, names=[sorted(names, key=str) for names in self.names])

    def shuffled(self, seed: int) -> "Sample":
        random = np.random.default_rng(seed)
        lists = [[names[i] for i in random.permutation(len(names))] for names in self.names]
        return replace(self, names=lists)

    def only(self, photos: NDArray[np.intp]) -> "Sample":
        kept = np.isin(self.photo, photos)
        clues = {key: values[kept] for key, values in self.clues.items()}
        faces = {
            "vectors": self.vectors[kept],
            "photo": self.photo[kept],
            "truth": self.truth[kept],
        }
        return replace(self, clues=clues, **faces)

    def answered(self, share: float, seed: int) -> "Sample":
        """With a user's answers for some of the faces, and rejections for half as many."""
        random = np.random.default_rng(seed)
        draw = np.where(self.truth == UNKNOWN, 1, random.random(len(self.truth))) / share
        answers = {int(row): self.truth[row] for row in np.flatnonzero(draw < 1)}
        rejections = {
            int(row): set(self.names[self.photo[row]][:1]) - {self.truth[row]}
            for row in np.flatnonzero((draw >= 1) & (draw < 1.5))
        }
        return replace(self, clues=self.clues | {"answers": answers, "rejections": rejections})

    def imported(self, share: float, seed: int) -> "Sample":
        """With another tool's names on some of the faces, one in a hundred of them wrong."""
        random = np.random.default_rng(seed)
        imported = {
            int(row): self.truth[
                random.integers(len(self.truth)) if random.random() < 0.01 else row
            ]
            for row in np.flatnonzero(random.random(len(self.truth)) < share)
        }
        kept = {row: name for row, name in imported.items() if name not in (None, UNKNOWN)}
        return replace(self, clues=self.clues | {"imported": kept})

    def placed(self, share: float, seed: int) -> "Sample":
        """With left-to-right lists for some of the photos, one in a hundred of them reversed."""
        random = np.random.default_rng(seed)
        stated = []
        for photo, names in enumerate(self.names):
            rows = np.flatnonzero(self.photo == photo)
            line = [n for n in self.truth[rows[np.argsort(self.clues["boxes"][rows, 0])]] if n]
            for missed in sorted(set(names) - set(line), key=str):
                line.insert(random.integers(len(line) + 1), missed)
            if random.random() < 0.01:
                line.reverse()
            places = [Position(line.index(name), line[::-1].index(name)) for name in names]
            stated.append(places if len(names) > 1 and random.random() < share else None)
        return replace(self, clues=self.clues | {"positions": [stated[p] for p in self.photo]})


def simulate_album(
    seed: int,
    n_photos: int = 150,
    n_people: int = 12,
    *,
    noise: float = 0.8,
    group_size: float = 2.5,
    couples: int = 2,
    absent: float = 0.03,
    strangers: float = 0.3,
) -> Sample:
    """People who recur in groups of equal standing, listed in no order.

    `noise` is 0.8 for vectors as good as SFace's and 2.5 for ones like SIFT's. `couples` pairs of
    people nearly always appear together. A listed person is `absent` that often, and a photo has
    that many unlisted `strangers` on average.
    """
    random = np.random.default_rng(seed)
    looks = random.normal(size=(n_people, 64)) + 0.4 * random.normal(size=64)
    stature = np.exp(0.1 * random.normal(size=n_people))
    popularity = 1 / (np.arange(n_people) + 2) ** random.uniform(0.3, 1)
    popularity = random.permutation(popularity / popularity.sum())
    loyalty = random.choice([0.9, 1.0], size=couples)
    vectors, photo, names, truth, boxes, scores = [], [], [], [], [], []
    for number in range(n_photos):
        count = min(1 + random.poisson(group_size - 1), n_people)
        people = set(random.choice(n_people, count, replace=False, p=popularity).tolist())
        for couple in range(couples):
            if people & {2 * couple, 2 * couple + 1} and random.random() < loyalty[couple]:
                people |= {2 * couple, 2 * couple + 1}
        names.append([f"p{person}" for person in random.permutation(sorted(people))])
        shown = [person for person in sorted(people) if random.random() > absent]
        shown += [-1] * random.poisson(strangers)
        size = random.uniform(0.5, 1) * 300 / (len(shown) + 1)
        light = 0.3 * random.normal(size=64)
        for place, person in enumerate(random.permutation(shown).tolist()):
            look, scale = looks[person], stature[person]
            if person < 0:
                # Some are regulars whom this caption leaves out.
                regular = random.integers(n_people)
                is_regular = regular not in people and random.random() < 0.3
                look = looks[regular] if is_regular else random.normal(size=64)
                scale = random.uniform(0.3, 1.1)
            blur = noise * np.exp(0.3 * random.normal())
            vectors.append(look + blur * (random.normal(size=64) + light))
            width = size * scale * np.exp(0.06 * random.normal())
            x, y = 600 * (place + 1) / (len(shown) + 1), random.normal(170, 25)
            boxes.append([x - width / 2, y - 0.65 * width, width, 1.3 * width])
            scores.append(0.95 - 0.03 * random.exponential() / min(scale, 1))
            photo.append(number)
            truth.append(f"p{person}" if person >= 0 else None)
    clues = {
        "boxes": np.array(boxes),
        "photo_sizes": np.tile([600.0, 450.0], (len(boxes), 1)),
        "detector_scores": np.clip(scores, 0.6, 1),
    }
    X = np.array(vectors, np.float32)
    return Sample(
        X, np.array(photo), names, np.array(truth, object), np.full(n_photos, -1 - seed), clues
    )


def simulate_candidates(
    seed: int, n_faces: int = 500, n_people: int = 12, *, noise: float = 1.5, scenery: float = 1.0
) -> Sample:
    """Bags of one face, each listing the cast of its scene, as in a film with its script.

    Faces from one scene share its light, which weighs `scenery` times as much as who they are.
    """
    random = np.random.default_rng(seed)
    looks = random.normal(size=(n_people, 32))
    popularity = random.dirichlet(np.full(n_people, 2.0))
    vectors, truth = [], []
    names: list[list[Hashable]] = []
    while len(truth) < n_faces:
        cast = random.choice(n_people, random.choice([1, 2, 2, 2, 3, 3]), False, popularity)
        light = scenery * random.normal(size=32)
        shares = random.dirichlet(popularity[cast] / popularity[cast].mean())
        for person in random.choice(cast, random.geometric(0.2), p=shares).tolist():
            vectors.append(looks[person] + light + noise * random.normal(size=32))
            names.append(sorted(cast.tolist()))
            truth.append(person)
    X, months = np.array(vectors, np.float32), np.full(len(truth), -1 - seed)
    return Sample(X, np.arange(len(X)), names, np.array(truth, object), months)
