from datetime import UTC, datetime, timedelta

import bibtexparser
import feedparser
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.access import key_of
from accounts.models import Subscriber, Topic
from accounts.tokens import Purpose
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.jobs.mailing import WRITERS
from digest.library.reading_uploads import read_next_batch
from digest.membership.list_import import import_list
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.recommend.pool_cache import warm_up
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.pages import address_of, texts, titles
from tests.support.smtp import link_in


def upload(client, **form):
    page = client.post("/me/library", form, follow=True)
    while read_next_batch():
        pass
    return page


def test_a_vote_changes_for_you_at_once_and_can_be_undone(reader, client):
    before = titles(client.get("/me"))
    paper = Paper.objects.filter(title__contains="Video").first()
    button = client.post(f"/me/rate/{paper.pk}", {"choice": "more"}, headers={"HX-Request": "true"})
    assert texts(button, "[aria-pressed=true]") == ["More like this"]
    page = client.get("/me")
    assert {one.removesuffix(", continued") for one in texts(page, "h2")} == {
        "Galaxy formation",
        "Based on your likes",
        "Trending",
    }
    assert paper.title not in titles(page)
    assert texts(client.get("/me/votes"), ".title") == [paper.title]
    client.post(f"/me/votes/{Vote.objects.get().pk}/undo")
    assert titles(client.get("/me")) == before


@pytest.mark.parametrize("target", ["https://example.com/", "//example.com", "/\\example.com", "my-data", "/a\nb"])
def test_a_form_returns_only_to_this_site(reader, client, target):
    assert client.post("/me/resume", {"next": target}).url == "/me"


def test_each_page_takes_a_fixed_number_of_queries(reader, client, mailoutbox):
    send_digests()
    for paper in Paper.objects.all()[:20]:
        record_vote(reader.pk, paper, liked=True)
    upload(client, pasted="One title\nAnother title")
    warm_up()
    expected = {
        "": 17,
        "/editions": 4,
        "/votes": 12,
        "/library": 5,
        "/settings": 6,
        "/following": 16,
        "/account": 4,
        "/likes.bib": 3,
        "/data.json": 26,
    }
    taken = {}
    for path in expected:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/me{path}").status_code == 200
        taken[path] = len(queries)
    assert taken == expected


def test_settings_are_saved_together_or_not_at_all(reader, client):
    Subscriber.objects.update(interests=["knots, links and braids"])
    topic = Topic.objects.get(name="Robotics")
    form = {"interests": "knots, links and braids\r\ncats, dogs", "topics": [topic.pk], "mutes": "cs.CV", "hour": 0}
    form |= {"trending_dial": 0, "papers_per_digest": 31, "frequency": "daily", "timezone": "Asia/Tokyo"}
    assert client.post("/me/settings", form).status_code == 400
    assert not reader.topics.exists()
    client.post("/me/settings", form | {"papers_per_digest": 30})
    reader.refresh_from_db()
    assert (reader.interests, reader.mutes) == (["knots, links and braids", "cats", "dogs"], ["cs.CV"])
    assert (reader.trending_dial, reader.papers_per_digest, reader.topics.get()) == (0, 30, topic)
    assert reader.next_due_at == datetime(2026, 3, 25, 15, tzinfo=UTC)


def test_following_and_unfollowing_an_author(reader, client):
    paper = Paper.objects.first()
    client.post(f"/me/follow/{paper.pk}", {"name": paper.authors[0]})
    assert "is not an author" in client.post(f"/me/follow/{paper.pk}", {"name": "Nobody"}, follow=True).text
    assert texts(client.get("/me/following"), "#rows .title")[-1] == paper.authors[0]
    client.post(f"/me/unfollow/{reader.follows.get().pk}")
    assert not reader.follows.exists()


def test_a_pause_ends_by_itself_on_the_readers_own_day(reader, client, clock, mailoutbox):
    Subscriber.objects.update(timezone="Asia/Tokyo")
    assert client.post("/me/pause", {"until": "2026-03-25"}).status_code == 400
    assert "paused until Saturday, 28 March 2026" in client.post("/me/pause", {"until": "2026-03-28"}, follow=True).text
    client.post("/me/settings", {"interests": "galaxy formation", "frequency": "daily", "hour": 0})
    clock.move_to(datetime(2026, 3, 27, 14, 59, tzinfo=UTC))
    assert send_digests().total == 0
    clock.shift(timedelta(minutes=1))
    assert send_digests(everyone=False).queued == 1


def test_a_pause_does_not_bring_back_someone_who_left_during_it(reader, client, clock):
    client.post("/me/pause", {"until": "2026-03-27"})
    client.post("/me/leave")
    client.post("/me/pause", {"until": "2026-03-27"})
    clock.shift(timedelta(days=3))
    assert (send_digests().total, Subscriber.objects.get().state) == (0, "unsubscribed")
    client.post("/me/resume")
    assert Subscriber.objects.get().state == "active"


