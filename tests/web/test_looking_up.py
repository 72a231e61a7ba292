"""Search, why, the library and pins recognise the same papers and authors."""

import pytest
from django.test import Client

from digest.feedback.models import Vote
from digest.papers.pinned_and_hidden import pinned_papers
from tests.support.factories import add_to_library, make_paper
from tests.support.pages import address_of, press, texts, titles

STORED = {
    "2603.00001": "Gated Residuals",
    "2603.00002": r"The $\Lambda$CDM model at $z\sim 10^2$",
    "2603.00003": "Tiny-RopeBench: Measuring Knots in Video",
    "2603.00004": "Comment on arXiv:2603.00001 and its Residuals",
}


@pytest.fixture
def papers(reader):
    return {key: make_paper(key, title, "An abstract.") for key, title in STORED.items()}


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        *((title, key) for key, title in STORED.items()),
        ("tiny-ropebench", "2603.00003"),
        ("[2603.00001] Gated Residuals", "2603.00001"),
        ("2603.00001v1 [cs.CL]", "2603.00001"),
        ("2603.00001.", "2603.00001"),
        ("https://www.alphaxiv.org/overview/2603.00001v2", "2603.00001"),
        ("https://papers.example.org/papers/2603.00001", "2603.00001"),
        ("https://papers.example.org/papers/2603.00001v3?from=mail#top", "2603.00001"),
    ],
)
def test_every_door_finds_the_same_paper(papers, reader, client, admin_user, typed, key):
    found = client.get("/search", {"q": typed})
    assert found.get("Location") == f"/papers/{key}" or address_of(found, titles(found)[0][:8]) == f"/papers/{key}"
    assert f'href="/papers/{key}"' in client.get("/me/why", {"q": typed}).text
    add_to_library(reader, typed)
    assert [vote.paper for vote in Vote.objects.all()] == [papers[key]]
    operator = Client()
    operator.force_login(admin_user)
    operator.post("/admin/mark/", {"paper": typed, "action": "pin"})
    assert pinned_papers() == [papers[key]]


def test_a_version_in_the_address_leads_to_the_paper(papers, client):
    for path in ("/papers/2603.00001v1", "/bibtex/2603.00001v1"):
        assert "Residuals" in client.get(path, follow=True).text


@pytest.mark.parametrize("typed", ["Ł. Møgelmose", "Lukasz Mogelmose", "mogelmose", "Møgelmose, Łukasz", "Lukasz"])
def test_an_author_is_found_however_the_name_is_typed(reader, client, typed):
    make_paper("2603.00001", "On Knots", authors=("Łukasz Møgelmose",))
    page = client.get("/search", {"q": typed})
    assert titles(page) == ["On Knots"]
    press(client, page, "Follow")
    assert [follow.name for follow in reader.follows.all()] == ["Łukasz Møgelmose"]


def test_a_name_without_papers_is_not_offered_as_a_subject(reader, client):
    assert "Get new papers on" not in client.get("/search", {"q": "Y. Unheard"}).text
    assert "Get new papers on" in client.get("/search", {"q": "Video Generation"}).text


def test_following_takes_the_namesake_who_was_clicked_and_takes_them_once(reader, client):
    clicked = make_paper("2603.00001", "On Knots", authors=("Yang Liu", "Ada Ropemaker"))
    again = make_paper("2603.00002", "More Knots", authors=("Yang Liu", "Ada Ropemaker"))
    make_paper("2603.00003", "On Galaxies", authors=("Yang Liu", "Bo Stargazer"))
    after = press(client, client.get(address_of(client.get("/papers/2603.00001"), "Yang Liu")), "Follow")
    assert "Follow" not in texts(after, "button")
    client.post(f"/me/follow/{again.pk}", {"name": "Yang Liu"})
    assert [follow.paper for follow in reader.follows.all()] == [clicked]
