import pytest

from mildml.names import name_key, name_words


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Jürgen Weiß", "JÜRGEN WEISS"),
        ("Jürgen Weiß", "Ju\u0308rgen Weiss"),
        ("Anne-Marie Voss", "Anne Marie  Voss"),
        ("José DiCarlo", "JOSE DI CARLO"),
        ("Sean O’Neill", "Sean ONeill"),
        ("Sean O´Neill", "Sean O'Neill"),
        ("Søren Łaski", "Soren Laski"),
        ("İlkay Işık", "ILKAY ISIK"),
    ],
)
def test_two_ways_to_write_a_name_have_one_key(name, other):
    assert name_key(name) == name_key(other)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Maria Rossi", "Marta Rossi"),
        ("Mrs. Walter Penn", "Walter Penn"),
        ("?", "??"),
        ("रमा", "राम"),
    ],
)
def test_different_names_have_different_keys(name, other):
    assert name_key(name) != name_key(other)


def test_words_are_cut_at_punctuation_but_not_at_vowel_signs():
    assert name_words("Weiß, Anne-Marie (Jr.)") == ("weiss", "anne", "marie", "jr")
    assert len(name_words("सीता राम")) == 2
