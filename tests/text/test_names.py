import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.text.names import Name, family_name_first, is_group, letters_of, name_key, parts_of


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Jo K. Doe", Name("Doe", "Jo K.")),
        ("Doe, Jo K.", Name("Doe", "Jo K.")),
        ("Ugo Di Nodo", Name("Di Nodo", "Ugo")),
        ("K. Van Den Knoop", Name("Van Den Knoop", "K.")),
        ("Kees J. van der Knoop", Name("van der Knoop", "Kees J.")),
        ("Anne Le Noeud", Name("Le Noeud", "Anne")),
        ("Ben Le", Name("Le", "Ben")),
        ("Di Zhou", Name("Zhou", "Di")),
        ("Rui A. Laço Filho", Name("Laço Filho", "Rui A.")),
        ("Rui A. Neto", Name("Neto", "Rui A.")),
        ("Jo Doe Jr.", Name("Doe", "Jo", "Jr.")),
        ("Jo Doe, III", Name("Doe", "Jo", "III")),
        ("Doe, Jr., Jo", Name("Doe", "Jo", "Jr.")),
        ("Doe, Jo, Jr.", Name("Doe", "Jo", "Jr.")),
        ("Doe Jr., Jo", Name("Doe", "Jo", "Jr.")),
        ("Doe, IV", Name("Doe", "IV")),
        ("Sukarni", Name("Sukarni")),
        ("The Open Knot Consortium", Name("The Open Knot Consortium")),
        ("", Name("")),
    ],
)
def test_a_names_parts_are_guessed(name, parts):
    assert parts_of(name) == parts


def test_the_sources_family_names_beat_the_guess():
    told = {"Nudo Lazo", "Tran"}
    assert family_name_first("Eva Nudo Lazo", told) == "Nudo Lazo, Eva"
    assert family_name_first("Minh Van Tran", told) == "Tran, Minh Van"


def test_a_stray_and_makes_no_group():
    assert is_group("Ropes and Knots Board")
    assert not is_group("and Jo Doe")


@pytest.mark.parametrize(
    "spellings",
    [
        ("Zoë K. Dąb", "Zoe Dab", "Dąb, Zoë", "Zoë Dąb Jr."),
        ("Kees van der Knoop", "van der Knoop, Kees", "Knoop, Kees van der"),
        ("Knot Team", "The Knot Team", "Team, Knot"),
    ],
)
def test_spellings_of_one_name_have_one_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


@given(st.lists(st.sampled_from("Jo K. Doe van De Le Neto Jr. III Team Żak-Ott , .".split()), max_size=6).map(" ".join))
def test_parting_a_name_loses_no_letter_and_adds_none(name):
    assert sorted(letters_of("".join(parts_of(name)))) == sorted(letters_of(name))
