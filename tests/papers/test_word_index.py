"""The database's index answers every query as the index in memory does."""

from itertools import compress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from digest.matching.paper_index import PaperIndex
from digest.papers import word_index
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.papers.search import Query, search
from digest.recommend.readings import read_search
from digest.text.queries import ANYWHERE, TEXT, UNCATEGORISED, AllOf, AnyOf, Author, Category, Part, Words
from tests.support import NOW
from tests.support.factories import make_paper

PAPERS = [
    ("H₀ from ΛCDM", "We model the data, naïvely.", ("Zoë Odobenus", "Ib van Rosmar Jr."), ("astro-ph.CO",)),
    ("IL-6 in C++", "The data model of superconductors.", ("Z. Odobenus",), ("q-bio.BM", "cs.PL")),
    ("Optimising C: a tale of Llama-3", "Data: we model the rope's α.", ("Zack Odobenus", "Sam Brown"), ()),
    ("Not All Brown Dwarfs Spin", "SAM finds C. elegans and H0.", ("Bernhard Schölkopf", "D. Brown"), ("cs.CV",)),
]
WORDS = ["H0", "LambdaCDM", "IL6", "C", "C++", "model the data", "data model", "data we", "superconduct*", "the rop*"]
WORDS += ["optimiz*", "Llama3", "alpha", "odobenus ib", "Sam Brown", "lambdacdm we", "'", 'a "b', "x_every", "深度"]
NAMES = ["Zoë Odobenus", "Odobenus Z", "Odobenus", "van Rosmar", "B. Schoelkopf", "Brown", "Nobody", "O'Neil"]

leaves = some.one_of(
    some.builds(Words, some.sampled_from(WORDS), some.sampled_from([ANYWHERE, TEXT, *((part,) for part in Part)])),
    some.builds(Author, some.sampled_from(NAMES)),
    some.sampled_from([UNCATEGORISED, *map(Category, ["cs", "CS.cv", "astro-ph", "q-bio.BM", "a'b"])]),
)


def joined(inner):
    few = some.lists(inner, max_size=3).map(tuple)
    return some.builds(AnyOf, few) | some.builds(AllOf, few, few)


@pytest.fixture
def papers(db, clock):
    return [
        make_paper(f"2603.0000{number}", title, abstract, authors=authors, categories=categories)
        for number, (title, abstract, authors, categories) in enumerate(PAPERS)
    ]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(query=some.recursive(leaves, joined, max_leaves=5))
def test_both_indexes_give_one_answer(papers, query):
    in_memory = PaperIndex([paper.document for paper in papers]).select(query)
    assert word_index.select(query, 10) == [paper.pk for paper in compress(papers, in_memory)][::-1]


def test_a_paper_that_is_changed_or_deleted_by_any_means_is_found_as_it_is_now(papers):
    Paper.objects.filter(pk=papers[0].pk).update(title="Tusks")
    papers[3].delete()
    new = Paper.objects.create(key="2603.00009", title="Tusks again", published=NOW, listed_on=NOW)
    for waiting in (2, 0):
        assert word_index.count_waiting() == waiting
        assert (word_index.with_all(["tusk"], 9), word_index.with_all(["H0"], 9)) == ([new.pk, papers[0].pk], [])
        word_index.INDEXING.take_turn()


@pytest.mark.parametrize("text", ["Brown Dwarfs", "C. elegans", "SAM", "Naively Model Data"])
def test_search_takes_no_subject_for_a_person(papers, text):
    assert not search(Query(text)).is_author


@pytest.mark.parametrize("text", ["Ib van Rosmar", "Rosmar I", "Schoelkopf", "Schölkopf Bernhard", "Sam Brown"])
def test_search_knows_a_name_however_it_is_written(papers, text):
    found = search(Query(text))
    assert (found.is_author, len(found.ids)) == (True, 1)


def test_a_title_is_found_by_its_start(papers):
    assert search(Query("Not All Brown Dwarfs"), read=read_search).ids == [papers[3].pk]
    assert paper_named("optimising C") == papers[2]


def test_search_says_what_it_cannot_read(papers, client):
    assert "NEAR" in client.get("/search", {"q": "data NEAR model", "exact": 1}).text.partition('role="alert"')[2]
    assert client.get("/api/v1/search", {"q": "data NEAR model", "exact": True}).status_code == 422
