"""Compiling for the first run after an install, while the photos are read.

Learning and naming each run once on made-up faces, in a process of their own. That leaves their
machine code in the cache, where the real run finds it.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mildml.errors import MildMLError
from mildml.pipeline.progress import announce
from mildml.pipeline.reading.workers import Job, run_in_workers

if TYPE_CHECKING:
    from mildml.naming.collection import Collection

_Part = Callable[["Collection"], object]

_TO_LEARN = 50  # photos: fewer seldom have enough faces for a metric
_SECONDS_ALLOWED = 600
_PHOTOS, _PEOPLE, _DIMENSIONS = 200, 40, 128


@contextmanager
def compiling_meanwhile(photos_to_name: int, features: str, progress: bool) -> Iterator[None]:
    """Leaving waits for the compiling to end."""
    parts: list[_Part] = [_name] if photos_to_name else []
    if features == "sift" and photos_to_name >= _TO_LEARN:  # sface seldom needs a metric
        parts.append(_learn)
    stamps = {part: stamp for part in parts if (stamp := _stamp(part))}
    due = [[(part, stamp)] for part, stamp in stamps.items() if not stamp.exists()]
    if due:
        announce("Compiling for this computer, this first time only", progress)
    elif len(stamps) < len(parts):
        announce("Compiling anew, as no cache can be written. NUMBA_CACHE_DIR names one", progress)
    job = Job(_rehearse, None, None, _SECONDS_ALLOWED)
    with closing(run_in_workers(job, iter(due), len(due))) as outcomes:
        yield
        with suppress(MildMLError):  # whatever fails here is compiled by the real run
            list(outcomes)


def _stamp(part: _Part) -> Path | None:
    """A file among the compiled code, named for this install. None if there is no cache."""
    import numba

    from mildml.compiling import compiled

    never_called: Any = compiled(part)
    folder = never_called.stats.cache_path
    install = Path(__file__).stat().st_mtime_ns, numba.__version__, sys.implementation.cache_tag
    return folder and Path(folder, "-".join(map(str, ("rehearsed", part.__name__, *install))))


def _rehearse(_: None, parts: list[tuple[_Part, Path]]) -> list[None]:
    [(part, stamp)] = parts
    part(_made_up_collection())
    with suppress(OSError):
        stamp.touch()
    return [None]


def _learn(collection: "Collection") -> None:
    from mildml.pipeline.metric import learn_metric

    collection.vectors = np.tile(collection.vectors, 2)  # wide, as sift's are
    learn_metric(collection)


def _name(collection: "Collection") -> None:
    from mildml.naming.collection import name_collection

    name_collection(collection)


def _made_up_collection() -> "Collection":
    """Photos of two people each, and one of everybody. Their captions name them all."""
    from mildml.mention import Mention
    from mildml.naming.collection import Collection

    random = np.random.default_rng(0)
    photos = [random.choice(_PEOPLE, 2, replace=False) for _ in range(_PHOTOS)]
    photos.append(np.arange(_PEOPLE))
    sitters, looks = np.concatenate(photos), random.normal(size=(_PEOPLE, _DIMENSIONS))
    vectors = looks[sitters] + random.normal(size=(len(sitters), _DIMENSIONS))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    names = ["".join(random.choice(list("aeioudlmnrst"), 9)).title() for _ in range(_PEOPLE)]
    return Collection(
        vectors=vectors.astype(np.float32),
        photo_of_face=np.repeat(np.arange(len(photos)), [len(photo) for photo in photos]),
        boxes=np.array([[100.0 * i, 10, 60, 80] for photo in photos for i in range(len(photo))]),
        detector_scores=np.full(len(sitters), 0.9),
        photo_sizes=np.array([[100.0 * len(photo), 100] for photo in photos]),
        dates=[None] * len(photos),
        mentions=[[Mention(names[person]) for person in photo] for photo in photos],
    )
