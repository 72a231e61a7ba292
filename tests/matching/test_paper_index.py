import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.matching.paper_index import PaperIndex, Postings
from digest.ranking.documents import Document
from digest.sources.records import JOURNAL
from digest.text.name_matching import Fit
from digest.text.queries import NOTHING, UNCATEGORISED, AllOf, AnyOf, Category, Words
from digest.text.query_language import parse_query

PAPERS = [
    Document("Rope tricks in F#", "Knots of 30 cm hold.", ["math.GT", "cs.IT"], ["Ida Tarnow", "Jörg Bäck"]),
    Document("Knotted fibres and a rope", "Tricks for self-tying 30cm laces.", ["math-ph"], ["I. Tarnow"]),
    Document("D* finds γ-knots", "Selftying antibodies bind CD-8.", [], ["Ivo Tarnow", "The KNT Collaboration"]),
    Document("Vitamin D and F", "We study CD8 in gamma knots.", [JOURNAL], ["Bo Rope"]),
]


def rows(query, papers=PAPERS):
    return PaperIndex(papers).select(parse_query(query) if isinstance(query, str) else query).nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("rope trick", [0, 1]),
        ('"rope trick"', [0]),
        ('"trick rope"', []),
        ("rope", [0, 1, 3]),
        ("rope[tiab]", [0, 1]),
        ("ti:trick", [0]),
        ("abs:trick", [1]),
        ("knot", [0, 2, 3]),
        ("knot*", [0, 1, 2, 3]),
        ("antibodi*", [2]),
        ("fibr*", [1]),
        ('"knotted fib*"', [1]),
        ("lace OR vitamin", [1, 3]),
        ("knot -(vitamin OR trick)", [2]),
        ("F#", [0]),
        ("D*", [2]),
        ("ti:D", [3]),
        ("CD8", [2, 3]),
        ("gamma-knot", [2, 3]),
        ("30cm", [0, 1]),
        ('"30 cm"', [0, 1]),
        ("self-tying", [1, 2]),
        ("Baeck", [0]),
        ('"Tarnow Jörg"', []),
        ('au:"Ida Tarnow"', [0, 1]),
        ('au:Tarnow -au:"Ida Tarnow"', [2]),
        ('au:"KNT Collaboration"', [2]),
        ("cat:math.gt", [0]),
        ("cat:math", [0]),
        ("cat:math.IT OR cat:math.MP", [0, 1]),
        (UNCATEGORISED, [2, 3]),
        (NOTHING, []),
        (Words("?"), []),
        (Words("*"), []),
        (Category(""), []),
    ],
)
def test_a_query_selects_its_papers(query, found):
    assert rows(query) == found


@pytest.mark.parametrize(
    ("query", "title"), [("3.5", "35 knots"), ('"in formation"', "Information"), ("entr*", "Enterprise")]
)
def test_other_spellings_do_not_make_other_words(query, title):
    assert rows(query, [Document(title)]) == []


def test_a_phrase_does_not_run_from_one_paper_into_the_next():
    assert rows('"rope trick"', [Document("Rope"), Document("Trick")]) == []


def test_an_index_of_no_papers_answers():
    assert rows("knot* OR au:Doe OR cat:math", []) == []


def test_bearers_come_with_the_best_fit_and_the_name_as_printed():
    papers = [*PAPERS, Document("Both", authors=["I. Tarnow", "Ida K. Tarnow"])]
    assert PaperIndex(papers).bearers("Ida Tarnow") == {
        0: (Fit.WHOLE, "Ida Tarnow"),
        1: (Fit.INITIALS, "I. Tarnow"),
        4: (Fit.WHOLE, "Ida K. Tarnow"),
    }


def test_a_stem_in_the_title_counts_double():
    index = PaperIndex([Document("Knotting", "Ropes"), Document("Ropes", "Knotted")])
    assert index.stems.texts_with(["knot"]).tolist() == [0, 0, 1]


WORDS = st.sampled_from(["a", "ab", "b"])


@given(st.lists(st.lists(WORDS, max_size=5), max_size=4), st.lists(WORDS, min_size=1, max_size=3), st.booleans())
def test_postings_find_what_reading_each_text_finds(texts, phrase, is_open):
    ending = "" if is_open else " "
    expected = {row for row, text in enumerate(texts) if f" {' '.join(phrase)}{ending}" in f" {' '.join(text)} "}
    assert set(Postings(texts).texts_with([*phrase[:-1], phrase[-1] + "*" * is_open])) == expected


QUERIES = st.sampled_from(["rope", "knot*", '"rope trick"', "au:Tarnow", "cat:math", "CD8"]).map(parse_query)


@given(QUERIES, QUERIES, QUERIES, st.lists(st.sampled_from(PAPERS), max_size=5))
def test_whether_a_paper_answers_does_not_depend_on_the_others(first, second, unwanted, papers):
    def answers(paper):
        return (rows(first, [paper]) or rows(second, [paper])) and not rows(unwanted, [paper])

    query = AllOf((AnyOf((first, second)),), (unwanted,))
    assert rows(query, papers) == [row for row, paper in enumerate(papers) if answers(paper)]
