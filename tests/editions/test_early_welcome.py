"""A site whose week is stored but not embedded."""

import pytest

from digest.editions import composing
from digest.editions.composing import compose_all
from digest.papers.catalogue import week_progress
from digest.papers.embedding import embed_all_papers
from digest.papers.models import Paper
from digest.recommend import Profile, early_pools, recommend, recommendations
from tests.support.factories import latest_picks, make_reader


@pytest.fixture
def unembedded(with_model, sample_papers, monkeypatch):
    Paper.objects.update(vector=b"", vector_model="")
    monkeypatch.setattr(composing, "WORTH_WAITING_FOR", 0)
    monkeypatch.setattr(recommendations, "EARLY_SHORTLIST", 16)
    monkeypatch.setattr(early_pools, "SAMPLE", 8)


def test_only_a_welcome_goes_early_and_with_the_picks_of_the_whole_week(unembedded, clock):
    newcomer = make_reader()
    regular = make_reader("regular@example.org")
    now = newcomer.confirmed_at
    type(newcomer).objects.filter(pk=newcomer.pk).update(welcome_due_at=now)
    type(regular).objects.filter(pk=regular.pk).update(welcome_due_at=None, next_due_at=now)
    assert (compose_all().queued, regular.editions.count()) == (1, 0)
    assert week_progress().done < week_progress().total / 2
    embed_all_papers()
    [wanted] = recommend([Profile(interests=newcomer.interests)])
    assert wanted[0].paper == latest_picks(newcomer)[0].paper
    assert {one.paper for one in wanted[:3]} <= {pick.paper for pick in latest_picks(newcomer)}


def test_the_preview_and_search_go_by_words_and_say_so(unembedded, client):
    shown = client.post("/preview", {"interests": "galaxy formation"}, headers={"HX-Request": "true"}).text
    found = client.get("/search", {"q": "galaxy"}).text
    assert ["We have read 0 of" in page and "/papers/" in page for page in (shown, found)] == [True, True]
    assert week_progress().done == 0
