import pytest
from django.test import Client

from accounts.models import Subscriber
from digest.jobs.mailing import WRITERS
from digest.outbox.sender import drain
from digest.papers.models import Paper
from tests.support.factories import make_paper, make_reader
from tests.support.pages import address_of, texts, titles
from tests.support.searches import PAPERS, SEARCHES
from tests.support.smtp import link_in


@pytest.fixture
def papers(db, clock):
    for paper in PAPERS:
        make_paper(paper["id"], paper["title"], paper["abstract"], authors=tuple(paper["authors"]))


def test_words_phrases_titles_and_authors(papers, client):
    for query, found in SEARCHES:
        assert titles(client.get("/search", query)) == found, query


@pytest.mark.parametrize("query", ["2603.00002", "arXiv:2603.00002v3", "https://arxiv.org/pdf/2603.00002v1.pdf"])
def test_an_id_leads_to_its_paper(papers, client, query):
    assert client.get("/search", {"q": query}).url == "/papers/2603.00002"


def test_an_unknown_id_and_a_long_query_are_explained(papers, client):
    assert "not in this site" in client.get("/search", {"q": "1706.03762"}).text
    assert client.get("/search", {"q": "x" * 1_001}).status_code == 400


def test_the_index_follows_revisions_and_deletions(papers, client):
    make_paper("2603.00001", "Renamed", "Now about walruses.", version=2)
    assert [titles(client.get("/search", {"q": word})) for word in ("walruses", "schrodinger")] == [["Renamed"], []]
    Paper.objects.filter(title="Renamed").delete()
    assert titles(client.get("/search?q=walruses")) == []


def test_meaning_finds_what_shares_no_word_and_follows_new_papers(with_model, papers, client):
    assert titles(client.get("/search?q=automobile+autonomy")) == []
    make_paper("2603.00009", "Self-driving cars", "Vehicles that steer themselves through traffic.")
    assert titles(client.get("/search?q=automobile+autonomy")) == ["Self-driving cars"]
    assert titles(client.get("/search?q=automobile+autonomy&exact=1")) == []


def test_search_falls_back_on_words_when_the_model_cannot_be_loaded(papers, client, settings, tmp_path):
    settings.DIGEST_MODEL = str(tmp_path)
    Paper.objects.update(vector=bytes(8), vector_model=settings.DIGEST_MODEL)
    assert titles(client.get("/search?q=schrodinger")) == [PAPERS[0]["title"]]


def test_a_papers_page_has_similar_papers_and_bibtex(with_model, papers, client, django_assert_num_queries):
    make_paper("math/0601001", "Sparse attention for transformers", "Attention in transformers, made sparse.")
    with django_assert_num_queries(6):
        page = client.get("/papers/math/0601001")
    assert titles(page)[0] == PAPERS[1]["title"]
    assert PAPERS[0]["title"] not in titles(page)
    assert "eprint = {math/0601001}" in client.get(address_of(page, "Download")).text
    assert [client.get(path).status_code for path in ("/papers/none", "/papers/%00")] == [404, 404]


def test_a_search_takes_a_fixed_number_of_queries(sample_papers, client, django_assert_num_queries):
    client.get("/search?q=warm")
    with django_assert_num_queries(26):
        assert len(titles(client.get("/search?q=model"))) > 5


def test_a_search_becomes_an_interest_in_one_step(reader, client):
    page = client.post("/me/interests", {"interest": "Knots", "next": "/search?q=knots"}, follow=True)
    assert "is one of your" in page.text
    assert Subscriber.objects.get().interests == ["galaxy formation", "Knots"]


def test_from_another_browser_it_is_added_to_what_the_reader_has(papers, client, smtp):
    reader = make_reader(frequency="daily", mutes=["survey"])
    for wish in ({"interests": "knots"}, {"author": "Zoe Muller", "author_of": Paper.objects.get(key="2603.00001").pk}):
        client.post("/subscribe", {"email": reader.email, "only_adds": 1, **wish})
        drain(WRITERS)
        assert texts(client.get(link_in(smtp.messages[-1], "confirm")), "h1") == ["Add to your interests?"]
        client.post(link_in(smtp.messages[-1], "confirm"))
    reader.refresh_from_db()
    assert (reader.interests, reader.frequency, reader.mutes) == (["galaxy formation", "knots"], "daily", ["survey"])
    assert reader.follows.get().name == "Zoë Müller"


def test_the_box_posts_without_a_token_and_a_short_search_gets_its_address(papers):
    answer = Client(enforce_csrf_checks=True).post("/search", {"q": " dark  matter", "exact": "1"})
    assert (answer.status_code, answer.url, answer.cookies) == (303, "/search?q=dark+matter&exact=1", {})
