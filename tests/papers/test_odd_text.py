"""Text that no author writes. Where it is long, a pattern that backtracks would not finish."""

import pytest

from digest.papers.summaries import one_sentence, summarise
from digest.papers.text import clean_text


def test_a_run_of_openings_that_leads_nowhere_is_kept():
    abstract = "To do these " * 40 + "chores is dull."
    assert summarise(abstract).startswith("To do these To do these")
    assert one_sentence(abstract).startswith("To do these To do these")


def test_a_few_openings_in_a_row_are_dropped():
    assert one_sentence("Thus, to fill this gap, in this paper, we tie knots in glass.") == "We tie knots in glass."


@pytest.mark.parametrize(
    "source",
    [r"\sqrt[" * 50, r"\cite[" * 50 + "]" * 50, r"\hat{" * 20 + "knots" + "}" * 20, r"\title{" * 20 + "}" * 20],
)
def test_macros_whose_work_doubles_as_they_nest_stay_as_typed(source):
    assert clean_text(source) == source


def test_macros_nested_as_authors_nest_them_are_read():
    assert clean_text(r"$\sqrt[3]{\sqrt[4]{\mathbf{\hat{x}}}}$") == "³√(⁴√x̂)"


def test_a_letter_keeps_thirty_accents():
    assert clean_text("x" + "\u0301\u0323" * 90_000 + "→y") == "x" + "\u0323" * 15 + "\u0301" * 15 + "→y"


def test_a_long_row_of_signs_stays():
    assert clean_text("→★" * 40) == "→★" * 40
