import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildml.naming.spellings import MOST_COMPARED, Kinship, kinship_of, related_spellings


@pytest.mark.parametrize(
    ("name", "other", "kinship"),
    [
        ("José Núñez", "JOSE NUNEZ", Kinship.SAME),
        ("Jose\u0301 Ruiz", "José Ruiz", Kinship.SAME),
        ("Ana DiCarlo", "Ana Di Carlo", Kinship.SAME),
        ("Sean O'Neil Jr.", "Sean O’Neil, Junior", Kinship.SAME),
        ("Ada Quill", "Ada M. Quill", Kinship.FULLER),
        ("A. Quill", "Ada Quill", Kinship.FULLER),
        ("Ada M. Quill", "Ada Mary Quill", Kinship.FULLER),
        ("Tom Quill", "Tom Quill Jr.", Kinship.FULLER),
        ("Wang Lei", "Lei Wang", Kinship.FULLER),
        ("Ada Quill", "Ada Quil", Kinship.NEAR),
        ("Maria Quill", "Maira Quill", Kinship.NEAR),
        ("Bill Quill", "William J. Quill", Kinship.NEAR),
        ("Ada Quill", "Senator Ada Quill", Kinship.WITHIN),
        ("Quill", "Ada Quill", Kinship.SINGLE),
        ("Иванов", "Пётр Иванов", Kinship.SINGLE),
        ("Ada Quill", "Tom Quill", None),
        ("Ada M. Quill", "Ada R. Quill", None),
        ("Tom Quill Jr.", "Tom Quill Sr.", None),
        ("Person 1001", "Person 1002", None),
        ("张伟", "章伟", None),
        ("राम", "रमा", None),
        ("?", "!", None),
    ],
)
def test_kinship(name, other, kinship):
    assert kinship_of(name, other) == kinship_of(other, name) == kinship


WORDS = st.sampled_from(["Ada", "ADA", "Bill", "William", "Quill", "Quil", "M.", "Mary", "Jr."])


@given(st.lists(st.lists(WORDS, max_size=3).map(" ".join), max_size=8, unique=True))
def test_a_list_gives_the_pairs_that_comparing_each_two_does(names):
    found = [(min(a, b), max(a, b), kinship) for a, b, kinship in related_spellings(names)]
    expected = [
        (a, b, kinship)
        for b in range(len(names))
        for a in range(b)
        if (kinship := kinship_of(names[a], names[b])) is not None
    ]
    assert sorted(found) == sorted(expected)


def test_the_pairs_grow_only_linearly_when_every_name_is_related():
    names = [f"John {'x ' * (n % 3)}{'.' * n} Smith" for n in range(1000)]
    assert 1000 <= len(related_spellings(names)) <= 1000 * 2 * MOST_COMPARED
