import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.papers.summaries import one_sentence, summarise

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


KNOT = "a knot that holds wet rope under heavy and changing loads"


@pytest.mark.parametrize(
    ("rest", "sentence"),
    [
        (f"To close this old and awkward gap in sailing, we propose {KNOT}. It holds.", f"We propose {KNOT}."),
        (f"We solve this problem for sailors of small boats. We therefore tie {KNOT}.", f"We tie {KNOT}."),
        (f"We propose {KNOT}, which removes these faults.", f"We propose {KNOT}."),
        (f"We propose {KNOT} to address this need.", f"We propose {KNOT}."),
        (f"We propose {KNOT} and test it at sea.", f"We propose {KNOT} and test it at sea."),
        (f"Methods: We test {KNOT}.", f"We test {KNOT}."),
        (f"This review covers {KNOT}.", f"This review covers {KNOT}."),
        (f"Nobody knows why.We propose {KNOT}.", f"We propose {KNOT}."),
        (f"We propose {KNOT} in two steps: 1. Loop. 2. Pull.", f"We propose {KNOT} in two steps."),
        (f"We propose {KNOT}, which {'bends and ' * 40}holds.", f"We propose {KNOT}."),
    ],
)
def test_one_sentence_says_what_was_done(rest, sentence):
    assert one_sentence(f"Ropes slip when wet, and sailors have long complained. {rest}") == sentence


@pytest.mark.parametrize(
    "leaning",
    [
        "We prove it for ropes of every length and thickness.",
        "We show that, across five kinds of boat, it cannot hold.",
        "We present a proof that the latter holds for every rope.",
        "We propose a machine that ties such knots at sea.",
        "We present a machine to run this review step at sea.",
        "We report that the proposed knot holds in every trial.",
        "We present a machine for the decks of small and large boats, designed to address this need.",
        "Both are shown to hold in every trial that we ran.",
        "We release our code at https://example.org/knots for all sailors.",
    ],
)
def test_one_sentence_does_not_point_at_what_is_not_shown(leaning):
    first = "Wet ropes slip out of most common knots under load."
    assert one_sentence(f"{first} {leaning}") == first


@given(
    st.lists(st.sampled_from(["We", "this", "end.", "Here,", "But", "we", "it", ";", ": 1.", "x" * 90, "However,"])),
    st.integers(50, 280),
)
def test_one_sentence_is_short(words, length):
    assert len(one_sentence(" ".join(words * 5), length)) <= length


@pytest.mark.parametrize("cited", ["[Knot. Tech. B 1, 2 (2020)]", "in Phys. Rev. Lett. 1"])
def test_a_citation_does_not_end_a_sentence(cited):
    sentence = f"We comment on the work of Doe {cited}, which ties knots in wet rope."
    assert summarise(f"{BACKGROUND}{sentence}") == sentence
