"""Simulated family albums: relatives who look alike, grow up, and keep appearing together.

The defaults give cosines like SFace's on real families: 0.57 for one person, 0.19 for relatives
and 0.11 for strangers.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from fitting.samples import Sample
from mildml.arrays import Floats


@dataclass(frozen=True)
class Album:
    n_photos: int = 90
    n_families: int = 4
    n_children: float = 2.5  # of a couple, on average
    generations: int = 2
    years: float = 25.0  # that the photos span
    group_size: float = 2.3
    habitual: float = 0.4  # the share of photos that show the same people as an earlier one
    # The faces.
    own: float = 0.62  # the share of a clear face's vector that is the person's
    inherited: float = 0.22  # the share of that which comes from the parents
    dimensions: int = 128
    faded: float = 0.1  # the share of prints that are poor, which makes their faces alike
    # The captions.
    captioned: float = 1.0
    left_out: float = 0.08  # of the people pictured
    absent: float = 0.05  # of lists: they add a relative who is not there
    strangers: float = 0.1  # per photo
    left_to_right: float = 0.0  # of lists: they run that way without saying so


def random_album(random: np.random.Generator, is_weak: bool) -> Album:
    """Settings that range over the albums that people have."""
    pick = random.choice
    generations = int(pick([2, 2, 3]))
    n_families = int(pick([1, 2, 4, 8, 8, 8] if generations == 2 else [1, 2, 3]))
    # Most mistakes are made among people who have few photos each.
    n_homes = n_families * (1 if generations == 2 else 3)
    return Album(
        n_photos=min(n_homes * int(pick([5, 8, 11, 11, 15, 25, 80])), 300),
        n_families=n_families,
        n_children=random.uniform(1.5, 4),
        generations=generations,
        years=float(pick([3, 15, 30, 60])),
        group_size=random.uniform(1.3, 3.2),
        habitual=float(pick([0.15, 0.45, 0.7, 0.7])),
        own=random.uniform(0.2, 0.4) if is_weak else random.uniform(0.45, 0.75),
        inherited=random.uniform(0.15, 0.5),
        dimensions=48 if is_weak else int(pick([96, 128, 128])),
        faded=float(pick([0.03, 0.1, 0.3, 0.8])),
        captioned=float(pick([1, 1, 0.6, 0.35, 0.35, 0.15])),
        left_out=float(pick([0.02, 0.06, 0.1, 0.25])),
        absent=float(pick([0.02, 0.05, 0.1, 0.25])),
        strangers=float(pick([0.0, 0.03, 0.15, 0.6])),
        left_to_right=float(pick([0, 0, 0, 0.8])),
    )


def simulate(album: Album, seed: int) -> Sample:
    random = np.random.default_rng(seed)
    people = _People(album, random)
    vectors, photo, truth, boxes, scores = [], [], [], [], []
    names: list[list[Hashable]] = []
    groups: dict[int, list[list[int]]] = {}  # by family
    while len(names) < album.n_photos:
        # The photos of one occasion share their company, their light and their fading.
        year = random.uniform(-album.years, 0)
        company, chances = people.gathering(year)
        is_faded, light = random.random() < album.faded, people.draw()
        dressed = {person: people.draw() for person in company.tolist()}
        for _ in range(min(random.geometric(0.75), album.n_photos - len(names))):
            count = min(1 + random.poisson(album.group_size - 1), len(company))
            shown = random.choice(company, count, replace=False, p=chances).tolist()
            if (earlier := groups.setdefault(company[0], [])) and random.random() < album.habitual:
                shown = earlier[random.integers(len(earlier))]
            earlier.append(shown)
            shown = random.permutation(shown + [-1] * random.poisson(album.strangers)).tolist()
            size = random.uniform(0.4, 1) * 520 / (len(shown) + 1)
            variety = random.choice([0.06, 0.15, 0.25])
            for place, person in enumerate(shown):
                scale = random.uniform(0.35, 1.1) if person < 0 else 1.0
                blur = np.exp(0.45 * random.standard_t(4) + 0.45 * is_faded) / scale**0.5
                vectors.append(people.face(person, year, blur, light, dressed.get(person)))
                width = size * scale * np.exp(variety * random.normal())
                x, y = 600 * (place + 0.5) / len(shown), random.normal(200, 25)
                boxes.append([x - width / 2, y - 0.65 * width, width, 1.3 * width])
                scores.append(0.95 - 0.02 * random.gamma(3) / 3 * min(1 + blur, 5) ** 0.7)
                photo.append(len(names))
                truth.append(f"p{person}" if person >= 0 else None)
            names.append(_caption(album, random, shown, company))
    clues = {
        "boxes": np.array(boxes),
        "photo_sizes": np.tile([600.0, random.uniform(350, 700)], (len(boxes), 1)),
        "detector_scores": np.clip(scores, 0.6, 1),
    }
    months = np.full(len(names), -1 - seed)
    X = np.array(vectors, np.float32)
    return Sample(X, np.array(photo), names, np.array(truth, object), months, clues)


def _caption(
    album: Album, random: np.random.Generator, shown: list[int], company: np.ndarray
) -> list[Hashable]:
    if random.random() > album.captioned:
        return []
    listed = [person for person in shown if person >= 0 and random.random() > album.left_out]
    away = np.setdiff1d(company, shown)
    if len(away) and random.random() < album.absent:
        listed.append(random.choice(away))
    elif len(away) and listed and random.random() < 0.005:
        listed[0] = random.choice(away)  # whoever wrote it mistook one relative for another
    if random.random() > album.left_to_right:
        listed = random.permutation(listed).tolist()
    return [f"p{person}" for person in listed]


class _People:
    def __init__(self, album: Album, random: np.random.Generator) -> None:
        self.album, self.random = album, random
        self.spectrum = (np.arange(album.dimensions) + 3.0) ** -random.uniform(0.15, 0.3)
        self.common, self.young, self.blurred, self.sex = (self.draw() for _ in range(4))
        self.genes: list[Floats] = []
        self.looks: list[Floats] = []  # as an adult, as a child, and when old
        self.changes: list[tuple[float, Floats]] = []
        self.born: list[float] = []
        self.family: list[int] = []
        self.homes: list[list[int]] = []
        for family in range(album.n_families):
            self.roots = self.draw()
            born = 28 - 28 * album.generations - random.uniform(8, 30) - album.years / 4
            self._found_home(self._add(self.draw(), born, family), album.generations - 1)
        self.popularity = random.gamma(1.5, size=len(self.born)) + 0.05

    def draw(self) -> Floats:
        return _unit(self.spectrum * self.random.normal(size=len(self.spectrum)))

    def _add(self, genes: Floats, born: float, family: int) -> int:
        share = min(self.album.inherited * np.exp(0.7 * self.random.normal()), 0.9)
        adult = _unit(share**0.5 * genes + (1 - share) ** 0.5 * self.draw())
        adult = _unit(adult + 0.25 * self.roots + 0.2 * self.random.choice([-1, 1]) * self.sex)
        child = _unit(0.45 * adult + 0.3 * genes + 0.65 * self.draw() + 0.5 * self.young)
        self.looks.append(np.array([adult, child, _unit(adult + 1.5 * self.draw())]))
        # Some people look quite different from one year on: a beard, glasses, an illness.
        change = self.draw() * self.random.uniform(0.5, 2.2) * (self.random.random() < 0.5)
        self.changes.append((self.random.uniform(-self.album.years, 0), change))
        self.genes.append(genes)
        self.born.append(born)
        self.family.append(family)
        return len(self.born) - 1

    def _found_home(self, head: int, generations: int) -> None:
        born, family = self.born[head], self.family[head]
        home = [head, self._add(self.draw(), born + self.random.normal(0, 3), family)]
        genes = (self.genes[home[0]] + self.genes[home[1]]) / 2**0.5
        for _ in range(self.random.poisson(self.album.n_children)):
            own = _unit(genes + 0.5 * self.draw())
            home.append(self._add(own, born + self.random.uniform(22, 34), family))
            if generations > 1 and self.random.random() < 0.7:
                self._found_home(home[-1], generations - 1)
        self.homes.append(home)

    def gathering(self, year: float) -> tuple[np.ndarray, Floats]:
        """Who is there, and each one's chance of being in a photo."""
        home = self.homes[self.random.integers(len(self.homes))]
        family = np.flatnonzero(np.array(self.family) == self.family[home[0]])
        is_born = np.array(self.born)[family] < max(year, self.born[family[0]] + 10)
        company = family[is_born]
        chances = self.popularity[company] * np.where(np.isin(company, home), 1, 0.04)
        if self.random.random() < 0.25:
            chances[np.isin(company, home[:2])] *= 10
        return company, chances / chances.sum()

    def face(
        self, person: int, year: float, blur: float, light: Floats, dressed: Floats | None
    ) -> Floats:
        look = self.draw()
        if person >= 0:
            age = year - self.born[person]
            childhood, old_age = np.exp(-max(age, 0) / 14), np.clip((age - 20) / 55, 0, 1)
            look = _unit([max(1 - childhood - old_age, 0), childhood, old_age] @ self.looks[person])
            since, change = self.changes[person]
            look = _unit(look + (year > since) * change)
            if self.random.random() < 0.01:
                look = _unit(0.3 * look + self.draw())  # in disguise, or half hidden
            elif self.random.random() < 0.012:
                # Now and then, someone is the image of a relative.
                home = next(home for home in self.homes if person in home)
                look = _unit(0.4 * look + self.looks[self.random.choice(home)][0])
        noise = self.draw() + 0.25 * light + (0 if dressed is None else 0.7 * dressed)
        noise = _unit(noise + 0.3 * np.clip(blur - 0.8, 0, 2.5) * self.blurred)
        amount = blur**0.8 * (1 / self.album.own - 1) ** 0.5
        return _unit(_unit(look + amount * noise) + 0.3 * self.common)


def _unit(vector: Floats) -> Floats:
    return vector / np.sqrt(vector @ vector)
