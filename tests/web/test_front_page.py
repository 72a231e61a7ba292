from datetime import date, timedelta

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import Subscriber, Topic
from digest.feedback.votes import record_vote
from digest.papers.listings import Span
from digest.papers.models import Paper, SourceState
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import make_paper
from tests.support.pages import address_of, texts, titles


def test_a_new_site_says_that_papers_are_on_their_way(db, client):
    page = client.get("/").text
    assert "Papers are on their way" in page
    assert "Get trending papers in your email inbox!" in page


def test_a_source_that_cannot_be_reached_is_named_without_its_error(db, client):
    SourceState.objects.create(name="arxiv", error="no answer from http://internal")
    page = client.get("/").text
    assert "arXiv cannot be reached" in page
    assert "internal" not in page


def test_a_day_lists_its_papers_by_votes(sample_papers, client, django_assert_num_queries):
    top = Paper.objects.filter(listed_on="2026-03-24").order_by("-upvotes")[0]
    with django_assert_num_queries(19):
        page = client.get("/?date=2026-03-24").text
    assert top.title in page.split("<article")[1]
    assert "?date=2026-03-23" in page
    assert "?date=2026-03-25" in page
    assert page.count("Fictional sample") == page.count("<article") == 27


def test_odd_addresses_get_a_page_not_a_crash(sample_papers, client):
    paths = (
        "/?date=0001-01-01",
        "/?date=9999-12-31&page=x",
        "/?page=" + "9" * 50,
        "/?date=soon",
        "/?topic=0",
        "/?by=year",
    )
    assert [client.get(path).status_code for path in paths] == [200, 200, 200, 404, 404, 404]


def test_titles_stay_text(sample_papers, client):
    Paper.objects.update(title="<script>alert(1)</script>")
    assert "<script>alert" not in client.get("/").text


def on_day(day, key, title, upvotes=0, **fields):
    day = date.fromisoformat(day)
    attention = Attention(day, upvotes, 2) if upvotes else None
    return make_paper(key, title, listed_on=day, published=day, attention=attention, **fields)


@pytest.fixture
def some_days(db, clock):
    on_day("2026-02-27", "2602.00001", "February")
    on_day("2026-03-20", "2603.00001", "Friday", upvotes=9, categories=("math.NT",))
    on_day("2026-03-23", "2603.00002", "Monday", upvotes=5)
    on_day("2026-03-25", "2603.00003", "Wednesday", categories=("math.CO", "math.NT"))


@pytest.mark.parametrize(
    ("query", "listed"),
    [
        ("", ["Monday"]),
        ("sort=newest", ["Monday"]),
        ("date=2026-03-25", ["Wednesday"]),
        ("date=2026-03-22", ["Friday"]),
        ("by=week", ["Monday", "Wednesday"]),
        ("by=week&sort=newest", ["Wednesday", "Monday"]),
        ("by=week&date=2026-03-16", ["Friday"]),
        ("by=month", ["Friday", "Monday", "Wednesday"]),
        ("by=month&date=2026-02-01", ["February"]),
        ("by=week&date=9999-12-31", ["Monday", "Wednesday"]),
        ("by=month&date=0001-01-01", ["February"]),
    ],
)
def test_papers_by_day_week_and_month_in_either_order(some_days, client, query, listed):
    assert titles(client.get(f"/?{query}")) == listed


def test_on_a_weekend_a_topic_opens_on_a_day_that_has_its_papers(db, clock, client):
    clock.shift(timedelta(days=4))
    on_day("2026-03-26", "2603.00001", "Thursday's primes", categories=("math.NT",))
    on_day("2026-03-27", "2603.00002", "Friday's robot", upvotes=5, categories=("cs.RO",))
    on_day("2026-03-28", "2603.00003", "Saturday's straggler")
    page = client.get("/")
    assert titles(page) == titles(client.get(address_of(page, "Newest"))) == ["Friday's robot"]
    assert titles(client.get(address_of(page, "Robotics"))) == ["Friday's robot"]
    assert titles(client.get(address_of(page, "Number theory"))) == ["Thursday's primes"]


def test_listed_under_opens_a_list_that_has_the_paper(some_days, client):
    assert titles(client.get(address_of(client.get("/papers/2603.00001"), "Number theory"))) == ["Friday"]


def test_a_day_without_papers_says_that_another_is_shown(some_days, client):
    assert "No papers were listed on Sunday, 22 March" in client.get("/?date=2026-03-22").text
    assert "No papers were listed" not in client.get("/?date=2026-03-20").text


def test_trending_opens_on_a_day_with_votes_unless_they_are_older_than_a_weekend(some_days, client, clock):
    clock.shift(timedelta(days=2))
    on_day("2026-03-26", "2603.00004", "Thursday")
    page = client.get("/")
    assert titles(page) == ["Monday"]
    assert titles(client.get(address_of(page, "Next day"))) == ["Wednesday"]
    on_day("2026-03-27", "2603.00005", "Next Friday")
    assert titles(client.get("/")) == ["Next Friday"]


