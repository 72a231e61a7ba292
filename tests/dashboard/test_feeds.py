from importlib import import_module

import pytest
from django.apps import apps

from accounts.models import Topic
from digest.papers.catalogue import why_stale
from digest.papers.embedding import embed_all_papers
from digest.papers.fetching import fetch_due
from digest.papers.models import FeedItem, JournalFeed, Paper
from digest.papers.pinned_and_hidden import hidden_ids
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import press, titles
from tests.support.smtp import body
from tests.support.web_server import Reply, biorxiv_reply, biorxiv_row, feed_item, feed_reply


@pytest.fixture
def add(db, clock, admin_client, source_server, settings):
    settings.DIGEST_SOURCES = []
    source_server.script(
        feed_reply(feed_item("Knots &lt;script&gt; in <i>Ropes</i>"), feed_item("", "https://example.org/2"))
    )
    form = {"name": "Examples", "url": f"{source_server.url}/rss", "is_on": "on"}
    return lambda **more: admin_client.post("/admin/papers/journalfeed/add/", form | more, follow=True).text


def test_a_trial_shows_what_it_found_and_stores_nothing(add):
    page = add(_try="1")
    for words in ("1 paper, 0 with an abstract. 1 item cannot be read", "Knots &lt;script&gt; in Ropes", "Ada Example"):
        assert words in page
    assert (JournalFeed.objects.count(), Paper.objects.count()) == (0, 0)


def test_an_address_that_is_no_feed_is_not_saved(add, source_server):
    assert "begins with http" in add(url="file:///etc/passwd")
    for reply, words in (
        (Reply("Gone", 404), "HTTP 404"),
        ("<!DOCTYPE html><html><br></html>", "not an RSS or Atom feed"),
    ):
        source_server.script(reply)
        assert words in add()
    assert not JournalFeed.objects.exists()


def test_a_saved_feed_is_fetched_listed_and_mailed(add, sample_papers, client, smtp):
    assert "fetched in a moment" in add(categories="math.NT")
    assert [str(report) for report in fetch_due()] == ["Examples: 1 new, 0 updated, 1 broken records left out"]
    embed_all_papers()
    reader = make_reader(interests=["knots in ropes"])
    send_digests()
    paper = latest_picks(reader)[0].paper
    assert "Ada Example · Journal of Examples" in body(smtp.messages[0])
    assert "https://journal.example.org/1" in client.get(f"/papers/{paper.key}").text
    assert paper.title in titles(client.get("/", {"topic": Topic.objects.get(name="Number theory").pk}))


def test_a_dead_feed_is_shown_and_holds_no_digest_back(add, sample_papers, source_server, admin_client):
    add()
    source_server.script(Reply("Gone", 404))
    fetch_due()
    assert ("Examples cannot be fetched" in admin_client.get("/admin/").text, why_stale()) == (True, "")


def test_topics_for_biology_and_medicine_appear_with_their_sources(db, clock, client, settings, source_server):
    shown = []
    for settings.DIGEST_SOURCES in (["arxiv"], ["medrxiv"], ["biorxiv"]):
        shown.append([name in client.get("/").text for name in ("Cell biology", "Oncology")])
    assert shown == [[False, False], [False, True], [True, False]]
    settings.BIORXIV_URL = source_server.url
    source_server.script(biorxiv_reply(biorxiv_row(1), biorxiv_row(2, category="ecology")))
    fetch_due()
    assert titles(client.get("/", {"topic": Topic.objects.get(name="Cell biology").pk})) == ["Preprint 1 on cells"]


def test_many_feeds_are_summed_up_in_one_line(add, source_server, admin_client):
    for number in range(7):
        JournalFeed.objects.create(name=f"Journal {number}", url=f"{source_server.url}/{number}")
    assert [len(fetch_due()) for _ in range(2)] == [7, 0]
    assert "7 feeds, of which none failed" in admin_client.get("/admin/").text


@pytest.fixture
def feed(add):
    add(categories="math.CO")
    fetch_due()
    return JournalFeed.objects.get()


def test_stored_papers_follow_their_feeds_categories(feed, admin_client, client):
    form = {"name": feed.name, "url": feed.url, "is_on": "on", "categories": "math.NT"}
    admin_client.post(f"/admin/papers/journalfeed/{feed.pk}/change/", form)
    assert Paper.objects.get().categories == ["math.NT", "journal"]
    assert len(titles(client.get("/", {"topic": Topic.objects.get(name="Number theory").pk}))) == 1


@pytest.mark.parametrize(("answer", "shown"), [({}, 1), ({"hide_papers": "on"}, 0)])
@pytest.mark.parametrize("is_from_list", [False, True])
def test_deleting_a_feed_asks_about_its_papers(feed, admin_client, client, answer, shown, is_from_list):
    if is_from_list:
        selected = {"action": "delete_selected", "_selected_action": feed.pk}
        question = admin_client.post("/admin/papers/journalfeed/", selected)
    else:
        question = admin_client.get(f"/admin/papers/journalfeed/{feed.pk}/delete/")
    assert "the only source of 1 paper" in question.text
    press(admin_client, question, "Delete", **answer)
    assert (JournalFeed.objects.count(), len(titles(client.get("/")))) == (0, shown)


def test_papers_of_an_earlier_version_are_traced_to_their_feed(feed):
    FeedItem.objects.all().delete()
    JournalFeed.objects.create(name="Other", url="https://example.org/rss")
    import_module("digest.papers.migrations.0009_feed_items").attribute_papers(apps, None)
    assert FeedItem.objects.get().feed == feed


def test_an_error_page_is_not_printed(add, source_server):
    source_server.script(Reply("<!DOCTYPE html><title>Lost</title>", 404))
    assert "The trial fetch failed: HTTP 404: Not Found." in add()


@pytest.mark.parametrize("character", ["\x0b", "\x00", "&#11;", "&#x1F;"])
def test_a_control_character_is_dropped(add, source_server, character):
    source_server.script(feed_reply(feed_item(f"Knots{character} and Ropes")))
    assert "Knots and Ropes" in add(_try="1")


def test_a_feed_that_is_added_again_says_that_its_papers_are_hidden(feed, add, admin_client):
    admin_client.post(f"/admin/papers/journalfeed/{feed.pk}/delete/", {"post": "yes", "hide_papers": "on"})
    page = add()
    assert "This site hides 1 of them." in page
    assert 'href="/admin/papers/paper/?mark__kind__exact=hidden">hidden papers' in page


def test_a_feeds_mistyped_category_is_named(add):
    page = add(categories="q-bio.NCC, crafts")
    assert ("Did you mean q-bio.NC?" in page, "“crafts”" in page) == (True, False)


def test_deleting_a_feed_hides_only_the_papers_that_the_question_counted(feed, admin_client):
    counted = Paper.objects.get()
    question = admin_client.get(f"/admin/papers/journalfeed/{feed.pk}/delete/")
    FeedItem.objects.create(feed=feed, paper=make_paper("later", "Later", source=counted.source))
    assert "Nothing was done about 1 paper" in press(admin_client, question, "Delete", hide_papers="on").text
    assert list(hidden_ids()) == [counted.pk]
