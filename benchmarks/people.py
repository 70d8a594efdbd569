"""Merges, namesakes and unknown groups, scored against the truth of the news and of the families.

Usage: python -m benchmarks.people PROJECT [--shared DIR] [--list]

PROJECT is made by `mildml name ../shared/news/photos --captions ../shared/news/captions.csv`.
"""

import argparse
import runpy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mildml.names import name_key
from mildml.naming.collection import Collection, Mention, Naming, Person, name_collection

LEAST_PHOTOS = 3  # of each person made into a namesake, or under each of two names

Figures = dict[str, str]


@dataclass(frozen=True)
class Sample:
    """A collection, and the truth for the faces that it identifies."""

    collection: Collection
    person: dict[int, str]
    caption_name: dict[int, str]

    def respelled(self, spell: Callable[[int, str], str]) -> "Sample":
        mentions = [
            [replace(mention, name=spell(photo, mention.name)) for mention in own]
            for photo, own in enumerate(self.collection.mentions)
        ]
        photos = self.collection.photo_of_face
        names = {face: spell(photos[face], name) for face, name in self.caption_name.items()}
        return Sample(replace(self.collection, mentions=mentions), self.person, names)

    def rightly_named(self, naming: Naming) -> list[int]:
        """The faces that take the right one of their caption's names."""
        mentions, photos = self.collection.mentions, self.collection.photo_of_face
        return [
            face
            for face, name in self.caption_name.items()
            if (rank := naming.mention[face]) >= 0 and mentions[photos[face]][rank].name == name
        ]

    def people_by_id(self, naming: Naming) -> dict[str, Counter[Person]]:
        given = defaultdict(Counter)
        for face in self.rightly_named(naming):
            given[self.person[face]][naming.person[face]] += 1
        return given


def load_news(folder: Path, news: Path) -> Sample:
    from mildml.store.collection import load_snapshot
    from mildml.store.photos import stored_photos
    from mildml.store.project import Project
    from mildml.store.vectors import load_points

    with Project(folder) as project:
        snapshot = load_snapshot(project)
        collection = replace(snapshot.collection, vectors=load_points(project, snapshot.face_ids))
        paths = {photo.id: photo.path for photo in stored_photos(project)}
    faces = [
        dict(zip(("x", "y", "width", "height"), collection.boxes[face], strict=True))
        | {"photo": paths[snapshot.photo_ids[photo]], "face": face}
        for face, photo in enumerate(collection.photo_of_face)
    ]
    scorer = runpy.run_path(str(news / "score.py"))
    rows = scorer["read"](news / "truth.csv")
    paired = zip(rows, scorer["pair_up"](rows, faces), strict=True)
    found = {face["face"]: row for row, (_, face) in paired if face and row["person"]}
    person, name = ({f: row[key] for f, row in found.items()} for key in ("person", "caption_name"))
    return Sample(collection, person, name)


def load_albums(families: Path) -> Iterator[Sample]:
    every = dict(np.load(families / "faces.npz"))
    rows = runpy.run_path(str(families / "score.py"))["read"](families / "captions.csv")
    lists = {(row["album"], row["photo"]): row["all"].split("; ") for row in rows}
    for album in np.unique(every["album"]):
        faces = {name: column[every["album"] == album] for name, column in every.items()}
        photos, first, photo = np.unique(faces["photo"], return_index=True, return_inverse=True)
        collection = Collection(
            faces["X"].astype(np.float32),
            photo,
            faces["boxes"],
            faces["detector_scores"],
            faces["photo_sizes"][first],
            [None] * len(photos),
            [[Mention(name) for name in lists[album, one] if name] for one in photos],
        )
        truth = {face: name for face, name in enumerate(faces["person"].tolist()) if name}
        yield Sample(collection, truth, truth)


def share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}% ({part:,} of {whole:,})" if whole else "none"


def commonest(counts: Counter):
    return counts.most_common(1)[0][0]


