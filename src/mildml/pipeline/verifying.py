"""Whether two portraits show one person."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Floats
from mildml.naming.model.likeness import Likeness
from mildml.pipeline.reading.portraits import portrait_vector
from mildml.vision.models import Features

# For each kind of features, the usual cosine of strangers and a `Likeness` about it, as two
# portraits are no collection to measure them on. `python -m fitting.verify` makes the file.
SCALES = Path(__file__).with_name("verifying.json")


def verify_portraits(first: Path, second: Path, features: Features) -> float:
    """The probability that they show one person, given even odds beforehand."""
    cosine = float(portrait_vector(first, features) @ portrait_vector(second, features))
    return float(same_person(cosine, **json.loads(SCALES.read_bytes())[features.name]))


def same_person(cosine: ArrayLike, strangers: float, spread: float, own: float) -> Floats:
    centred = (np.asarray(cosine) - strangers) / (1 - strangers)
    return np.asarray(1 / (1 + np.exp(-Likeness([], spread, own).at_cosine(centred))))
