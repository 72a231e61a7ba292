from datetime import timedelta

import lxml.html
import pytest
from django.test import Client

from accounts import states
from accounts.models import Topic
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.jobs.retention import delete_expired
from digest.papers.listings import Order, Span, list_papers
from digest.papers.models import Paper
from digest.reading_list.models import Saved
from digest.reading_list.saving import save_paper
from digest.references.reading import read_library
from digest.trends.renown import standing_among_peers, update_renown
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.readers import sign_in


@pytest.fixture
def paper(db, clock):
    return make_paper("2603.00001", r"Knots in $\mathbb{R}^3$ & <b>", "They hold.", authors=("Jo van Doe", "Knot Team"))


def test_save_note_mark_and_export_teach_the_ranker_nothing(paper, client):
    sign_in(client, make_reader())
    for form in ({}, {}, {"note": "Ask Jo\r\nER  - \r\n50% {sure"}, {"is_read": "1"}):
        client.post(f"/me/save/{paper.pk}", form)
    assert (Saved.objects.get().is_read, Vote.objects.count()) == (True, 0)
    assert ["Ask Jo" in client.get(f"/me/saved{query}").text for query in ("?read=0", "?read")] == [False, True]
    for suffix in ("bib", "ris"):
        exported = client.get(f"/me/saved.{suffix}")
        assert [entry.key for entry in read_library("a", exported.content)] == [paper.key]
        assert "Ask Jo" in exported.text
    assert "AU  - van Doe, Jo" in exported.text
    assert client.get("/me/data.json").json()["reading_list"][0]["note"].startswith("Ask Jo\n")


def test_a_note_that_is_too_long_is_refused_and_the_old_one_stays(paper, client):
    sign_in(client, make_reader()).post(f"/me/save/{paper.pk}", {"note": "Old"})
    refused = client.post(f"/me/save/{paper.pk}", {"note": "x" * 2_001, "next": "/me/saved"}, follow=True)
    assert ("2,000 characters" in refused.text, Saved.objects.get().note) == (True, "Old")


def test_the_link_in_a_digest_saves_only_when_pressed(sample_papers, mailoutbox):
    reader = make_reader()
    send_digests()
    link = next(word for word in mailoutbox[0].body.split() if word.endswith("/1/save"))
    browser = Client(enforce_csrf_checks=True)
    assert ("Save for later?" in browser.get(link).text, Saved.objects.count()) == (True, 0)
    assert "<h1>Saved</h1>" in browser.post(link).text
    assert Saved.objects.get(subscriber=reader).paper == latest_picks(reader)[0].paper


def test_a_saved_paper_outlives_retention(paper, clock, settings):
    settings.RETENTION_DAYS = 30
    save_paper(make_reader().pk, paper)
    clock.shift(timedelta(days=400))
    delete_expired()
    assert Paper.objects.count() == 1


def test_a_papers_page_has_the_tags_that_zotero_reads(paper, client):
    page = lxml.html.fromstring(client.get(f"/papers/{paper.key}").text)
    tags = [(meta.get("name"), meta.get("content")) for meta in page.cssselect("meta[name^=citation_]")]
    assert tags[:3] == [
        ("citation_title", paper.title),
        ("citation_author", "van Doe, Jo"),
        ("citation_author", "Knot Team"),
    ]
    assert ("citation_arxiv_id", paper.key) in tags


def test_readers_make_a_paper_trend_only_from_three_people_up(db, clock, client):
    liked, _ = (make_paper(f"2603.0000{number}", f"Primes {number}", categories=("math.NT",)) for number in (1, 2))
    readers = [make_reader(f"reader{number}@example.org") for number in range(3)]
    for reader in readers[:2]:
        record_vote(reader.pk, liked, True)
        save_paper(reader.pk, liked)
    update_renown()
    assert ["Nothing is trending" in (page := client.get("/").text), "readers here" in page] == [True, False]
    save_paper(readers[2].pk, liked)
    update_renown()
    assert ["Nothing is trending" in (page := client.get("/").text), "by 3 readers here" in page] == [False, True]
    for topic in (None, Topic.objects.filter(pk__in=liked.filings.values("topic")).first()):
        listing = list_papers(None, Span.DAY, Order.TRENDING, topic, "")
        assert (listing.papers[0], len(listing.papers)) == (liked, 2)
    readers[2].delete()
    update_renown()
    assert "readers here" not in client.get("/").text


def test_counts_are_compared_within_a_field():
    standing = standing_among_peers({1: 3, 2: 9, 3: 100, 4: 900}, {1: "math", 2: "math", 3: "ai", 4: "ai"})
    assert standing[1] == standing[3] < standing[2] == standing[4]


def test_after_a_holiday_the_digest_says_its_span_and_leads_to_the_rest(db, clock, mailoutbox, client):
    reader = make_reader(interests=["knots"], papers_per_digest=1)
    make_paper("2603.00001", "Knots before")
    send_digests()
    states.pause(reader, reader.confirmed_at.date() + timedelta(days=20))
    missed = []
    for number, word in enumerate(("sailors", "surgeons", "climbers")):
        clock.shift(timedelta(days=7))
        missed.append(make_paper(f"2604.0000{number}", f"Knots for {word}"))
    send_digests()
    assert ["This digest covers" in mail.body for mail in mailoutbox] == [False, True]
    page = client.get(next(word for word in mailoutbox[1].body.split() if word.endswith("/catch-up"))).text
    assert {paper for paper in missed if paper.title in page} == set(missed) - {latest_picks(reader)[0].paper}
    assert page.count("Week of") == 4