def proposed(naming: Naming) -> set[frozenset[Person]]:
    return {frozenset(merge[:2]) for merge in naming.merges}


def merges(sample: Sample, naming: Naming, list_them: bool) -> Figures:
    """A merge joins one more spelling to a person's commonest. Only rightly named faces count."""
    ids = defaultdict(lambda: defaultdict(Counter))
    for face in sample.rightly_named(naming):
        ids[naming.person[face]][sample.caption_name[face]][sample.person[face]] += 1
    right, contradicted, people_of_id = 0, [], defaultdict(set)
    for person, spellings in ids.items():
        usual = max(spellings, key=lambda name: spellings[name].total())
        for name, counts in spellings.items():
            people_of_id[commonest(counts)].add(person)
            if commonest(counts) != commonest(spellings[usual]):
                contradicted.append((name, commonest(counts), usual, commonest(spellings[usual])))
            elif name != usual:
                right += 1
    for merge in sorted(contradicted) if list_them else ():
        print("{} [{}] joined {} [{}]".format(*merge))

    # The truth often makes an id from the caption's own spelling, typos included.
    copied = sum(
        name_key(name) == name_key(id) and name_key(usual) == name_key(usual_id)
        for name, id, usual, usual_id in contradicted
    )
    apart = [people for people in people_of_id.values() if len(people) > 1]
    missed, offered = sum(len(people) - 1 for people in apart), proposed(naming)
    asked = sum(min(sum(pair <= people for pair in offered), len(people) - 1) for people in apart)
    made = right + len(contradicted)
    return {
        "Merges with one id in the truth": share(right, made),
        "The same, but for those whose two ids only copy the spellings": share(
            right, made - copied
        ),
        "The truth's merges that are made": share(right, right + missed),
        "Made or proposed": share(right + asked, right + missed),
    }


def false_alarms(named: list[tuple[Sample, Naming]]) -> Figures:
    split = asked = several = 0
    for sample, naming in named:
        for people in sample.people_by_id(naming).values():
            several += people.total() > 1
            split += len({person.name for person in people}) < len(people)
        asked += len(naming.splits)
    return {
        "People wrongly split into namesakes": share(split, several),
        "Splits proposed": f"{asked}",
        "Merges proposed": f"{sum(len(naming.merges) for _, naming in named)}",
    }


def _couples(sample: Sample, most: int) -> list[tuple[str, str]]:
    """Spellings of people with a few photos, paired at random, but not those listed together."""
    counts = Counter(sample.caption_name.values())
    names = sorted(n for n, count in counts.items() if count >= LEAST_PHOTOS and " " in n)
    np.random.default_rng(0).shuffle(names)
    lists = [{mention.name for mention in own} for own in sample.collection.mentions]
    couples = zip(names[0::2], names[1::2], strict=False)
    return [couple for couple in couples if not any(set(couple) <= own for own in lists)][:most]


def namesakes(samples: list[Sample], most: int) -> Figures:
    """Give some pairs of people in each collection one name."""
    pairs = apart = asked = misnamed = named = 0
    for sample in samples:
        couples = _couples(sample, most)
        shared = {name: f"Same{n} Name{n}" for n, couple in enumerate(couples) for name in couple}
        changed = sample.respelled(lambda _, name, shared=shared: shared.get(name, name))
        naming = name_collection(changed.collection)
        given, sure = defaultdict(Counter), defaultdict(Counter)
        for face in changed.rightly_named(naming):
            if (name := sample.caption_name[face]) in shared:
                given[name][naming.person[face]] += 1
                sure[naming.person[face]][name] += naming.status[face] == "named"
        doubted = {split.person for split in naming.splits}
        for couple in couples:
            people = {commonest(given[name]) for name in couple if name in given}
            pairs, apart = pairs + 1, apart + (len(people) == 2)
            asked += len(people) == 1 and people <= doubted
        misnamed += sum(names.total() - max(names.values()) for names in sure.values())
        named += sum(names.total() for names in sure.values())
    return {
        "Pairs given one name that are told apart": share(apart, pairs),
        "Told apart or proposed": share(apart + asked, pairs),
        "Their `named` faces that are the other one's": share(misnamed, named),
    }


