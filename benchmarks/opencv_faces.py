"""The baseline: OpenCV's own FaceDetectorYN and FaceRecognizerSF, only detecting and embedding."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from mildml.geometry import Box
from mildml.vision.cascades import load_cascade
from mildml.vision.models import Features
from mildml.vision.sface import SFace

Faces = list[tuple[Box, np.ndarray]]
_cascade = cache(load_cascade)


def loadable_models(features: Features, folder: Path) -> tuple[Path, Path]:
    """OpenCV cannot load the SFace file until the weights are struck from its list of inputs."""
    import onnx

    model = onnx.load(features.recogniser)
    for unused in [entry for entry in model.graph.input if entry.name != "data"]:
        model.graph.input.remove(unused)
    onnx.save(model, folder / "sface.onnx")
    return features.detector, folder / "sface.onnx"


def find_faces(
    paths: Sequence[Path], models: tuple[Path, Path], max_side: int | None = None, jobs: int = 2
) -> list[Faces]:
    """Each photo's boxes and vectors, from single-threaded processes, at mildml's threshold."""
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        examine = partial(find_faces_in, models=models, max_side=max_side)
        return list(pool.map(examine, paths, chunksize=max(len(paths) // 200, 1)))


def find_faces_in(path: Path, models: tuple[Path, Path], max_side: int | None = None) -> Faces:
    detector, recogniser = _load(models)
    photo = small = _read(path)
    scale = min(max_side / max(photo.shape), 1) if max_side else 1
    if scale < 1:
        small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    detector.setInputSize(small.shape[1::-1])
    _, rows = detector.detect(small)
    faces = []
    for row in () if rows is None else rows / scale:
        vector = recogniser.feature(recogniser.alignCrop(photo, row)).ravel()
        faces.append((Box(*row[:4].tolist()), vector / np.linalg.norm(vector)))
    return faces


def count_by_cascade(paths: Sequence[Path], jobs: int = 2) -> list[int]:
    """How many faces Viola-Jones finds in each photo, at the sizes that `sift` searches."""
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(_count_in, paths, chunksize=max(len(paths) // 200, 1)))


def _count_in(path: Path) -> int:
    cv2.setNumThreads(1)
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    return len(_cascade("frontalface_alt2").detectMultiScale(grey, 1.1, 5, minSize=(29, 29)))


def _read(path: Path) -> np.ndarray:
    if path.suffix != ".heic":
        return cv2.imread(str(path))
    pillow_heif.register_heif_opener()
    return cv2.cvtColor(np.asarray(Image.open(path)), cv2.COLOR_RGB2BGR)


@cache
def _load(models: tuple[Path, Path]) -> tuple[cv2.FaceDetectorYN, cv2.FaceRecognizerSF]:
    cv2.setNumThreads(1)
    detector = cv2.FaceDetectorYN.create(str(models[0]), "", (320, 320), SFace.min_score)
    return detector, cv2.FaceRecognizerSF.create(str(models[1]), "")
