"""Whether two portraits show one person."""

import json
import math
from pathlib import Path

from mildml.arrays import Vectors
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.reading.portraits import find_faces_in
from mildml.vision.models import Features

# A logistic curve over the cosine for each kind of features, fitted by benchmarks/verify.py.
CURVES = Path(__file__).with_name("verifying.json")


def portrait_vector(photo: Path, features: Features) -> Vectors:
    """The vector of the largest face."""
    try:
        faces = find_faces_in(photo, features)
    except UnreadableFile as error:
        raise MildMLError(f"{photo}: {error}") from error
    if not faces:
        raise MildMLError(f"No face was found in {photo}.")
    return max(faces, key=lambda face: face.box.area).vector


def verify_portraits(first: Path, second: Path, features: Features) -> float:
    """The probability that they show one person, given even odds beforehand."""
    cosine = float(portrait_vector(first, features) @ portrait_vector(second, features))
    curve = json.loads(CURVES.read_bytes())[features.name]
    return 1 / (1 + math.exp(-curve["slope"] * (cosine - curve["even_at"])))