def second_names(samples: list[Sample], most: int) -> Figures:
    """Give some people in each collection an unrelated name in every other photo."""
    found = total = 0
    for sample in samples:
        counts = Counter(sample.caption_name.values())
        names = sorted(name for name, count in counts.items() if count >= 2 * LEAST_PHOTOS)[:most]
        other = {name: f"Maiden{n} Name{n}" for n, name in enumerate(names)}
        changed = sample.respelled(lambda p, name, o=other: o.get(name, name) if p % 2 else name)
        naming = name_collection(changed.collection)
        person_of = {
            mention.name: person
            for own in zip(changed.collection.mentions, naming.person_of_mention, strict=True)
            for mention, person in zip(*own, strict=True)
        }
        offered = proposed(naming)
        found += sum(frozenset(map(person_of.get, pair)) in offered for pair in other.items())
        total += len(other)
    return {"People given two names whose merge is proposed": share(found, total)}


def surnames(sample: Sample) -> Figures:
    """Give pairs of people one surname, and let every third caption use it alone."""
    full = {
        name: f"{given}{n} Surname{n}"
        for n, couple in enumerate(_couples(sample, 100))
        for given, name in zip(("First", "Second"), couple, strict=True)
    }

    def spell(photo: int, name: str) -> str:
        return name if name not in full else full[name].split()[1] if photo % 3 == 0 else full[name]

    changed = sample.respelled(spell)
    naming = name_collection(changed.collection)
    bare = [
        (naming.person[face].name, full[sample.caption_name[face]])
        for face in changed.rightly_named(naming)
        if changed.caption_name[face].startswith("Surname")
    ]
    placed = [given == right for given, right in bare if " " in given]
    return {
        "Bare surnames given to a full name": share(len(placed), len(bare)),
        "To the right one": share(sum(placed), len(placed)),
    }


def unknown_groups(samples: list[Sample]) -> Figures:
    """Hide every caption."""
    pure = grouped = largest = recurring = 0
    for sample in samples:
        collection = sample.collection
        naming = name_collection(replace(collection, mentions=[[] for _ in collection.mentions]))
        groups, most = defaultdict(Counter), Counter()
        for face, id in sample.person.items():
            if naming.unknown_group[face] >= 0:
                groups[naming.unknown_group[face]][id] += 1
        for ids in filter(lambda ids: ids.total() > 1, groups.values()):
            pure, grouped = pure + max(ids.values()), grouped + ids.total()
            most |= Counter({id: count for id, count in ids.items() if count > 1})
        largest += most.total()
        recurring += sum(count for count in Counter(sample.person.values()).values() if count > 1)
    return {
        "Purity of unknown groups": share(pure, grouped),
        "Recurring faces in their person's largest group": share(largest, recurring),
    }


def measure(samples: list[Sample], most: int, list_merges: bool = False) -> Figures:
    named = [(sample, name_collection(sample.collection)) for sample in samples]
    figures = false_alarms(named) | namesakes(samples, most) | second_names(samples, most)
    if len(samples) == 1:
        figures |= merges(*named[0], list_merges) | surnames(samples[0])
    return figures | unknown_groups(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--list", action="store_true", help="list the merges the truth contradicts")
    arguments = parser.parse_args()
    news = measure([load_news(arguments.project, arguments.shared / "news")], 100, arguments.list)
    families = measure(list(load_albums(arguments.shared / "families")), 2)
    print("| figure | news | families |\n| --- | --- | --- |")
    for name, value in news.items():
        print(f"| {name} | {value} | {families.get(name, '')} |")


if __name__ == "__main__":
    main()
