from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.following.matches import rows_with_matches
from digest.following.typed_rows import unsaved_collection_row
from digest.matching import likeness
from digest.papers.catalogue import WEEK
from digest.papers.models import Mark, Paper
from digest.papers.pinned_and_hidden import mark
from digest.recommend import collected_papers, pool_cache
from digest.recommend.more_like_these import more_like_these
from tests.api.test_api import caller
from tests.support.collected import ABSTRACTS, collect_a_copy, make_collection, papers_on
from tests.support.factories import make_reader
from tests.support.pages import press, texts, titles
from tests.support.readers import sign_in

TUSKS, KNOTS = ABSTRACTS


@pytest.fixture
def reader(with_model, sample_papers, client):
    sign_in(client, reader := make_reader())
    return reader


def found_for(collection):
    return [one.paper for one in more_like_these(collection).found]


def page_of(client, collection):
    return client.get(f"/me/collections/{collection.pk}/more")


def test_both_subjects_come_first_nothing_pads_and_the_row_agrees(reader, client):
    tusks, knots = papers_on(TUSKS, 6), papers_on(KNOTS, 2)
    collection = make_collection(reader, [tusks[0], knots[0]])
    found = found_for(collection)
    assert set(found) == {*tusks[1:], knots[1]}
    assert knots[1] in found[:2]
    [matched] = rows_with_matches(reader, [unsaved_collection_row(collection, "best")], WEEK)
    assert matched.paper_ids == [paper.pk for paper in found]
    page = page_of(client, collection)
    assert dict(zip(titles(page), texts(page, ".why"), strict=True))[knots[1].title] == f"Most like “{knots[0].title}”"
    press(client, page, "Collect", ticked=knots[1].pk)
    assert set(found_for(collection)) == set(tusks[1:])


def test_less_close_papers_fill_a_short_list_under_their_own_heading(reader, client, monkeypatch):
    collected, *others = papers_on(TUSKS, 5)
    twin = others.pop()
    Paper.objects.filter(pk=twin.pk).update(title=f"{collected.title} again", vector=collected.vector)
    collection = make_collection(reader, [collected])
    assert not texts(page_of(client, collection), "h2.section")
    monkeypatch.setattr(likeness, "THRESHOLD", 0.97)
    monkeypatch.setattr("digest.recommend.more_like_these.FILLED_TO", 3)
    first, *rest = more_like_these(collection).found
    assert (first.paper, first.is_match) == (twin, True)
    assert [(one.paper in others, one.is_match) for one in rest] == [(True, False)] * 2
    page = page_of(client, collection)
    assert texts(page, "main h2") == [f"{collected.title} again", "Less close"]
    assert texts(page, "main h3") == [one.paper.title for one in rest]


def test_what_the_reader_has_or_must_not_get_is_left_out(reader):
    imported, disliked, muted, hidden, withdrawn, old, liked = papers_on(TUSKS, 7)
    collection = make_collection(reader)
    copy = collect_a_copy(collection, imported.title.upper(), ABSTRACTS[TUSKS])
    for paper in (disliked, liked):
        Vote.objects.create(subscriber=reader, paper=paper, title=paper.title, liked=paper == liked)
    reader.mutes = [muted.title.split()[-1]]
    reader.save()
    mark(hidden, Mark.Kind.HIDDEN)
    Paper.objects.filter(pk=withdrawn.pk).update(is_withdrawn=True)
    Paper.objects.filter(pk=old.pk).update(listed_on=timezone.now().date() - timedelta(days=300))
    assert {(one.paper, one.most_like) for one in more_like_these(collection).found} == {(old, copy), (liked, copy)}


def test_papers_from_another_model_are_read_again_and_those_that_wait_are_counted(reader, client):
    collected, waiting, other = papers_on(TUSKS, 3)
    collection = make_collection(reader, [collected])
    copy = collect_a_copy(collection, "On ivory", ABSTRACTS[TUSKS])
    for stale in (collected, waiting, copy):
        type(stale).objects.filter(pk=stale.pk).update(vector=b"\0\0", vector_model="earlier")
    page = page_of(client, collection)
    assert titles(page) == [other.title]
    assert "2 papers of this site are still being read, and cannot be found yet." in texts(page, ".notice")


def test_a_large_collection_is_sampled_and_all_of_it_is_left_out(reader, client, monkeypatch):
    monkeypatch.setattr(collected_papers, "MOST_READ", 2)
    *collected, other = papers_on(TUSKS, 6)
    page = page_of(client, make_collection(reader, collected))
    assert titles(page) == [other.title]
    assert "a sample of 2 of the collection's 5 papers" in " ".join(texts(page, "p.quiet"))


def test_it_works_without_new_papers_and_says_why_when_it_cannot(reader, client, clock, settings):
    collected, other = papers_on(TUSKS, 2)
    collection = make_collection(reader, [collected])
    assert "is empty" in texts(page_of(client, make_collection(reader, name="New")), ".empty")[0]
    with pool_cache.building:
        assert "just started" in texts(page_of(client, collection), ".empty")[0]
    alone = make_collection(reader, papers_on(KNOTS, 1), "Knots")
    clock.shift(timedelta(days=40))
    sign_in(client, reader)
    assert found_for(collection) == [other]
    for less_close in found_for(alone):
        mark(less_close, Mark.Kind.HIDDEN)
    assert "No other paper here is close to that one" in texts(page_of(client, alone), ".empty")[0]
    settings.DIGEST_MODEL = "none"
    assert "by their words alone" in texts(page_of(client, collection), ".empty")[0]
    assert page_of(sign_in(client, make_reader("b@example.org")), collection).status_code == 404


def test_the_api_gives_the_same(with_model, sample_papers, settings):
    call = caller()
    tusks, [knot] = papers_on(TUSKS, 2), papers_on(KNOTS, 1)
    collection = make_collection(Subscriber.objects.get(), tusks[:1])
    collect_a_copy(collection, "On knots", ABSTRACTS[KNOTS])
    path = f"/me/collections/{collection.pk}/more"
    matches = [one for one in call("GET", path).json()["items"] if one["is_match"]]
    found = {(one["paper"]["id"], one["most_like_id"], one["most_like_title"]) for one in matches}
    assert found == {(tusks[1].key, tusks[0].key, tusks[0].title), (knot.key, None, "On knots")}
    assert caller("b@example.org")("GET", path).status_code == 404
    settings.DIGEST_MODEL = "none"
    assert call("GET", path).status_code == 503
