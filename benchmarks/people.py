"""Merges, namesakes, suggestions and unknown groups, scored against the news truth.

Usage: python -m benchmarks.people PROJECT [--shared DIR] [--months first|last] [--list]

PROJECT is made by `mildml name ../shared/news/photos --captions ../shared/news/captions.csv`.
"""

import argparse
import runpy
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from mildml.naming.collection import Collection, Listed, Naming, name_collection
from mildml.naming.people.known import without_number
from mildml.naming.people.likeness import Vectors
from mildml.naming.people.spellings import read_spelling
from mildml.store.collection import load_snapshot
from mildml.store.photos import stored_photos
from mildml.store.project import Project
from mildml.store.vectors import load_points, load_vectors

FIFTH_MONTH = date(2002, 11, 1)
FOLDS = 4
LEAST_PHOTOS = 3  # of each person made into a namesake

Figures = dict[str, str]


@dataclass(frozen=True)
class Truth:
    """For the faces that the truth identifies."""

    person: dict[int, str]
    caption_name: dict[int, str]

    def rightly_named(self, naming: Naming) -> list[int]:
        return [f for f, name in self.caption_name.items() if naming.caption_name[f] == name]


def load(folder: Path, news: Path) -> tuple[Collection, Vectors, Truth]:
    """Also returns the faces' vectors before the metric."""
    with Project(folder) as project:
        snapshot = load_snapshot(project)
        collection = replace(snapshot.collection, vectors=load_points(project, snapshot.face_ids))
        plain = load_vectors(project, snapshot.face_ids)
        paths = {photo.id: photo.path for photo in stored_photos(project)}
    faces = [
        dict(zip(("x", "y", "width", "height"), box, strict=True))
        | {"photo": paths[snapshot.photo_ids[photo]], "face": face}
        for face, (box, photo) in enumerate(
            zip(collection.boxes, collection.photo_of_face, strict=True)
        )
    ]
    scorer = runpy.run_path(str(news / "score.py"))
    rows = scorer["read"](news / "truth.csv")
    paired = zip(rows, scorer["pair_up"](rows, faces), strict=True)
    found = {face["face"]: row for row, (_, face) in paired if face and row["person"]}
    columns = (
        {face: row[key] for face, row in found.items()} for key in ("person", "caption_name")
    )
    return collection, plain, Truth(*columns)


def share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}% ({part:,} of {whole:,})" if whole else "none"


def commonest(counts: Counter[str]) -> str:
    return counts.most_common(1)[0][0]


