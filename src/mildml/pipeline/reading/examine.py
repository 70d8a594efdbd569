"""Read each photo once: its content's identity, its metadata and its faces."""

import hashlib
import platform
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from mildml.errors import MildMLError, UnreadableFile
from mildml.geometry import Box
from mildml.pipeline.reading import isolation
from mildml.pipeline.reading.sketches import sketch_of
from mildml.pipeline.reading.workers import Job, Lost, Results, in_batches, run_in_workers
from mildml.vision.face import Face as Face
from mildml.vision.face import Method
from mildml.vision.models import Features

if TYPE_CHECKING:
    from mildml.archive.images.pixels import Picture
    from mildml.archive.metadata.photo import Metadata

# A photo past this size takes up to a gigabyte to decode, so few are examined at a time.
LARGE_PIXELS = 80_000_000
_JOBS_PER_LARGE_PHOTO = 4
_PHOTOS_PER_WORKER = 4
_BATCH = 32
_SMALL_PIXELS = 500_000


@dataclass(frozen=True, slots=True)
class Task:
    """`boxes`, drawn on a photo of `boxes_size`, are faces even if the detector misses them.

    `people` is how many its caption is known to name. With fewer faces, it gets a second look.
    """

    path: str
    root: Path
    companions: tuple[str, ...] = ()
    find_faces: bool = True
    boxes: tuple[Box, ...] = ()
    boxes_size: tuple[int, int] | None = None
    people: int = 0


@dataclass(frozen=True, slots=True)
class Examined:
    """Unless the task asked for faces, `digest` is empty and `fingerprint` and `faces` are None."""

    path: str
    digest: str  # of the file's bytes
    fingerprint: str | None  # of the upright pixels, so it survives edits of the metadata
    width: int
    height: int
    metadata: "Metadata"
    faces: list[Face] | None
    sketch: bytes | None = None
    turn: int = 0  # degrees clockwise; the size, the faces and the sketch are of the turned photo
    may_hide_faces: bool = False  # it had no second look, and one could find more


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


_Outcome = Examined | Skipped | Task


@dataclass(frozen=True)
class _Settings:
    features: Features | None  # None when no task asks for faces
    max_pixels: int | None  # a larger photo has its task handed back
    shared_root: Path | None  # a folder that each machine of a cluster must see


def examine_photos(
    tasks: Sequence[Task],
    features: Features,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Generator[Examined | Skipped, None, None]:
    """One result for each task, in any order. Work starts at once, and closing this ends it."""
    if jobs is not None and jobs < 1:
        raise MildMLError(f"The number of jobs must be 1 or more, not {jobs}.")
    needed = features if any(task.find_faces for task in tasks) else None

    def job(max_pixels: int | None = None, shared_root: Path | None = None) -> Job:
        settings = _Settings(needed, max_pixels, shared_root)
        return Job(_examine, _prepare, settings, isolation.SECONDS_PER_PHOTO)

    if cluster and tasks:
        from mildml.pipeline.reading.cluster import run_on_cluster

        anywhere = (replace(task, root=task.root.absolute()) for task in tasks)
        remote = job(shared_root=tasks[0].root.absolute())
        return _results(
            run_on_cluster(remote, in_batches(anywhere, len(tasks), _BATCH, 1), cluster)
        )
    jobs = min(jobs or _cores(), -(-len(tasks) // _PHOTOS_PER_WORKER)) or 1
    few = max(jobs // _JOBS_PER_LARGE_PHOTO, 1)
    return _results(
        run_in_workers(job(LARGE_PIXELS), in_batches(tasks, len(tasks), _BATCH, jobs), jobs),
        lambda large: run_in_workers(job(), ([task] for task in large), few),
    )


def file_digest(path: Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cores() -> int:
    from joblib import cpu_count  # heeds a container's quota, unlike os.cpu_count

    return int(cpu_count())


def _method(features: Features) -> Method:
    from mildml.vision.faces import load_method

    return load_method(features)


def _results(
    outcomes: Results,
    run_large: Callable[[Iterable[Task]], Results] | None = None,
) -> Generator[Examined | Skipped, None, None]:
    large = []
    with closing(outcomes):
        for outcome in outcomes:
            match outcome:
                case Task():
                    large.append(outcome)
                case Lost(task):
                    yield Skipped(task.path, isolation.reason_lost(outcome))
                case _:
                    yield outcome
    if large and run_large:
        yield from _results(run_large(large))


def _prepare(settings: _Settings) -> None:
    """Whatever fails here is no photo's fault, and ends the job."""
    if settings.shared_root and not settings.shared_root.is_dir():
        raise MildMLError(
            f"{platform.node()} cannot see {settings.shared_root}. "
            "Mount the photos at the same path on every machine."
        )
    import_module("mildml.archive.metadata.photo")
    if settings.features:
        _method(settings.features)


def _examine(settings: _Settings, tasks: list[Task]) -> list[_Outcome]:
    """Take all the photos through one stage before the next, in order of size.

    Each stage's code then stays in the processor's caches, and the detector is set up only once
    for each size.
    """
    outcomes: list[_Outcome] = []
    waiting = [((0, 0), task, _stages(settings, task)) for task in tasks]
    while waiting:
        in_turn, waiting = sorted(waiting, key=itemgetter(0)), []
        for _, task, stages in in_turn:
            try:
                waiting.append((next(stages), task, stages))
            except StopIteration as end:
                outcomes.append(end.value)
            except Exception as error:  # whatever one photo does, the others get their turn
                outcomes.append(Skipped(task.path, _reason(error)))
    return outcomes


def _stages(settings: _Settings, task: Task) -> Generator[tuple[int, int], None, _Outcome]:
    """Examine one photo. One that is small enough to keep in memory pauses between stages."""
    from mildml.archive.images.pixels import open_photo
    from mildml.archive.metadata.photo import read_metadata

    path = task.root / task.path
    picture = open_photo(path)
    size = width, height = picture.width, picture.height
    features = settings.features if task.find_faces else None
    if features and width * height > (settings.max_pixels or inf):
        return task
    metadata = read_metadata(task.root, task.path, task.companions)
    if not features:
        return Examined(task.path, "", None, width, height, metadata, None)

    from mildml.vision.faces import describe_faces
    from mildml.vision.search import first_reduction
    from mildml.vision.turns import search_any_way_up

    pause = [size] if width * height <= _SMALL_PIXELS else []
    digest, method = file_digest(path), _method(features)
    fingerprint = hashlib.sha256(f"{width}x{height}".encode())
    fingerprint.update(picture.window(first_reduction(picture)).data)
    yield from pause
    picture = picture.turned(metadata.asked_turn)
    turn, search = search_any_way_up(picture, method, task.people)
    picture = picture.turned(turn)
    sketch = sketch_of(picture.window(first_reduction(picture)))
    yield from pause
    return Examined(
        task.path,
        digest,
        fingerprint.hexdigest(),
        picture.width,
        picture.height,
        metadata,
        describe_faces(picture, search.found, method, _required_boxes(task, picture)),
        sketch,
        picture.turn,
        search.may_hide_faces,
    )


def _reason(error: Exception) -> str:
    if isinstance(error, UnreadableFile):
        return str(error)
    if isinstance(error, MemoryError):
        return "not enough memory to examine it"
    return " ".join(f"{type(error).__name__}: {error}".split())


def _required_boxes(task: Task, picture: "Picture") -> list[Box]:
    width, height = task.boxes_size or (picture.width, picture.height)
    return [box.scaled(picture.width / width, picture.height / height) for box in task.boxes]
