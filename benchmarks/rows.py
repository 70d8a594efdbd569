"""Naming by rows: the composed team photos, and simulated layouts that are less even.

python -m benchmarks.rows [PHOTOS]
"""

import runpy
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from mildml import name_photos
from mildml.naming.assign import SURE
from mildml.naming.photo.arrangements import Arrangements
from mildml.naming.photo.places import place_faces
from mildml.position import Position

# The spread of heads in a row and the step between rows, in face heights; the chance of a slip.
KINDS = {
    "tidy": (0.15, 1.5, 0.0),
    "tidy, with slips": (0.15, 1.5, 0.02),
    "uneven": (0.3, 1.3, 0.02),
    "crowded": (0.3, 0.95, 0.04),
}


def group_photo(random, spread, step, slip):
    """Boxes, detector scores, positions, and each face's index among the positions or -1."""
    tilt, bow = random.normal(0, 0.04), random.normal(0, 0.004)
    n_rows = random.integers(2, 5)
    faces, positions = [], []
    for row in range(n_rows):
        size = 0.93 ** (n_rows - 1 - row)
        across = np.cumsum(random.gamma(25, 1.7 / 25, random.integers(3, 13)))
        across -= across.mean() + random.normal(0, 0.7)
        listed = np.flatnonzero(random.random(len(across)) > slip / 2).tolist()
        for place, x in enumerate(across):
            name = -1
            if place in listed:
                name, left = len(positions), listed.index(place)
                number = -1 if row == n_rows - 1 else row
                positions.append(Position(left, len(listed) - 1 - left, row=number))
            if random.random() > slip:
                y = row * step + tilt * x + bow * x * x + random.normal(0, spread)
                faces.append((x, y, size * random.normal(1, 0.07), random.normal(0.9, 0.02), name))
    for _ in range(random.poisson(10 * slip)):  # false detections
        x, y = random.uniform(-8, 8), random.uniform(-1, n_rows * step)
        faces.append((x, y, random.uniform(0.3, 1), random.uniform(0.6, 0.8), -1))
    x, y, size, scores, truth = np.array(faces).T
    boxes = np.column_stack([x + 14 - 0.4 * size, y + 5 - size / 2, 0.8 * size, size]) * 100
    return boxes, scores, positions, truth.astype(int)


def measure(kind, photos, seed=0):
    random, rows = np.random.default_rng(seed), []
    for _ in range(photos):
        boxes, scores, positions, truth = group_photo(random, *KINDS[kind])
        found = place_faces(Arrangements(boxes, positions, scores, 2800)).probabilities()
        rows += zip(found.max(axis=1), found.argmax(axis=1) == truth, truth >= 0, strict=True)
    confidence, right, nameable = np.array(rows).T
    guessed, sure = confidence > 0.4, confidence >= SURE
    return {
        "f1": 200 * right[guessed].sum() / (guessed.sum() + nameable.sum()),
        "sure precision": 100 * right[sure].mean(),
        "sure recall": 100 * right[sure].sum() / nameable.sum(),
        "overconfidence": 100 * (confidence - right)[guessed].mean(),
    }


def score_team_photos(shared=Path("../shared"), models=Path(".models")):
    scorer, folder = runpy.run_path(str(shared / "news" / "score.py")), shared / "groups"
    with tempfile.TemporaryDirectory() as scratch:
        project, faces = Path(scratch) / "project", Path(scratch) / "faces.csv"
        captions = folder / "captions.csv"
        name_photos(folder / "photos", captions=captions, project=project, models=models, csv=faces)
        return scorer["score"](scorer["read"](faces), scorer["read"](folder / "truth.csv"))


if __name__ == "__main__":
    print("Team photos:", score_team_photos())
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 150
    for kind in KINDS:
        start = time.process_time()
        figures = ", ".join(f"{name} {value:.1f}" for name, value in measure(kind, count).items())
        print(f"{kind}: {figures}; {1000 * (time.process_time() - start) / count:.0f} ms a photo")
