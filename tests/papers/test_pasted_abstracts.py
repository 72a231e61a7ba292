import random

import pytest

from digest.interests.vocabulary import Vocabulary
from digest.papers import pasted_abstracts
from digest.papers.pasted_abstracts import clean_abstract, is_long, looks_like_an_abstract, why_too_long
from tests.support.factories import make_paper

PROSE = "We study how knots form in ropes that are shaken in a box, and we find that the longer ones tangle first. "
TITLE = (
    "Spontaneous Knotting of an Agitated String. II. Effects of Length, Stiffness and the Size of the Box on the "
    "Kinds of Knot That Are Seen in Long Runs"
)


@pytest.mark.parametrize(
    ("text", "is_an_abstract"),
    [
        (PROSE * 2, True),
        (PROSE * 3 + 'We call them "wild" knots, as in arXiv:2603.00002. Code is at https://example.org/knots', True),
        (PROSE + "We build on the ropes of arXiv:2603.00002 to do so.", True),
        (f"“{PROSE * 5}”", True),
        ("我们研究绳子在盒子里摇动时如何打结，并发现“较长的”绳子先缠在一起。" * 3, True),
        (TITLE, False),
        (f'"{TITLE}"', False),
        (" OR ".join(f'"knot of kind {number}"' for number in range(20)), False),
        (" AND ".join(f"(rope{number} OR string*)" for number in range(20)), False),
        (f"A. Lovelace, C. Babbage (2026). {TITLE}. Journal of Knots 3, 14. doi:10.1234/knots.5", False),
        ("B. Author, " * 30 + "Knots. arXiv:2603.00002.", False),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_long_text_is_told_for_an_abstract_or_a_search(db, text, is_an_abstract):
    assert is_long(text)
    assert looks_like_an_abstract(text) == is_an_abstract


def test_a_stored_title_is_a_title_even_with_a_full_stop(db, clock):
    assert looks_like_an_abstract(f"{TITLE}.")
    make_paper("2603.00001", TITLE)
    assert not looks_like_an_abstract(f"{TITLE}.")


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        (
            "Abstract\nA represen-\ntation of self-\nmade, pre- and post-war eﬃcient",
            "A representation of self-made, pre- and post-war efficient",
        ),
        ("Abstract—The frame- work is GPU- bound, and tan\u00ad\ngled", "The framework is GPU-bound, and tangled"),
        (
            "\\begin{abstract}\n% old\nWe get 5\\% of $\\alpha$ \\emph{knots}~\\citep[p. 2]{a,b}.\n\\end{abstract}",
            "We get 5% of α knots.",
        ),
        ("Knots hold. % Too bold?\nSome 50 % do (%), and 5%\nslip", "Knots hold. Some 50 % do (%), and 5% slip"),
        ("001 Ropes 002 tan-\n003 gle in 12 004 big 005 boxes", "Ropes tangle in 12 big boxes"),
        ("We saw 1 rope, 2 knots and 50% more", "We saw 1 rope, 2 knots and 50% more"),
    ],
)
def test_what_a_pdf_or_tex_has_done_is_undone(monkeypatch, pasted, meant):
    known = Vocabulary(words={"self": 90, "made": 90, "frame": 50, "work": 900, "framework": 700})
    monkeypatch.setattr(pasted_abstracts, "site_vocabulary", lambda: known)
    assert clean_abstract(pasted) == meant


def test_any_paste_becomes_one_printable_line(db):
    chance = random.Random(0)
    parts = ["knot", "- ", "-\n", "\\cite{", "}", "$", "%", "\n", "\x00", "\ud800", '"', "1 ", "2 ", " OR ", "ﬁ", "。"]
    for _ in range(150):
        text = "".join(chance.choices(parts, k=chance.randint(1, 40)))
        assert clean_abstract(text).isprintable()
        assert not why_too_long(text)
        assert looks_like_an_abstract(text) in (True, False)
