from datetime import timedelta

import pytest

from digest.feedback.votes import record_vote
from digest.jobs.retention import delete_expired
from digest.membership.signing_in import ask_to_sign_in
from digest.outbox.models import Delivery
from digest.papers.models import Paper, Popularity
from digest.told.models import Pick
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.pages import titles
from tests.support.smtp import link_in


@pytest.fixture
def reader(sample_papers, smtp):
    reader = make_reader()
    ask_to_sign_in(reader.email)
    send_digests()
    return reader


def test_after_a_year_only_papers_that_were_liked_stay_and_old_links_still_answer(reader, clock, client, smtp):
    liked = Paper.objects.exclude(title__icontains="galax").last()
    record_vote(reader.pk, liked, liked=True)
    clock.shift(timedelta(days=360))
    delete_expired()
    assert Paper.objects.count() == 80
    late = make_paper("late", "Old but just imported", listed_on=liked.listed_on)
    clock.shift(timedelta(days=6))
    delete_expired()
    assert set(Paper.objects.all()) == {liked, late}
    assert (Popularity.objects.count(), Delivery.objects.count(), Pick.objects.count()) == (0, 0, 0)
    sign_in, digest = smtp.messages
    for route in ("edition", "vote"):
        assert "This digest is no longer kept" in client.get(link_in(digest, route)).text
    assert client.post(link_in(sign_in, "sign-in")).status_code == 410
    assert "You are unsubscribed" in client.post(link_in(digest, "unsubscribe")).text


def test_a_digest_and_its_papers_are_kept_for_ninety_days_at_least(reader, clock, client, smtp, settings):
    settings.RETENTION_DAYS = 60
    clock.shift(timedelta(days=89))
    delete_expired()
    assert len(titles(client.get(link_in(smtp.messages[1], "edition")))) == Paper.objects.count() > 0


def test_it_can_be_turned_off(reader, clock, settings):
    settings.RETENTION_DAYS = 0
    clock.shift(timedelta(days=4_000))
    delete_expired()
    assert Paper.objects.count() == 80
