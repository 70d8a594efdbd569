"""Finding and describing faces, against OpenCV's own classes. Both sides have two processes.

python -m benchmarks.faces --only news heic --photos 300
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from benchmarks import opencv_faces
from mildml.geometry import pair_boxes
from mildml.pipeline.reading.examine import Task, examine_photos
from mildml.vision.models import Features, choose_features

JOBS = 2
DETECTION_SIDE = 1000  # where mildml looks first in a large photo
FIRST_RUN_PHOTOS = 300
CV_CPU_AVX_512F = 13
AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENCV_CPU_DISABLE": "AVX_512F,AVX512_COMMON,AVX512_SKX,AVX512_CLX,AVX512_ICL",
    "OPENBLAS_CORETYPE": "Haswell",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    result: Any


class LargePhotos(NamedTuple):
    """Enlarged news photos. `grain` gives a file the size, and decoding cost, of a real one."""

    title: str
    size: tuple[int, int]
    suffix: str
    options: dict[str, Any]
    distinct: int
    count: int
    grain: float = 3


LARGE = {
    "jpeg": LargePhotos("JPEGs of 24 megapixels", (6000, 4000), ".jpg", {"quality": 92}, 10, 300),
    "tiff": LargePhotos(
        "TIFF scans of 7 by 5 inches at 600 dpi", (4200, 3000), ".tif", {}, 10, 200
    ),
    "lzw": LargePhotos(
        "such scans with LZW", (4200, 3000), ".tif", {"compression": "tiff_lzw"}, 5, 100
    ),
    "heic": LargePhotos(
        "HEIC photos of 12 megapixels, in tiles",
        (4032, 3024),
        ".heic",
        {"quality": 50, "tile_size": 512, "enc_params": {"preset": "ultrafast"}},
        3,
        60,
    ),
}


@dataclass
class Bench:
    news: Path
    features: Features
    folder: Path
    limit: int | None

    @cached_property
    def opencv_models(self) -> tuple[Path, Path]:
        return opencv_faces.loadable_models(self.features, self.folder)

    @cached_property
    def news_photos(self) -> list[Path]:
        return sorted((self.news / "photos").rglob("*.jpg"))

    def sample(self, count: int | None) -> Path:
        """A folder with the first so many news photos, in the disk cache."""
        folder = self.folder / f"photos-{count}"
        for photo in () if folder.exists() else self.news_photos[:count]:
            (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(photo, folder / photo.parent.name / photo.name)
        return folder

    def name(self, count: int | None, features: str = "sface", **environment: str) -> Timing:
        shutil.rmtree(self.folder / "project", ignore_errors=True)
        command = [sys.executable, "-m", "mildml", "name", self.sample(count)]
        command += ["--captions", self.news / "captions.csv", "--csv", self.folder / "faces.csv"]
        command += ["--project", self.folder / "project", "--jobs", str(JOBS)]
        command += ["--features", features, "--models", self.features.detector.parent]
        options = {"check": True, "capture_output": True, "env": os.environ | environment}
        return timed(lambda: subprocess.run(command, **options))

    def warm_up(self, features: str = "sface") -> None:
        """So that compiled code is cached."""
        self.name(min(self.limit or FIRST_RUN_PHOTOS, FIRST_RUN_PHOTOS // 2), features)

    def scores(self) -> str:
        if self.limit:
            return "a sample, not scored"
        scorer = [sys.executable, self.news / "score.py", self.folder / "faces.csv"]
        scores = json.loads(subprocess.check_output(scorer))
        return f"found {scores['found']}, f1 {scores['f1']}"


def timed(work: Callable[[], Any]) -> Timing:
    start, before = time.perf_counter(), sum(os.times()[:4])
    result = work()
    return Timing(time.perf_counter() - start, sum(os.times()[:4]) - before, result)


def row(work: str, theirs: Timing, ours: Timing, check: str = "") -> str:
    ratios = theirs.seconds / ours.seconds, theirs.processor_seconds / ours.processor_seconds
    times = f"{theirs.seconds:.1f} s | {ours.seconds:.1f} s"
    return f"| {work} | {times} | {ratios[0]:.2f} | {ratios[1]:.2f} | {check} |"


def news(bench: Bench, condition: str = "") -> str:
    bench.warm_up()
    ours, photos = bench.name(bench.limit), bench.news_photos[: bench.limit]
    find = partial(opencv_faces.find_faces, photos, bench.opencv_models, jobs=JOBS)
    work = f"All of `mildml name` on {len(photos):,} news photos{condition}"
    return row(work, timed(find), ours, bench.scores())


def news_on_avx2(bench: Bench) -> str:
    if not cv2.checkHardwareSupport(CV_CPU_AVX_512F):
        return "| The same, held to AVX2 | | | | | this processor has nothing wider |"
    with mock.patch.dict(os.environ, AVX2_ONLY):
        return news(bench, ", both held to AVX2")


def first_run(bench: Bench) -> str:
    empty_cache, count = str(bench.folder / "compiled"), bench.limit or FIRST_RUN_PHOTOS
    first, later = (bench.name(count, NUMBA_CACHE_DIR=empty_cache) for _ in range(2))
    return row(f"{count} photos: the first run, against a later one", first, later)


def sift(bench: Bench) -> str:
    """Against a run of OpenCV's cascade over every window, which only detects."""
    bench.warm_up("sift")
    ours, photos = bench.name(bench.limit, "sift"), bench.news_photos[: bench.limit]
    theirs = timed(lambda: opencv_faces.count_by_cascade(photos, JOBS))
    return row(f"`sift` on {len(photos):,} news photos", theirs, ours, bench.scores())


