import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks import opencv_faces
from mildml.archive.images.pixels import open_photo
from mildml.archive.images.view import View
from mildml.errors import UnreadableFile
from mildml.geometry import Box
from mildml.pipeline.reading.portraits import describe_box, find_faces_in
from mildml.vision.align import aligned_crop
from mildml.vision.models import choose_features
from mildml.vision.sface import SFace
from tests.vision.scenes import faces_per_box, pair, portraits, save_turned, scene


@pytest.fixture(scope="module")
def sface(models):
    return choose_features("sface", models)


@pytest.fixture(scope="module", params=["sface", "sift"])
def features(request):
    return request.getfixturevalue("sface") if request.param == "sface" else choose_features("sift")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "photo.jpg"


def everyone(path, pose):
    sitters = [(i, i % 8 * 120 + 14, i // 8 * 140 + 14, 92) for i in range(40)]
    photo, boxes = scene((960, 700), sitters, pose)
    photo.save(path, quality=95)
    return boxes


def test_people_are_found_and_told_apart(path, features):
    vectors = []
    for pose in (0, 2):
        boxes = everyone(path, pose)
        faces = find_faces_in(path, features)
        assert faces_per_box(faces, boxes) == [1] * len(faces) == [1] * 40
        assert all(0.5 < face.score <= 1 for face in faces)
        vectors.append([max(faces, key=lambda f: b.shared_area(f.box)).vector for b in boxes])
    first, second = np.array(vectors)
    dimensions, matches = {"sface": (128, 40), "sift": (3456, 30)}[features.name]
    assert (first.shape, first.dtype) == ((40, dimensions), np.float32)
    assert np.allclose(np.linalg.norm(first, axis=1), 1, atol=1e-5)
    assert ((first @ second.T).argmax(axis=1) == np.arange(40)).sum() >= matches


def test_a_photo_stored_sideways_gives_the_same_faces(tmp_path, features):
    results = []
    for orientation in range(1, 9):
        save_turned(pair()[0], tmp_path / "a.png", orientation)
        faces = find_faces_in(tmp_path / "a.png", features)
        results.append([(face.box, face.vector.tolist()) for face in faces])
    assert len(results[0]) == 2
    assert results == [results[0]] * 8


def test_a_tilted_face_is_levelled_by_its_eyes(path, features):
    scene((240, 240), [(0, 50, 35, 138)])[0].rotate(12, Image.Resampling.BICUBIC).save(path)
    [face] = find_faces_in(path, features)
    across, down = face.landmarks[1] - face.landmarks[0]
    assert np.degrees(np.arctan2(-down, across)) == pytest.approx(12, abs=5)


@pytest.mark.parametrize("zoom", [1, 4, 9, 30])
def test_a_face_that_fills_the_frame(path, features, zoom):
    close_up = Image.fromarray(portraits()[0, 0, 12:110, 4:88])
    close_up.resize((84 * zoom, 98 * zoom), Image.Resampling.BICUBIC).save(path)
    [face] = find_faces_in(path, features)
    assert face.box.width > 50 * zoom
    assert face.box.shared_area(Box(0, 0, 84 * zoom, 98 * zoom)) == pytest.approx(face.box.area)


def test_a_close_up_beside_small_faces(path, features):
    sitters = [(0, 20, 20, 700), (4, 800, 100, 70), (5, 900, 700, 70)]
    photo, boxes = scene((1000, 900), sitters)
    photo.save(path)
    faces = find_faces_in(path, features)
    assert faces_per_box(faces, boxes) == [1] * len(faces) == [1, 1, 1]


@pytest.mark.parametrize(("name", "width"), [("sface", 92), ("sface", 150), ("sift", 92)])
def test_sixty_small_faces_in_forty_megapixels(path, models, name, width):
    sitters = [(i, 300 + i % 12 * 613, 500 + i // 12 * 751, width) for i in range(60)]
    photo, boxes = scene((7744, 5164), sitters)
    photo.save(path, quality=90)
    faces = find_faces_in(path, choose_features(name, models))
    assert faces_per_box(faces, boxes) == [1] * len(faces) == [1] * 60
    vectors = np.array([max(faces, key=lambda f: b.shared_area(f.box)).vector for b in boxes])
    assert (vectors[40:] @ vectors[:40].T).argmax(axis=1).tolist() == list(range(20))


@pytest.mark.parametrize("size", [(1, 1), (2, 3000), (640, 480)])
def test_no_faces_in_noise(path, features, size):
    Image.fromarray(np.random.default_rng(0).integers(256, size=size, dtype=np.uint8)).save(path)
    assert find_faces_in(path, features) == []


def test_too_many_faces_are_refused(path, sface):
    sitters = [(i, i % 40 * 40, i // 40 * 48, 36) for i in range(1200)]
    scene((1600, 1440), sitters)[0].save(path, quality=95)
    with pytest.raises(UnreadableFile, match="limit of 1000 faces"):
        find_faces_in(path, sface)


def test_a_drawn_box_takes_landmarks_from_the_detector(path, features):
    pair()[0].save(path, quality=95)
    found = find_faces_in(path, features)[0]
    careless = Box(10, 10, 115, 140)
    drawn = describe_box(View(path), careless, features)
    assert (drawn.box, drawn.score) == (careless, 0)
    assert np.abs(drawn.landmarks - found.landmarks).max() < 4
    assert drawn.vector @ found.vector > 0.9


@pytest.mark.parametrize(
    "box", [Box(5, 5, 40, 40), Box(90, -20, 50, 50), Box(9, 9, 0.5, 0.5), Box(500, 500, 9, 9)]
)
def test_a_drawn_box_with_no_face_still_has_a_vector(path, features, box):
    Image.new("RGB", (100, 100)).save(path)
    assert np.linalg.norm(describe_box(View(path), box, features).vector) == pytest.approx(
        1, abs=1e-4
    )


def test_sface_agrees_with_opencv_in_colour(tmp_path, sface):
    path = tmp_path / "a.png"
    Image.fromarray((np.asarray(pair()[0]) * (1, 0.75, 0.6)).astype(np.uint8)).save(path)
    loadable = opencv_faces.loadable_models(sface, tmp_path)
    recogniser = cv2.FaceRecognizerSF.create(str(loadable[1]), "")
    theirs = sorted(box for box, _ in opencv_faces.find_faces_in(path, loadable))
    ours = find_faces_in(path, sface)
    assert len(ours) == 2
    for face, box in zip(ours, theirs, strict=True):
        assert face.box == pytest.approx(box, abs=3)
        row = np.array([*face.box, *face.landmarks.ravel(), 1], np.float32)
        crop = recogniser.alignCrop(cv2.imread(str(path)), row)
        our_crop = aligned_crop(open_photo(path), face.landmarks)
        assert np.abs(crop[..., ::-1].astype(int) - our_crop).mean() < 0.5
        vector = recogniser.feature(crop).ravel()
        assert face.vector @ vector / np.linalg.norm(vector) > 0.99


def test_vectors_in_8_bits_agree_with_those_in_floats(path, sface):
    everyone(path, 5)
    picture, faces = open_photo(path), find_faces_in(path, sface)[::2]
    crops = [aligned_crop(picture, face.landmarks) for face in faces]
    crops += [crop // 4 + 150 for crop in crops]
    quick, exact = (SFace(sface.detector, sface.recogniser, choice) for choice in (True, False))
    cosines = [quick.describe(crop) @ exact.describe(crop) for crop in crops]
    assert min(cosines) > 0.985 and 0.995 < np.mean(cosines) < 0.9999
