import numpy as np

from mildml.naming.neighbours import MOST_EXACT_PAIRS, nearest, unit_length
from mildml.naming.people.support import supporting_faces


def test_a_small_search_is_exact():
    vectors, queries = np.random.default_rng(0).standard_normal((2, 50, 8), np.float32)
    found, similarities = nearest(vectors, queries, 3)
    products = queries @ vectors.T
    assert (found == np.argsort(-products)[:, :3]).all()
    np.testing.assert_allclose(similarities, -np.sort(-products)[:, :3], rtol=1e-5)


def test_no_more_neighbours_come_back_than_there_are():
    assert nearest(np.eye(2), np.eye(2), 5)[0].tolist() == [[0, 1], [1, 0]]
    assert nearest(np.zeros((0, 2)), np.eye(2), 5)[0].shape == (2, 0)


def test_a_large_search_finds_each_person_again_and_repeats():
    random = np.random.default_rng(0)
    people = random.standard_normal((int(MOST_EXACT_PAIRS**0.5) + 100, 128))
    vectors, queries = (unit_length(people + 0.6 * random.normal(size=people.shape)) for _ in "ab")
    found = nearest(vectors, queries, 2)[0]
    assert (found[:, 0] == np.arange(len(people))).mean() > 0.9
    assert (found == nearest(vectors, queries, 2)[0]).all()


def test_supporting_faces_are_the_closest_trusted_ones_with_copies_last():
    face = np.array([1.0, 0, 0])
    others = np.array([[2, 0, 0], [1, 1, 0], [1, 1.01, 0], [1, 0, 2], [1, 0, -0.5]])
    confidence = np.array([1, 1, 1, 1, 0.1])
    found = supporting_faces(face, others, 4, confidence=confidence)
    assert [row for row, _ in found] == [1, 3, 4, 0]
    assert found[0][1] == np.float32(0.5**0.5)
    assert supporting_faces(face, others[:0]) == []


def test_a_large_search_among_equal_vectors_still_finds_them():
    vectors = np.tile(np.eye(2, 8, dtype=np.float32), (3000, 1))
    found, similarities = nearest(vectors, vectors, 3)
    assert (similarities == 1).all() and (vectors[found] == vectors[:, None]).all()