def make_large_photos(bench: Bench, kind: LargePhotos) -> list[Path]:
    random = np.random.default_rng(0)
    noise = random.normal(0, kind.grain, (*kind.size[::-1], 1)).round().astype(np.int16)
    wide = (path for path in bench.news_photos[::20] if np.divide(*Image.open(path).size) > 1.3)
    count = bench.limit or kind.count
    paths = [bench.folder / f"{i}{kind.suffix}" for i in range(min(kind.distinct, count))]
    for path, source in zip(paths, wide, strict=False):
        pixels = np.asarray(Image.open(source).convert("RGB").resize(kind.size))
        photo = Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))
        (pillow_heif.from_pillow(photo) if kind.suffix == ".heic" else photo).save(
            path, **kind.options
        )
    return [paths[i % len(paths)] for i in range(count)]


def large_photos(bench: Bench, kind: LargePhotos) -> str:
    paths, models = make_large_photos(bench, kind), bench.opencv_models

    def examine() -> list[Any]:
        tasks = [Task(path.name, bench.folder) for path in paths]
        with closing(examine_photos(tasks, bench.features, jobs=JOBS)) as results:
            return list(results)

    ours = timed(examine)
    theirs = timed(lambda: opencv_faces.find_faces(paths, models, DETECTION_SIDE, JOBS))
    our_boxes = {photo.path: [face.box for face in photo.faces] for photo in ours.result}
    their_boxes = {
        p.name: [box for box, _ in faces] for p, faces in zip(paths, theirs.result, strict=True)
    }
    both = sum(len(pair_boxes(boxes, our_boxes[name])) for name, boxes in their_boxes.items())
    extra = sum(map(len, our_boxes.values())) - both
    check = f"{both} of its {sum(map(len, their_boxes.values()))} faces, and {extra} more"
    megabytes = np.mean([path.stat().st_size for path in paths]) / 1e6
    return row(f"{len(paths)} {kind.title}, {megabytes:.1f} MB", theirs, ours, check)


ROWS: dict[str, Callable[[Bench], str]] = {
    "news": news,
    "avx2": news_on_avx2,
    **{name: partial(large_photos, kind=kind) for name, kind in LARGE.items()},
    "first-run": first_run,
    "sift": sift,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--only", choices=ROWS, nargs="+", default=list(ROWS))
    parser.add_argument("--photos", type=int, help="use this many in each row")
    options = parser.parse_args()
    os.environ["OPENCV_LOG_LEVEL"] = "ERROR"  # or the baseline's warnings break up the table
    features = choose_features("sface", options.models)
    print("| work | alternative | mildml | times as fast | by processor time | check |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.shared / "news", features, Path(folder), options.photos)
        for name in options.only:
            print(ROWS[name](bench), flush=True)


if __name__ == "__main__":
    main()