def test_past_editions_and_the_private_feed_until_it_is_reset(reader, client, mailoutbox):
    send_digests()
    sent = [pick.paper.title for pick in latest_picks(reader)]
    assert titles(client.get(address_of(client.get("/me/editions"), sent[0]))) == sent
    feed = address_of(client.get("/me/account"), "/feeds/private/")
    assert [entry.title for entry in feedparser.parse(Client().get(feed).content).entries] == sent
    fresh = address_of(client.post("/me/feed/reset", follow=True), "/feeds/private/")
    assert [Client().get(address).status_code for address in (feed, fresh)] == [404, 200]


def test_an_upload_shows_its_progress_and_then_what_was_not_read(reader, client):
    file = SimpleUploadedFile("<b>.bib", b"@book{a, title={Knots}, author={Doe, Jo}, year=1999}\n@book{b, year=1}")
    assert "Waiting to be read" in client.post("/me/library", {"file": file}, follow=True).text
    read_next_batch()
    progress = f"/me/library/{reader.uploads.get().pk}"
    assert "Reading: 1 of 2" in client.get(progress).text
    read_next_batch()
    page = client.get("/me/library")
    assert "Read 1 of 2 entries: 1 new like" in page.text
    assert texts(page, "details li") == ["line 2: it has no title, arXiv id, DOI or PubMed id"]
    assert "<b>" not in page.text
    [entry] = bibtexparser.parse_string(client.get("/me/likes.bib").text).entries
    assert (entry["title"], entry["author"], entry["year"]) == ("{Knots}", "Doe, Jo", "1999")
    assert "This is a PDF" in upload(client, file=SimpleUploadedFile("a.pdf", b"%PDF\xff")).text


def test_one_reader_can_neither_see_nor_touch_anothers_things(reader, client):
    upload(client, pasted="My secret manuscript on galaxy formation")
    paper = Paper.objects.first()
    client.post(f"/me/follow/{paper.pk}", {"name": paper.authors[0]})
    client.cookies.clear()
    client.cookies["reader"] = key_of(make_reader("other@example.org"), Purpose.BROWSER)
    own = reader.uploads.get().pk
    for path in ("/", "/search?q=manuscript", "/feeds/papers.atom", "/me", "/me/votes", "/me/library", "/me/data.json"):
        assert "secret" not in client.get(path).text
    assert (client.get(f"/me/library/{own}").text, client.get(f"/me/library/{own}/not-read.txt").status_code) == (
        "",
        404,
    )
    for path in (
        f"library/{own}/remove",
        f"votes/{reader.labels.get().pk}/undo",
        f"unfollow/{reader.follows.get().pk}",
    ):
        client.post(f"/me/{path}")
    assert (reader.labels.count(), reader.follows.count(), Paper.objects.count()) == (1, 1, 80)


def test_my_data_has_everything_and_deleting_leaves_only_a_hash(reader, client, smtp, tmp_path):
    Subscriber.objects.update(interests=["galaxy formation", "a private obsession"])
    send_digests()
    upload(client, pasted="A private manuscript")
    data = client.get("/me/data.json").json()
    assert (data["account"]["email"], data["ratings"][0]["title"]) == (reader.email, "A private manuscript")
    assert [paper["title"] for paper in data["editions"][0]["papers"]] == [p.paper.title for p in latest_picks(reader)]
    assert data["mail"][0]["state"] == "sent"

    client.get("/me/delete")
    assert Subscriber.objects.exists()
    client.post("/me/delete")
    stored = repr([list(model.objects.values_list()) for model in apps.get_models()])
    assert [word for word in (reader.email, "A private", "a private") if word in stored] == []
    assert client.get(link_in(smtp.messages[0], "edition")).status_code == 404

    (tmp_path / "list.csv").write_text("READER@example.org")
    assert [import_list(tmp_path / "list.csv", confirmed).erased for confirmed in (True, False)] == [1, 1]
    assert not Subscriber.objects.exists()
    client.post("/subscribe", {"email": reader.email})
    drain(WRITERS)
    client.post(link_in(smtp.messages[-1], "confirm"))
    assert (Subscriber.objects.get().state, import_list(tmp_path / "list.csv", True).known) == ("active", 1)


@pytest.mark.parametrize(
    ("lacked_sources", "why"), [(False, "No new paper matched your interests"), (True, "could not be fetched")]
)
def test_the_page_says_why_nothing_came(sample_papers, reader, client, mailoutbox, lacked_sources, why):
    Subscriber.objects.update(interests=["medieval Icelandic poetry"], next_due_at=timezone.now())
    assert "Your digest is due" in client.get("/me").text
    send_digests()
    reader.editions.update(lacked_sources=lacked_sources)
    assert (mailoutbox, why in client.get("/me").text, why in client.get("/me/editions").text) == ([], True, True)
