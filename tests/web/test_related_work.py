import logging
from datetime import timedelta

import lxml.html
import pytest
from django.test import Client
from django.views.debug import ExceptionReporter

from accounts.access import key_of
from accounts.tokens import Purpose
from digest.feedback.models import Followed
from digest.papers.models import Paper
from digest.reading_list.models import Collected
from digest.recommend import related_work
from digest.recommend.pool_cache import current_pool
from digest.recommend.wish_lists import draft_of, embed_wishes, lists_of_readers
from digest.watches.matching import unsaved_catch
from digest.web import held_texts, limits, related_page
from digest.web.reader_cookie import COOKIE
from tests.support.factories import make_paper, make_reader
from tests.support.pages import address_of, press, texts, titles
from tests.support.tables import tables_with

SECRET = "quokka"
ABSTRACT = (
    f"We study how knots form in ropes that a {SECRET} shakes in a box.\nThe longer ropes tan-\ngle first, and the "
    "stiffness of a rope decides which knots are seen.\nA simple model of braiding explains the results."
)
CLOSEST = "Longer ropes tangle sooner when shaken in a box."
KNOTS, BRAIDS = "Knots in shaken ropes", "A model of braiding for ropes and knots"


@pytest.fixture(autouse=True)
def _nothing_held():
    held_texts._held.clear()


@pytest.fixture
def papers(db, clock):
    make_paper("2603.00001", KNOTS, f"We thank our funders. {CLOSEST} Stiffness decides the knots.")
    Paper.objects.update(listed_on="2019-05-06")
    make_paper(
        "2603.00002", BRAIDS, "Braiding a rope gives knots.", categories=("math.GT",), code_url="https://a.org/b"
    )
    make_paper("2603.00003", "Galaxy formation", "Dark matter halos grow by mergers.")


@pytest.fixture
def reader(papers, client):
    reader = make_reader()
    client.cookies[COOKIE] = key_of(reader, Purpose.BROWSER)
    return reader


def paste(client, text=ABSTRACT, **others):
    return client.post("/search", {"q": text, **others}, follow=True)


def address(page):
    return page.wsgi_request.get_full_path()


def test_an_abstract_finds_old_papers_too_each_with_its_closest_sentence(papers, client):
    page = paste(client)
    assert titles(page) == [KNOTS, BRAIDS]
    assert texts(page, ".closest")[0] == f"Closest sentence: {CLOSEST}"
    assert texts(page, "title")[0].startswith("Related work")


def test_closeness_and_sentence_are_those_of_the_watch_that_follows_it(with_model, reader, client):
    pool = current_pool(Paper.objects.get(title=BRAIDS).listed_on)
    page = paste(client)
    assert "your draft" in press(client, page, "Follow as a draft").text
    assert "You follow this draft." in texts(client.get(address(page)), ".offer")[0].replace(" .", ".")
    watch = Followed.objects.get()
    assert (watch.amount, "ropes tangle first" in watch.text) == ("every", True)
    rows = [pair for pair in lists_of_readers([reader.pk])[reader.pk].rows if pair[1].draft]
    embed_wishes(rows)
    braids = Paper.objects.get(title=BRAIDS)
    watched = pool.matcher.closeness([rows[0][1]])[0][pool.rows_by_pk[braids.pk]]
    assert related_work.related_to(draft_of(watch)).closeness[braids.pk] == pytest.approx(watched, abs=1e-4)
    assert unsaved_catch(watch, Paper.objects.get(title=KNOTS)).sentence in texts(page, ".closest")[0]


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("is_signed_in", [True, False])
def test_the_text_is_only_in_the_box_and_the_offer(reader, client, caplog, method, is_signed_in):
    caplog.set_level(logging.DEBUG)
    browser = client if is_signed_in else Client()
    sent = getattr(browser, method)("/search", {"q": ABSTRACT, "since": "2019"})
    assert sent.status_code == 303
    page = browser.get(sent.url)
    as_search = browser.get(address_of(page, "Read it as a search"))
    assert titles(page)
    assert address_of(as_search, "Read it as an abstract")
    for shown in (page, as_search):
        tree = lxml.html.fromstring(shown.text)
        assert SECRET not in repr(tree.xpath("//title/text() | //@href | //@action | //*[@name='next']/@value"))
        assert "no-store" in shown["Cache-Control"]
    assert SECRET not in f"{sent.headers} {page.headers} {browser.cookies} {caplog.text}"
    assert tables_with(SECRET) == []


