import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from mildml import find_names
from mildml.bags.parse import parse_bags


def contents(bags):
    return [
        (
            bags.rows[bags.row_start[b] : bags.row_start[b + 1]].tolist(),
            [bags.labels[n] for n in bags.names[bags.name_start[b] : bags.name_start[b + 1]]],
        )
        for b in range(bags.n_bags)
    ]


def names(y):
    return [labels for _, labels in contents(parse_bags(y))]


@given(st.lists(st.tuples(st.integers(0, 5), st.lists(st.sampled_from("abcde"), max_size=4))))
def test_a_bag_has_the_union_of_its_rows_labels_in_mention_order(rows):
    expected = {}
    for row, (group, labels) in enumerate(rows):
        members, union = expected.setdefault(group, ([], []))
        members.append(row)
        union.extend(label for label in dict.fromkeys(labels) if label not in union)
    bags = parse_bags([labels for _, labels in rows], [group for group, _ in rows])
    assert contents(bags) == list(expected.values())
    assert bags.bag_of_row.tolist() == [list(expected).index(group) for group, _ in rows]


@pytest.mark.parametrize(
    "y",
    [
        ["a", None, "b"],
        ["a", "", "b"],
        [["a"], [], ("b",)],
        [{"a"}, float("nan"), np.array(["b"])],
        np.array([["a"], [None, np.nan], ["b"]], dtype=object),
        np.array([["a", None], [None, None], ["b", "b"]]),
        pd.Series(["a", None, "b"], index=[7, 3, 5]),
        pd.Series(["a", pd.NA, "b"], dtype="string"),
        pd.Series(["a", None, "b"], dtype="category"),
        pd.Series([["a"], [], ["b"]]),
        pd.DataFrame({"a": [True, False, False], "b": [0, 0, 1]}),
    ],
)
def test_forms_of_labels(y):
    assert names(y) == [["a"], [], ["b"]]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix, np.bool_])
def test_indicator_matrices_are_labelled_by_column(form):
    assert names(form(np.array([[0, 1, 1], [0, 0, 0], [1, 0, 0]]))) == [[1, 2], [], [0]]


def test_a_stored_zero_is_no_name():
    assert names(sparse.csr_array(([0, 1], [0, 1], [0, 2]))) == [[1]]


def test_an_array_of_labels_may_be_padded_with_nan():
    assert names(np.array([[4, 7, np.nan], [7, np.nan, np.nan]])) == [[4, 7], [7]]


def test_mentions_stand_for_their_names():
    captions = ["Ann Archer greets Bob Baker.", "A portrait of Bob Baker."]
    bags = parse_bags([find_names(caption) for caption in captions])
    assert bags.labels == ["Ann Archer", "Bob Baker"]
    assert bags.names.tolist() == [0, 1, 1]


def test_a_list_of_lists_is_always_labels():
    assert names([[1, 0], [0, 0]]) == [[1, 0], [0]]


@pytest.mark.parametrize(
    "groups",
    [
        [("x", 1), ("x", 2), ("x", 1)],
        [1, "1", 1],
        np.array([[4, 1], [4, 2], [4, 1]]),
        pd.Series(pd.to_datetime(["2002-07-19", "2001-01-01", "2002-07-19"])),
    ],
)
def test_groups_of_any_hashable_type(groups):
    assert contents(parse_bags(["a", "b", "c"], groups)) == [([0, 2], ["a", "c"]), ([1], ["b"])]


def test_take_renumbers_rows_and_keeps_labels():
    bags = parse_bags([["a"], ["b", "c"], [], ["d"]], [0, 1, 2, 0])
    part, rows = bags.take([1, 0])
    assert rows.tolist() == [1, 0, 3]
    assert contents(part) == [([0], ["b", "c"]), ([1, 2], ["a", "d"])]
    assert bags.take(bags.name_counts == 0)[1].tolist() == [2]
    assert bags.take([])[0].n_bags == 0
    assert parse_bags(part) is part


@pytest.mark.parametrize(
    ("y", "groups", "message"),
    [
        (None, None, "one entry per row"),
        ("ab", None, "one entry per row"),
        ([[["a"]]], None, "hashable"),
        (np.array([[0.7, 0.3], [0.1, 0.9]]), None, "pass y > 0"),
        (np.array([[1, -1, -1], [-1, 1, 1]]), None, "pass y > 0"),
        (np.array([[2, 0, 0, 1], [0, 1, 0, 0]]), None, "pass y > 0"),
        (pd.DataFrame({"a": [1, None], "b": [0, 1], "c": [0, 0], "d": [1, 0]}), None, "pass y > 0"),
        (["a", "b"], [1], "groups has 1 entries but y has 2"),
        (["a", "b"], [1.0, np.nan], "nan at row 1"),
    ],
)
def test_bad_input_is_refused(y, groups, message):
    with pytest.raises(ValueError, match=message):
        parse_bags(y, groups)
