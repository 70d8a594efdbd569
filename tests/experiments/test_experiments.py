import csv
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.spatial.distance import pdist
from sklearn.metrics import average_precision_score, roc_auc_score

from mildml.cli.experiments import command
from mildml.demo.album import compose_album
from mildml.errors import MildMLError
from mildml.experiments import AnnotatedFaces, Results, compare_methods, run_experiments
from mildml.experiments.claims import CLAIMS, judge
from mildml.experiments.split import split_people_apart
from mildml.experiments.tasks import Naming, Verification
from mildml.experiments.trials import (
    L2,
    METHODS,
    MILD_CLEAN,
    MILD_NOISY,
    PRINCIPAL_AXES,
    SUPERVISED,
    Trial,
)

TRUTH_HEADING = "photo,center_x,center_y,radius,caption_name,person\n"


def synthetic(photos=300, people=80, noise=3.0):
    """Four columns tell people apart, four are noise, and everyone has two spellings."""
    random = np.random.default_rng(0)
    looks = random.normal(size=(people, 4))
    rows = []
    for photo in range(photos):
        present = random.choice(people, random.choice([1, 1, 1, 2]), replace=False)
        names = [f"{random.choice(['Mr', 'Dr'])} {person}" for person in present]
        for person, name in zip(present, names, strict=True):
            vector = [*random.normal(looks[person], 0.1), *random.normal(0, noise, 4)]
            rows.append((vector, str(photo), names, name, str(person)))
    vectors, *columns = zip(*rows, strict=True)
    return AnnotatedFaces(np.float32(vectors), *columns)