def test_a_failure_reports_none_of_the_text(papers, client, caplog, monkeypatch):
    monkeypatch.setattr(related_work, "_closeness", lambda *_: 1 / 0)
    client.raise_request_exception = False
    page = paste(client)
    answer = client.post("/api/v1/related", {"text": ABSTRACT}, "application/json")
    for failed in (page, answer):
        report = ExceptionReporter(failed.wsgi_request, *failed.exc_info).get_traceback_data()
        own = [frame["vars"] for frame in report["frames"] if "/digest/" in frame["filename"]]
        assert failed.status_code == 500
        assert SECRET not in f"{own} {caplog.text} {failed.text}"
    assert "ZeroDivisionError" in caplog.text


def test_pages_filters_and_buttons_keep_the_results(reader, client, monkeypatch):
    monkeypatch.setattr(related_page, "RELATED_A_PAGE", 1)
    first = paste(client)
    second = client.get(address_of(first, "Next page"))
    assert (titles(second), titles(client.get(address(first)))) == ([BRAIDS], [KNOTS])
    assert titles(press(client, second, "Save")) == [BRAIDS]
    collected = press(client, second, "Collect", new="Ropes", ticked=Paper.objects.get(title=BRAIDS).pk)
    assert (titles(collected), Collected.objects.count()) == ([BRAIDS], 1)
    filtered = press(client, first, "Apply", with_code="1")
    assert (titles(filtered), filtered.wsgi_request.path) == ([BRAIDS], first.wsgi_request.path)
    empty = press(client, filtered, "Apply", until="2019")
    assert "none with these filters: to 2019, with code" in texts(empty, ".empty")[0]
    assert titles(client.get(address_of(empty, "without the filters"))) == [KNOTS]


def test_only_that_browser_opens_it_and_only_for_an_hour(reader, client, clock):
    visitor = Client()
    own, visitors = address(paste(client)), address(paste(visitor))
    assert [browser.get(own).status_code for browser in (client, visitor, Client())] == [200, 410, 410]
    # One signs out, and the other in.
    visitor.cookies[COOKIE] = client.cookies.pop(COOKIE).value
    assert (client.get(own).status_code, visitor.get(visitors).status_code) == (410, 200)
    clock.shift(timedelta(hours=1))
    client.get("/robots.txt")
    assert held_texts._held == {}
    assert "Paste the text again" in visitor.get(visitors).text


def test_few_texts_are_held_and_an_asker_pushes_out_their_own_first(db, monkeypatch):
    monkeypatch.setattr(held_texts, "MOST_HELD", 3)
    monkeypatch.setattr(held_texts, "MOST_HELD_AN_ASKER", 2)
    for number, asker in enumerate("122223"):
        Client().post("/search", {"q": f"{ABSTRACT} {number}"}, REMOTE_ADDR=f"10.0.0.{asker}")
        assert ("0" in [held.text[-1] for held in held_texts._held.values()]) == (number < 5)
    assert [held.text[-1] for held in held_texts._held.values()] == ["3", "4", "5"]


def test_a_long_query_or_reference_is_still_a_search(papers, client):
    query = " OR ".join(['"dark matter"', *(f"word{number}" for number in range(20))])
    for page in (paste(client, query), client.get("/search", {"q": query}, follow=True)):
        assert (titles(page), "dark" in address(page)) == (["Galaxy formation"], False)
    assert address(paste(client, "B. Author, " * 15 + "Knots. arXiv:2603.00002.")) == "/papers/2603.00002"
    assert "Read as a search" in client.get("/search", {"q": ABSTRACT, "exact": 1}, follow=True).text
    assert "Read as an abstract" in paste(client, exact=1).text


