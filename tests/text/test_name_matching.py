from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.text.name_matching import Fit, NameCounts, TypedName, printed_forms, typed_forms, why_not_a_name

GIVEN = "Wen Jia Ning Lan Hua Bo".split()
CROWD = NameCounts.of([*map(" ".join, product(GIVEN, ["Luo", "Gao"])), *(f"{'Ab' * n} Luo" for n in range(1, 20))])
PIECES = "Jo Jo-Ann Joann Ann J. J.-A. JA ja A Th. Doe DOE Bäck Baeck van De O'Day Jr. III Team The 张 - , .".split()
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join)


def fit(typed, printed, counts=None, family_names=()):
    return TypedName(typed, counts or NameCounts.of([printed])).fit_of(printed_forms(printed, family_names))


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("ida tarnow", "Ida K. Tarnow"),
        ("Prof. Ida Tarnow", "Ida Tarnow"),
        ("Tarnow, Ida", "Ida Tarnow"),
        ("Tarnow Ida", "Ida Tarnow"),
        ("Tarnow Ida K", "Ida Karin Tarnow"),
        ("Tarnow", "I. Tarnow"),
        ("De Knoop", "Kees de Knoop"),
        ("de Knoop Kees", "Kees De Knoop"),
        ("Kees DeKnoop", "Kees de Knoop"),
        ("Eva Nudo Lazo", "Eva Nudo-Lazo"),
        ("Nudo Lazo", "Eva Nudo-Lazo"),
        ("Hye Won Pyo", "Hyewon Pyo"),
        ("Pyo Hye-won", "Hye Won Pyo"),
        ("Jo Doe", "Jo Doe, Jr."),
        ("Jo Doe III", "Jo Doe"),
        ("jo doe jr", "Jo Doe II"),
        ("Doe Jr.", "Jo Doe Jr."),
        ("Joerg Baeck", "Jörg Bäck"),
        ("Jo\u0308rg Ba\u0308ck", "Joerg Baeck"),
        ("Jorg Back", "Jörg Bäck"),
        ("Una O'Day", "Una O’Day"),
        ("Wen LUO", "Wen Luo"),
        ("Wen Xu", "Wen XU"),
        ("KNT Collaboration", "The KNT Collaboration"),
        ("the knt collaboration", "KNT Collaboration"),
        ("KNT", "KNT Collaboration"),
        ("张三", "张三"),
    ],
)
def test_a_whole_name_fits(typed, printed):
    assert fit(typed, printed) == Fit.WHOLE


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("Ida Tarnow", "I. Tarnow"),
        ("Ida Tarnow", "I. K. Tarnow"),
        ("Ida Tarnow", "Tarnow IK"),
        ("I. K. Tarnow", "Ida Tarnow"),
        ("Tarnow IK", "Ida Karin Tarnow"),
        ("Tarnow, I.K.", "Ida K. Tarnow"),
        ("tarnow ik", "Ida K. Tarnow"),
        ("TARNOW IK", "Ida K. Tarnow"),
        ("de Knoop K", "Kees de Knoop"),
        ("Doe J 3rd", "Jo Doe III"),
        ("Hye-won Pyo", "H.-W. Pyo"),
        ("Theo Bäck", "Th. Baeck"),
        ("Yuri Uzlov", "Yu. A. Uzlov"),
    ],
)
def test_initials_fit(typed, printed):
    assert fit(typed, printed) == Fit.INITIALS


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("Ida Tarnow", "Ivo Tarnow"),
        ("Ida Tarnow", "K. Tarnow"),
        ("Ida K. Tarnow", "Ida M. Tarnow"),
        ("Tarnow IK", "I. M. Tarnow"),
        ("I. Karin Tarnow", "I. Klara Tarnow"),
        ("Hye-won Pyo", "Hye-jin Pyo"),
        ("Hye-won Pyo", "H.-J. Pyo"),
        ("Jo Doe Jr.", "Jo Doe Sr."),
        ("Jo Doe Jr.", "Jo Roe Jr."),
        ("Nudo Lazo", "L. Nudo"),
        ("Lu An", "Bo Luan"),
        ("Jörg Bäck", "Jörg Beck"),
        ("KNT Collaboration", "KNX Collaboration"),
        ("K. Collaboration", "Knot Collaboration"),
    ],
)
def test_another_name_does_not_fit(typed, printed):
    assert fit(typed, printed) == Fit.NONE


def test_the_first_of_two_family_names_fits_where_the_source_told_them():
    assert fit("Eva Nudo", "Eva Nudo Lazo", family_names={"Nudo Lazo"}) == Fit.WHOLE


def test_with_a_common_family_name_every_typed_initial_must_be_printed():
    assert fit("W. J. Luo", "Wen-Jia Luo", CROWD) == Fit.INITIALS
    assert fit("W. J. Luo", "Wen Luo", CROWD) == Fit.NONE


def test_the_catalogue_tells_which_word_is_the_family_name():
    assert fit("Luo Wen", "W. Luo", CROWD) == Fit.INITIALS
    assert fit("Wen Luo", "L. Wen", CROWD) == Fit.NONE
    assert fit("luo bo", "Bo Luo", CROWD) == Fit.WHOLE


@pytest.mark.parametrize("name", ["Wen Luo", "Luo Wen", "Luo, Wen", "W. Luo", "Luo W", "Luo WJ", "Luo"])
def test_a_name_is_common_however_it_is_written(name):
    assert CROWD.is_common(name)


def test_many_papers_do_not_make_a_name_common():
    assert not NameCounts.of(["Ida Tarnow", "Ida K. Tarnow"] * 500).is_common("Ida Tarnow")
    assert not CROWD.is_common("Ottilie Luo")
    assert not NameCounts().is_common("Wen Luo")


@pytest.mark.parametrize(
    "typed",
    [
        "Tarnow",
        "Tarnow, Ida K.",
        "van der Knoop, Kees Jan",
        "Nudo Lazo, Eva M.",
        "Jo Doe, Jr.",
        "Doe, Jr., Jo",
        "K2 Team",
    ],
)
def test_one_name_is_taken(typed):
    assert why_not_a_name(typed) == ""


@pytest.mark.parametrize(
    "typed",
    [
        "Ida Tarnow, Jo Doe",
        "I. Tarnow, J. Doe",
        "Tarnow I, Doe J",
        "Tarnow, Doe, Roe",
        "Tarnow; Doe",
        "Tarnow and Doe",
        "Tarnow et al.",
        "0000-0001-2345-6789",
        "ida@example.org",
        "https://example.org/ida",
        "one two three four five six seven eight nine",
        "?",
        "",
    ],
)
def test_what_is_not_one_name_is_refused(typed):
    assert "one author's name" in why_not_a_name(typed)


@given(st.lists(NAMES, min_size=8, max_size=8), st.sets(st.sampled_from(["Doe", "Ann Doe", "van Bäck", "JA"])))
def test_a_printed_name_that_fits_is_filed_under_a_key_that_is_asked_for(names, family_names):
    """The database's index finds an author's papers by these keys alone."""
    counts = NameCounts.of(names)
    for typed, printed in product(names, repeat=2):
        forms = printed_forms(printed, family_names)
        if TypedName(typed, counts).fit_of(forms):
            asked = {key for form in typed_forms(typed) for key in form.keys_asked_for}
            assert asked & {key for form in forms for key in form.keys_filed_under}, (typed, printed)


@given(NAMES | st.text(max_size=20))
def test_a_name_that_is_taken_fits_itself(name):
    assert why_not_a_name(name) or fit(name, name)