@pytest.mark.parametrize("seed", range(3))
def test_nobody_is_in_both_halves(seed):
    faces = synthetic()
    # Some captions also name an absent person.
    names = [
        [*names, faces.caption_names[int(photo) // 2]] if int(photo) % 9 == 0 else names
        for names, photo in zip(faces.names, faces.photos, strict=True)
    ]
    halves = split_people_apart(replace(faces, names=names), seed)
    one, other = ({name.split()[1] for names in half.names for name in names} for half in halves)
    assert not one & other
    assert min(len(half.photos) for half in halves) > len(faces.photos) / 4


def test_verification_agrees_with_scikit_learn():
    faces = synthetic(photos=150)
    Z = np.rint(faces.vectors[:, :5].astype(np.float64))  # many distances tie
    Z[-1] -= Z.sum(axis=0)
    i, j = np.triu_indices(len(Z), 1)
    photos, people = np.array(faces.photos), np.array(faces.people)
    counted = photos[i] != photos[j]
    same, scores = (people[i] == people[j])[counted], -pdist(Z, "sqeuclidean")[counted]
    expected = 100 * average_precision_score(same, scores), 100 * roc_auc_score(same, scores)
    assert Verification(faces, 0)(Z) == pytest.approx(expected)


def test_naming_is_scored_against_the_caption_names():
    faces = synthetic(photos=400, people=20, noise=0)
    accuracy, curve = Naming(faces, 0)(faces.vectors)
    assert accuracy > 98
    assert curve[0] == (-(-len(faces.photos) // 20), 100)
    blank = replace(faces, caption_names=[""] * len(faces.photos))
    accuracy, curve = Naming(blank, 0)(faces.vectors)
    assert accuracy < 2
    assert {precision for _, precision in curve} == {0}


@pytest.mark.parametrize(
    ("claim", "scores", "outcome"),
    [
        (0, {MILD_CLEAN: (49.5, 49.1)}, "holds"),
        (0, {MILD_CLEAN: (50, 48.5)}, "unclear"),
        (0, {MILD_CLEAN: (50, 47)}, "fails"),
        (1, {}, "fails"),
        (1, {MILD_CLEAN: (51, 52)}, "holds"),
        (3, {PRINCIPAL_AXES: (40, 40), MILD_NOISY: (46, 46)}, "holds"),
        (3, {PRINCIPAL_AXES: (40, 40), MILD_NOISY: (44, 44)}, "fails"),
        (3, {PRINCIPAL_AXES: (60, 60), MILD_NOISY: (58, 58)}, "moot"),
    ],
)
def test_verdicts(claim, scores, outcome):
    trials = [
        Trial(method, "defaults", 4, seed, 1, 1, score, score, score, [])
        for method in METHODS
        for seed, score in enumerate(scores.get(method, (50, 50)))
    ]
    assert judge(CLAIMS[claim], Results("", trials), "defaults").outcome == outcome


def test_learning_beats_the_raw_features_where_it_should(tmp_path):
    results = compare_methods(synthetic(), tmp_path, seeds=2, ranks=[4])
    assert results.scores(L2, "", "roc_area").max() < 70
    for form in ("as printed", "defaults"):
        for method in (SUPERVISED, MILD_CLEAN, MILD_NOISY):
            assert results.scores(method, form, "roc_area").min() > 90


def test_the_command_on_composed_photos(tmp_path):
    album = compose_album(tmp_path, photos=50, people=24)
    with album.catalogue.open("w") as captions, (tmp_path / "truth.csv").open("w") as truth:
        captions.write("photo,people\n")
        truth.write(TRUTH_HEADING + "lost.jpg,1,1,1,,\n")
        for photo in sorted({sitter.photo for sitter in album.sitters}):
            sitters = [sitter for sitter in album.sitters if sitter.photo == photo][:1]
            captions.write(f"{photo},{'; '.join(sitter.name for sitter in sitters)}\n")
            for sitter in sitters:
                x, y, width, height = sitter.box
                circle = f"{x + width / 2},{y + height / 2},{width / 2}"
                truth.write(f"{photo},{circle},{sitter.name},{sitter.name}\n")

    out = tmp_path / "out"
    options = ["--features", "sift", "--seeds", "1", "--rank", "8", "--jobs", "1"]
    result = CliRunner().invoke(command, [str(tmp_path), "--out", str(out), *options])
    assert result.exit_code == 0, result.exception
    assert "Photos skipped: 1. The first is 'lost.jpg'" in result.stderr
    assert all(claim.text in result.stdout for claim in CLAIMS)
    assert "## By rank: ROC area" in (out / "results.md").read_text(encoding="utf-8")
    with (out / "scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12
    assert rows[0]["learner"] == "L2"
    assert float(rows[0]["roc_area"]) > 75
    with Image.open(out / "plots.png") as plots:
        assert plots.width > 1000


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        (None, "has no truth.csv"),
        (b"photo,x\n", "lacks the columns center_x"),
        (TRUTH_HEADING.encode() + b"a.jpg,1,one,1,,\n", "line 2: could not convert"),
        (TRUTH_HEADING.encode("utf-16"), "not UTF-8"),
        (TRUTH_HEADING.encode() + b"b.jpg,1,1,1,,\n", "lists no people"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, truth, message):
    (tmp_path / "photos").mkdir()
    (tmp_path / "captions.csv").write_text("photo,people\na.jpg,Ann Lee\n")
    if truth:
        (tmp_path / "truth.csv").write_bytes(truth)
    with pytest.raises(MildMLError, match=message):
        run_experiments(tmp_path, tmp_path / "out", features="sift")


@pytest.mark.parametrize(
    ("photos", "options", "message"),
    [
        (300, {"ranks": [16]}, "Rank 16 is more than the 8 dimensions"),
        (300, {"ranks": []}, "Ranks must be"),
        (300, {"seeds": 0}, "at least one seed"),
        (1, {}, "test half needs"),
    ],
)
def test_what_cannot_be_run_is_refused(tmp_path, photos, options, message):
    with pytest.raises(MildMLError, match=message):
        compare_methods(synthetic(photos), tmp_path, **options)


def test_without_matplotlib_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(MildMLError, match=r"\[experiments\]"):
        compare_methods(synthetic(), tmp_path)
