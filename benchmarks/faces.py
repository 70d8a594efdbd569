"""Finding and describing faces, against OpenCV's own classes in two processes."""

import argparse
import json
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks import opencv_faces
from mildml.archive.images.pixels import open_photo
from mildml.geometry import pair_boxes
from mildml.pipeline.reading.examine import Task, examine_photos
from mildml.vision.faces import find_faces
from mildml.vision.models import Features, choose_features
from mildml.vision.runtime import fastest_precision
from mildml.vision.sface import SFace

JOBS = 2
LARGE_SIZE = 6000, 4000
LARGE_PHOTOS, LARGE_REPEATS = 20, 15
DETECTION_SIDE = 1000  # where mildml looks first in a photo of that size


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def row(work: str, baseline: float, ours: float, check: str) -> str:
    return f"| {work} | {baseline:.1f} s | {ours:.1f} s | {baseline / ours:.2f} | {check} |"


def news_photos(news: Path) -> list[Path]:
    return sorted((news / "photos").rglob("*.jpg"))


def whole_command(news: Path, features: Features, models: tuple[Path, Path], folder: Path) -> str:
    photos = news_photos(news)
    for photo in photos:  # neither side pays for a cold disk
        photo.read_bytes()
    command = [Path(sysconfig.get_path("scripts"), "mildml"), "name", news / "photos"]
    command += ["--captions", news / "captions.csv", "--csv", folder / "faces.csv"]
    command += ["--project", folder / "project", "--jobs", str(JOBS)]
    command += ["--features", "sface", "--models", features.detector.parent]
    ours, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    baseline, _ = timed(lambda: opencv_faces.find_faces(photos, models, jobs=JOBS))
    scorer = [sys.executable, news / "score.py", folder / "faces.csv"]
    scores = json.loads(subprocess.check_output(scorer))
    check = f"found {scores['found']}, f1 {scores['f1']}"
    return row(f"All of `mildml name` on {len(photos):,} news photos", baseline, ours, check)


def make_large_photos(news: Path, folder: Path, grain: float) -> list[Path]:
    """Enlarged news photos. `grain` gives a file the size, and decoding cost, of a camera's."""
    random = np.random.default_rng(0)
    noise = random.normal(0, grain, (*LARGE_SIZE[::-1], 1)).round().astype(np.int16)
    wide = [path for path in news_photos(news)[::20] if np.divide(*Image.open(path).size) > 1.3]
    paths = []
    for i, source in enumerate(wide[:LARGE_PHOTOS]):
        pixels = np.asarray(Image.open(source).convert("RGB").resize(LARGE_SIZE))
        path = folder / f"{i}.jpg"
        Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)).save(path, quality=92)
        paths += [path] * LARGE_REPEATS
    return paths


def large_photos(
    news: Path, features: Features, models: tuple[Path, Path], folder: Path, grain: float
) -> str:
    paths = make_large_photos(news, folder, grain)
    tasks = [Task(path.name, folder) for path in paths]
    ours, examined = timed(lambda: list(examine_photos(tasks, features, jobs=JOBS)))
    baseline, theirs = timed(lambda: opencv_faces.find_faces(paths, models, DETECTION_SIDE, JOBS))
    our_boxes = {photo.path: [face.box for face in photo.faces] for photo in examined}
    their_boxes = {
        p.name: [box for box, _ in faces] for p, faces in zip(paths, theirs, strict=True)
    }
    both = sum(len(pair_boxes(boxes, our_boxes[name])) for name, boxes in their_boxes.items())
    extra = sum(map(len, our_boxes.values())) - both
    check = f"{both} of its {sum(map(len, their_boxes.values()))} faces, and {extra} more"
    megabytes = np.mean([path.stat().st_size for path in paths]) / 1e6
    return row(f"{len(paths)} JPEGs of 24 megapixels, {megabytes:.1f} MB", baseline, ours, check)


def precision_agreement(news: Path, features: Features) -> str:
    if fastest_precision() != "bf16":
        return "This processor has no bfloat16 to compare with float32."
    methods = [SFace(features.detector, features.recogniser, p) for p in ("bf16", "f32")]
    cosines = [
        half.vector @ full.vector
        for path in news_photos(news)[::12]
        for half, full in zip(*(find_faces(open_photo(path), m) for m in methods), strict=True)
    ]
    return (
        f"Cosine between bfloat16 and float32 vectors, {len(cosines):,} faces: "
        f"least {min(cosines):.5f}, median {np.median(cosines):.5f}."
    )


def main() -> None:
    parts = "news", "large", "precision"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    news, features = options.shared / "news", choose_features("sface", options.models)
    print(f"| work | OpenCV | mildml, {fastest_precision()} | times as fast | check |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        models = opencv_faces.loadable_models(features, Path(folder))
        if "news" in options.only:
            print(whole_command(news, features, models, Path(folder)), flush=True)
        if "large" in options.only:
            for grain in (0, 3):
                print(large_photos(news, features, models, Path(folder), grain), flush=True)
    if "precision" in options.only:
        print(f"\n{precision_agreement(news, features)}")


if __name__ == "__main__":
    main()