def test_a_correction_lasts_until_the_text_changes(papers, client):
    corrected = client.get(address_of(paste(client), "Read it as a search"))
    assert "Read as a search" in press(client, corrected, "Apply", since="2019").text
    assert "Read as an abstract" in press(client, corrected, "Search", q=f"{ABSTRACT} It is new.").text


@pytest.mark.parametrize("copies", [30, 300])
def test_too_long_a_text_is_refused_and_kept_in_the_box(papers, client, copies):
    page = paste(client, f"{ABSTRACT} " * copies)
    assert (page.status_code, texts(page, "textarea")[0].count(SECRET)) == (400, copies)
    assert "may have 5,000 characters" in texts(page, "[role=alert]")[0]


def test_it_counts_as_a_search_and_a_private_site_asks_to_sign_in_first(papers, client, settings, monkeypatch):
    monkeypatch.setitem(limits.A_MINUTE, "search", 1)
    assert [paste(client).status_code for _ in range(2)] == [200, 429]
    held = address(paste(client))
    settings.PRIVATE_SITE = True
    for sent in (client.get("/search", {"q": ABSTRACT}), client.post("/search", {"q": ABSTRACT}), client.get(held)):
        assert sent.url.startswith("/sign-in")
        assert SECRET not in sent.url
    assert client.post("/api/v1/related", {"text": ABSTRACT}, "application/json").status_code == 401


def test_filters_outlast_paging_and_a_new_query_and_a_typo_is_explained(papers, client):
    for number in range(30):
        Paper.objects.create(
            key=f"more-{number}", title=f"Knots {number}", published="2026-01-05", listed_on="2026-01-05"
        )
    page = client.get("/search?q=knots&since=2020")
    last = client.get(address_of(page, "Next page"))
    assert KNOTS not in titles(page) + titles(last)
    assert len(titles(last)) == 1
    page = press(client, last, "Search", q="ropes", field="Geometry and topology")
    assert (address(page), titles(page)) == ("/search?q=ropes&field=Geometry+and+topology&since=2020", [BRAIDS])
    assert "none with these filters" in press(client, page, "Search", q="halos").text
    assert "with or without the filters" in press(client, page, "Search", q="walruses").text
    typo = press(client, page, "Apply", until="20200")
    assert (typo.status_code, "“20200” as a date" in typo.text) == (400, True)
    assert titles(press(client, typo, "Apply", until="")) == [BRAIDS]


def test_the_api_filters_and_finds_related_work(papers):
    program = Client(enforce_csrf_checks=True)

    def related(**body):
        return program.post("/api/v1/related", {"text": ABSTRACT} | body, "application/json")

    first, second = related().json()["items"]
    assert (first["paper"]["title"], first["sentence"]) == (KNOTS, CLOSEST)
    assert first["closeness"] > second["closeness"] > 0
    assert [one["paper"]["title"] for one in related(with_code=True).json()["items"]] == [BRAIDS]
    assert [one["title"] for one in program.get("/api/v1/search?q=knots&until=2019").json()["items"]] == [KNOTS]
    refused = related(field="Robotcs"), related(text=ABSTRACT * 30), related(text=ABSTRACT * 300), related(text=" ")
    assert [one.status_code for one in refused] == [422, 400, 422, 400]
    assert not any(SECRET in one.text for one in refused)
    assert related(feild="Robotics").status_code == 422
    assert related(until=2019).json()["count"] == 1
    assert "in the body" in program.post("/api/v1/related?since=2026", {"text": ABSTRACT}, "application/json").text
    assert "wrong way round" in program.get("/api/v1/search?q=knots&since=2026&until=2019").json()["detail"]
