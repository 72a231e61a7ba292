import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.papers.summaries import summarise

BACKGROUND = "Some background. " * 20


def test_the_summary_starts_at_what_is_new():
    abstract = "Some background, e.g. This. " * 20 + "To address this, we propose a method. It works."
    assert summarise(abstract) == "We propose a method. It works."


def test_the_summary_does_not_start_at_an_afterthought():
    abstract = BACKGROUND + "We construct a dataset. Furthermore, we introduce a benchmark."
    assert summarise(abstract).startswith("We construct a dataset.")


@pytest.mark.parametrize(
    ("rest", "summary"),
    [
        (
            "However, Erdős conjectured a bound. We prove that this conjecture is false. It was open.",
            "However, Erdős conjectured a bound. We prove that this conjecture is false.",
        ),
        ("Thus, one model fails. We fix this by rounding. Bye.", "One model fails. We fix this by rounding."),
        (
            "In this short note, we study knots. Knots are tied. We find a new one.",
            "We study knots. We find a new one.",
        ),
        (
            "Motivated by these observations, we propose Net. It has layers. We show it wins.",
            "We propose Net. It has layers.",
        ),
    ],
)
def test_a_summary_stands_on_its_own(rest, summary):
    assert summarise(BACKGROUND + rest) == summary


@given(
    st.lists(st.sampled_from(["We", "this", "end.", "Here,", "we", "find", "x" * 90, "However,"])), st.integers(50, 400)
)
def test_a_summary_is_short(words, length):
    assert len(summarise(" ".join(words * 5), length)) <= length


@pytest.mark.parametrize("opening", ["To address both problems, we", "To bridge the gap, we", "Specifically, we"])
def test_an_opening_that_leans_on_the_background_is_dropped(opening):
    abstract = f"{'Ropes are long and tangle. ' * 15}{opening} propose a knot."
    assert summarise(abstract) == "We propose a knot."