def merges(naming: Naming, truth: Truth, list_them: bool) -> Figures:
    """A merge joins one more spelling to a person's commonest. Only rightly named faces count."""
    ids: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for face in truth.rightly_named(naming):
        ids[naming.person[face]][truth.caption_name[face]][truth.person[face]] += 1
    right, contradicted, pairs, right_pairs = 0, [], 0, 0
    persons_of_id: dict[str, set[str]] = defaultdict(set)
    for person, spellings in ids.items():
        usual = max(spellings, key=lambda name: spellings[name].total())
        for name, counts in spellings.items():
            persons_of_id[commonest(counts)].add(person)
            if commonest(counts) != commonest(spellings[usual]):
                contradicted.append((name, commonest(counts), usual, commonest(spellings[usual])))
            elif name != usual:
                right += 1
        whole = sum(spellings.values(), Counter())
        pairs += whole.total() * (whole.total() - 1) // 2
        right_pairs += sum(count * (count - 1) // 2 for count in whole.values())
    if list_them:
        for merge in sorted(contradicted):
            print("{} [{}] joined {} [{}]".format(*merge))

    def is_copied(name: str, id: str) -> bool:
        return read_spelling(name).key == read_spelling(id).key

    # The truth often makes an id from the caption's own spelling, typos included.
    copied = sum(is_copied(*merge[:2]) and is_copied(*merge[2:]) for merge in contradicted)
    offered = {frozenset(proposal[:2]) for proposal in naming.proposals}
    apart = [persons for persons in persons_of_id.values() if len(persons) > 1]
    missed = sum(len(persons) - 1 for persons in apart)
    proposed = sum(pair <= persons for persons in apart for pair in offered)
    made = right + len(contradicted)
    return {
        "Merges with the same truth id": share(right, made),
        "The same, but for those whose two ids only copy the spellings": share(
            right, made - copied
        ),
        "Pairs of faces in one person with the same truth id": share(right_pairs, pairs),
        "The truth's merges that are made": share(right, right + missed),
        "Made or proposed": share(right + min(proposed, missed), right + missed),
    }


def false_splits(naming: Naming, truth: Truth) -> Figures:
    persons: dict[tuple[str, str], list[str]] = defaultdict(list)
    for face in truth.rightly_named(naming):
        persons[truth.person[face], without_number(naming.person[face])].append(naming.person[face])
    several = [names for names in persons.values() if len(names) > 1]
    split = sum(len(set(names)) > 1 for names in several)
    return {"People wrongly split into namesakes": share(split, len(several))}


def _couples(truth: Truth, collection: Collection) -> list[tuple[str, str]]:
    """Spellings of people with a few photos, paired at random, but not those listed together."""
    counts = Counter(truth.caption_name.values())
    names = sorted(n for n, count in counts.items() if count >= LEAST_PHOTOS and " " in n)
    np.random.default_rng(0).shuffle(names)
    lists = [{listed.name for listed in own} for own in collection.names]
    couples = zip(names[0:200:2], names[1:200:2], strict=False)
    return [couple for couple in couples if not any(set(couple) <= own for own in lists)]


def _respelled(collection: Collection, spell) -> Naming:
    names = [
        [Listed(spell(photo, listed.name)) for listed in own]
        for photo, own in enumerate(collection.names)
    ]
    return name_collection(replace(collection, names=names))


def namesakes(collection: Collection, truth: Truth) -> Figures:
    """Give pairs of people one name."""
    couples = _couples(truth, collection)
    shared = {name: f"Same{n} Name{n}" for n, couple in enumerate(couples) for name in couple}
    naming = _respelled(collection, lambda _, name: shared.get(name, name))
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for face, name in truth.caption_name.items():
        if name in shared and naming.caption_name[face] == shared[name]:
            given[name][naming.person[face]] += 1
    usual = {name: commonest(counts) for name, counts in given.items()}
    apart = [(a, b) for a, b in couples if a in usual and b in usual and usual[a] != usual[b]]
    names = [name for couple in apart for name in couple]
    right = sum(given[name][usual[name]] for name in names)
    named: dict[str, Counter[str]] = defaultdict(Counter)
    for face, name in truth.caption_name.items():
        if naming.status[face] == "named" and naming.caption_name[face] == shared.get(name):
            named[naming.person[face]][truth.person[face]] += 1
    # Where a pair is not told apart, the one with fewer named faces counts as misnamed.
    misnamed = sum(ids.total() - max(ids.values()) for ids in named.values())
    return {
        "Pairs given one name that are told apart": share(len(apart), len(couples)),
        "Their faces with the right one of the two": share(
            right, sum(given[name].total() for name in names)
        ),
        "All pairs' `named` faces that are the other one's": share(
            misnamed, sum(ids.total() for ids in named.values())
        ),
    }


def surnames(collection: Collection, truth: Truth) -> Figures:
    """Give pairs of people one surname, and let every third caption use it alone."""
    full = {
        name: f"{given}{n} Surname{n}"
        for n, couple in enumerate(_couples(truth, collection))
        for given, name in zip(("First", "Second"), couple, strict=True)
    }

    def spell(photo: int, name: str) -> str:
        return name if name not in full else full[name].split()[1] if photo % 3 == 0 else full[name]

    naming = _respelled(collection, spell)
    bare = [
        (naming.person[face], full[name])
        for face, name in truth.caption_name.items()
        if name in full and naming.caption_name[face] == full[name].split()[1]
    ]
    placed = [person == name for person, name in bare if " " in without_number(person)]
    return {
        "Bare surnames given to a full name": share(len(placed), len(bare)),
        "To the right one": share(sum(placed), len(placed)),
    }


def part_of(collection: Collection, truth: Truth, photos: list[int]) -> tuple[Collection, Truth]:
    """These photos, in ascending order, as a collection of their own."""
    faces = np.flatnonzero(np.isin(collection.photo_of_face, photos))
    part = Collection(
        collection.vectors[faces],
        np.searchsorted(photos, collection.photo_of_face[faces]),
        collection.boxes[faces],
        collection.detector_scores[faces],
        collection.photo_sizes[photos],
        [collection.dates[photo] for photo in photos],
        [collection.names[photo] for photo in photos],
        weak_features=collection.weak_features,
    )
    columns = (
        {row: column[face] for row, face in enumerate(faces.tolist()) if face in column}
        for column in (truth.person, truth.caption_name)
    )
    return part, Truth(*columns)


def small_collections(collection: Collection, truth: Truth, photos: list[int]) -> Figures:
    """Runs of consecutive photos, each too short to learn a metric from."""
    figures = {}
    for size in 50, 5:
        runs = (photos[start : start + size] for start in range(0, len(photos), size))
        found = _suggestions((*part_of(collection, truth, run), 0) for run in runs)
        figures |= {f"{name}, in {size} photos": found[name] for name in list(found)[:2]}
    return figures


def suggestions(collection: Collection, truth: Truth) -> Figures:
    """Hide each part of the captions in turn."""
    return _suggestions((collection, truth, fold) for fold in range(FOLDS))


def _suggestions(trials: Iterable[tuple[Collection, Truth, int]]) -> Figures:
    outcomes, knowable = [], 0
    for collection, truth, fold in trials:
        names = [[] if p % FOLDS == fold else own for p, own in enumerate(collection.names)]
        naming = name_collection(replace(collection, names=names))
        ids: dict[str, set[str]] = defaultdict(set)
        for face in truth.rightly_named(naming):
            ids[naming.person[face]].add(truth.person[face])
        hidden = {face for face in truth.person if collection.photo_of_face[face] % FOLDS == fold}
        elsewhere = {id for face, id in truth.person.items() if face not in hidden}
        knowable += sum(truth.person[face] in elsewhere for face in hidden)
        outcomes += [
            (naming.confidence[face], truth.person[face] in ids[naming.person[face]])
            for face in hidden
            if naming.person[face]
        ]
    confidence, right = np.array(outcomes).reshape(-1, 2).T
    gap = np.abs(np.bincount((confidence * 10).astype(int), right - confidence)).sum()
    return {
        "Suggestions that are right": share(int(right.sum()), len(right)),
        "Faces of people named elsewhere that get theirs": share(int(right.sum()), knowable),
        "Calibration error of suggestions": f"{100 * gap / max(len(right), 1):.1f}%",
    }


def unknown_groups(collection: Collection, truth: Truth) -> Figures:
    """Hide every caption."""
    naming = name_collection(replace(collection, names=[[] for _ in collection.names]))
    groups: dict[int, Counter[str]] = defaultdict(Counter)
    for face, id in truth.person.items():
        if naming.unknown_group[face] >= 0:
            groups[naming.unknown_group[face]][id] += 1
    scored = [ids for ids in groups.values() if ids.total() > 1]
    largest: Counter[str] = Counter()
    for ids in scored:
        largest |= Counter({id: count for id, count in ids.items() if count > 1})
    recurring = sum(count for count in Counter(truth.person.values()).values() if count > 1)
    pure = sum(max(ids.values()) for ids in scored)
    return {
        "Purity of unknown groups": share(pure, sum(ids.total() for ids in scored)),
        "Recurring faces in their person's largest group": share(largest.total(), recurring),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--list", action="store_true", help="list the merges the truth contradicts")
    parser.add_argument("--months", choices=["first", "last"], help="use four of the eight months")
    arguments = parser.parse_args()
    collection, plain, truth = load(arguments.project, arguments.shared / "news")
    halves = ["first" if earliest < FIFTH_MONTH else "last" for earliest, _ in collection.dates]
    photos = [photo for photo, half in enumerate(halves) if arguments.months in (None, half)]
    part, its_truth = part_of(collection, truth, photos)
    naming = name_collection(part)
    figures = merges(naming, its_truth, arguments.list) | false_splits(naming, its_truth)
    for measure in namesakes, surnames, suggestions, unknown_groups:
        figures |= measure(part, its_truth)
    figures |= small_collections(replace(collection, vectors=plain), truth, photos)
    print("| figure | value |\n| --- | --- |")
    for name, value in figures.items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