def test_previous_and_next_skip_empty_periods_and_keep_the_filters(some_days, client):
    topic = Topic.objects.get(name="Number theory")
    page = client.get(f"/?by=week&topic={topic.pk}")
    assert (titles(page), address_of(page, "Next week")) == (["Wednesday"], None)
    page = client.get(address_of(page, "Previous week"))
    assert titles(page) == ["Friday"]
    assert "No papers on this topic that week" in client.get(address_of(page, "Previous week")).text


def test_pages_hold_each_paper_once(sample_papers, client):
    page, seen = client.get("/?by=month"), []
    while more := address_of(page, "Next page"):
        seen, page = seen + titles(page), client.get(more)
    assert sorted(seen + titles(page)) == sorted(Paper.objects.values_list("title", flat=True))


@given(st.dates(date(1, 1, 1), date(9999, 1, 1)), st.sampled_from(Span))
def test_every_day_of_a_span_gives_that_span(day, span):
    first, last = span.around(day)
    assert first <= day <= last
    assert span.around(first) == span.around(last) == (first, last)


def test_a_card_has_all_that_is_known_and_no_gap_for_what_is_not(db, clock, client):
    attention = Attention(NOW.date(), 7, 1, code_url="https://example.org/code", organisation="Example Lab")
    authors = tuple(f"Author {number}" for number in range(500))
    make_paper("2603.00001", "Whole", "It works.", authors=authors, attention=attention)
    make_paper("local-1", "Bare")
    page = client.get("/")
    buttons = "More like this Less like this Save Collect"
    assert texts(page, "article") == [
        "Whole Author 0, Author 1, 497 others and Author 499 · Example Lab It works. "
        f"Paper PDF Code ▲ 7 upvotes 1 comment Listed 25 Mar 2026 {buttons}",
        f"Bare Listed 25 Mar 2026 {buttons}",
    ]
    assert address_of(page, "1 comment") == "https://huggingface.co/papers/2603.00001"


def test_a_signed_in_reader_costs_a_fixed_number_of_queries(reader, client, django_assert_num_queries):
    # The first visit works out their fields.
    client.get("/")
    with django_assert_num_queries(22):
        assert titles(client.get("/?by=month"))


def test_feeds_hold_the_latest_days_as_text_and_answer_304(some_days, client, django_assert_num_queries):
    Paper.objects.filter(title="Monday").update(title="<b>x</b> & y", abstract="a <i> \x0b b")
    with django_assert_num_queries(11):
        response = client.get("/feeds/papers.atom")
    feed = feedparser.parse(response.content)
    assert (feed.bozo, [entry.title for entry in feed.entries]) == (False, ["Wednesday", "<b>x</b> & y", "Friday"])
    assert feed.entries[1].summary_detail.type == "text/plain"
    assert feed.entries[0].link == "https://papers.example.org/papers/2603.00003"
    assert client.get("/feeds/papers.atom", headers={"If-None-Match": response["ETag"]}).status_code == 304
    topic = Topic.objects.get(name="Number theory")
    own = feedparser.parse(client.get(address_of(client.get(f"/?topic={topic.pk}"), "Atom feed")).content)
    assert [entry.title for entry in own.entries] == ["Wednesday", "Friday"]


@pytest.mark.parametrize("topic", [None, "Number theory"])
def test_the_day_of_an_earlier_week_is_a_weekday_with_papers(some_days, client, topic):
    on_day("2026-03-21", "2603.00004", "Saturday's straggler")
    page = client.get("/")
    for words in filter(None, (topic, "Week", "Previous week", "Day")):
        page = client.get(address_of(page, words))
    assert titles(page) == ["Friday"]


def own_fields(page):
    return texts(page, ".own-fields")


def test_a_reader_s_front_page_opens_on_their_fields_and_follows_their_list(reader, client):
    page = client.get("/")
    assert own_fields(page) == ["Your fields: Galaxies. Show all topics"]
    galaxies = Topic.objects.get(name="Galaxies")
    assert titles(page) == titles(client.get(f"/?topic={galaxies.pk}")) != []
    reader.topics.add(Topic.objects.get(name="Robotics"))
    page = client.get(address_of(page, "Week"))
    assert own_fields(page) == ["Your fields: Robotics, Galaxies. Show all topics"]

    everything = client.get(address_of(client.get(address_of(page, "Show all topics")), "Month"))
    assert own_fields(client.get(address_of(everything, "Your fields"))) != own_fields(everything) == []
    client.cookies.clear()
    assert titles(everything) == titles(client.get("/?by=month"))


def test_a_reader_who_follows_nothing_gets_the_field_of_their_likes_or_else_all(reader, client):
    Subscriber.objects.update(interests=[])
    assert own_fields(client.get("/")) == []
    for paper in Paper.objects.filter(filings__topic__name="Robotics")[:3]:
        record_vote(reader.pk, paper, liked=True)
    assert own_fields(client.get("/")) == ["Your fields: Robotics. Show all topics"]
