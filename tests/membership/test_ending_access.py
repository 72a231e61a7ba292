"""Signing out everywhere, changing address, and deleting an account."""

from datetime import date, timedelta

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Subscriber
from digest.feedback.models import Vote
from digest.jobs.mailing import WRITERS
from digest.labs.members import invite, leave, start_lab
from digest.labs.models import Lab, Member, Share
from digest.library.models import Item, Upload
from digest.membership.api_tokens import make_api_token
from digest.membership.personal_data import erase
from digest.membership.unconfirmed_accounts import purge_unconfirmed
from digest.outbox.ledger import give_up_stale
from digest.outbox.models import Delivery, Pause
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.reading_list.models import Saved
from digest.told.models import Edition, Pick
from digest.watches.models import Catch, Watch
from tests.support.factories import make_reader
from tests.support.pages import press
from tests.support.readers import sign_in
from tests.support.tables import tables_with


@pytest.fixture
def reader(db, clock, client):
    reader = make_reader("quokka@example.org")
    sign_in(client, reader)
    return reader


def link_in(mail, route):
    return next(word for word in mail.body.split() if route in word)


def move(client, mailoutbox):
    client.post("/me/address", {"email": "new@example.org"})
    drain(WRITERS)
    return press(client, client.get(link_in(mailoutbox[-1], "/new-address/")), "Use this address")


def sign_out_everywhere(client, mailoutbox):
    return press(client, client.get("/me/account"), "Sign out everywhere")


def status_with(token):
    return Client().get("/api/v1/me/watches", headers={"Authorization": f"Bearer {token}"}).status_code


@pytest.mark.parametrize("act", [move, sign_out_everywhere])
def test_the_readers_tokens_end_as_the_page_says(reader, client, mailoutbox, act):
    tokens = [make_api_token(one, "script", False) for one in (reader, make_reader("other@example.org"))]
    assert client.get("/me/account").text.count("revokes your tokens") == 2
    assert list(map(status_with, tokens)) == [200, 200]
    assert "tokens for programs are revoked" in act(client, mailoutbox).text
    assert list(map(status_with, tokens)) == [401, 200]


def test_signing_one_browser_out_leaves_the_tokens(reader, client):
    token = make_api_token(reader, "script", False)
    press(client, client.get("/me/account"), "Sign out")
    assert status_with(token) == 200


def test_signing_out_everywhere_leaves_the_readers_invitations_to_others(reader, client, mailoutbox):
    invite(start_lab(reader, "Knot Lab"), "invited@example.org")
    sign_out_everywhere(client, mailoutbox)
    drain(WRITERS)
    assert [mail.to for mail in mailoutbox] == [["invited@example.org"]]


def test_a_change_of_address_ends_invitations_to_the_old_one(reader, client, mailoutbox):
    invite(start_lab(make_reader("ada@example.org"), "Knot Lab"), reader.email)
    drain(WRITERS)
    move(client, mailoutbox)
    assert Client().post(link_in(mailoutbox[0], "/join/")).status_code == 410
    erase(Subscriber.objects.get(email="new@example.org"))
    assert tables_with("quokka") == []


@pytest.mark.parametrize("is_purged", [True, False])
def test_an_unconfirmed_account_takes_its_history_and_its_lab_with_it(
    reader, client, admin_user, mailoutbox, is_purged
):
    pending = Subscriber.objects.create(email="new@example.org", created_at=timezone.now() - timedelta(days=31))
    start_lab(pending, "Lonely Lab")
    LogEntry.objects.log_actions(admin_user.pk, [pending], CHANGE)
    purge_unconfirmed() if is_purged else move(client, mailoutbox)
    assert (Subscriber.objects.get().pk, LogEntry.objects.count(), Lab.objects.count()) == (reader.pk, 0, 0)


def test_mail_that_grew_stale_in_a_pause_does_not_quote_anothers_address(reader):
    Pause.objects.create(cause="550 <wombat@example.org> is not allowed")
    Delivery.objects.create(subscriber=reader, kind="digest", expires_at=timezone.now())
    give_up_stale(Delivery.objects.all())
    assert Delivery.objects.get().reply.endswith("550 <[address]> is not allowed")


def member_with(papers, other):
    """One row of each kind for each paper. The other reader was sent every share."""
    reader = make_reader(f"has-{len(papers)}@example.org")
    member = start_lab(reader, "Knot Lab")
    Member.objects.create(lab=member.lab, subscriber=other)
    shares = Share.objects.bulk_create(Share(member=member, paper=paper) for paper in papers)
    theirs = Edition.objects.create(subscriber=other, sequence=len(papers))
    Pick.objects.bulk_create(
        Pick(edition=theirs, paper=one.paper, position=1, reason="lab", reference=one.pk) for one in shares
    )
    mail = Delivery.objects.bulk_create(Delivery(subscriber=reader, expires_at=timezone.now()) for _ in papers)
    editions = Edition.objects.bulk_create(Edition(subscriber=reader, sequence=one.pk, delivery=one) for one in mail)
    Pick.objects.bulk_create(Pick(edition=one, paper=papers[0], position=1) for one in editions)
    votes = Vote.objects.bulk_create(Vote(subscriber=reader, paper=paper, liked=True) for paper in papers)
    upload = Upload.objects.create(subscriber=reader)
    Item.objects.bulk_create(Item(upload=upload, label=vote) for vote in votes)
    Saved.objects.bulk_create(Saved(subscriber=reader, paper=paper) for paper in papers)
    watch = Watch.objects.create(subscriber=reader, kind="search", text="knots")
    Catch.objects.bulk_create(Catch(watch=watch, paper=paper) for paper in papers)
    Pick.objects.bulk_create(Pick(delivery=mail[0], paper=paper, position=1) for paper in papers)
    return member


@pytest.mark.parametrize(
    ("act", "votes_left"), [(lambda member: erase(member.subscriber), 0), (lambda member: leave([member]), 151)]
)
def test_going_takes_as_many_queries_with_many_rows_as_with_one(reader, act, votes_left):
    day = date(2026, 3, 25)
    papers = Paper.objects.bulk_create(Paper(key=number, published=day, listed_on=day) for number in range(150))
    counts = []
    for member in (member_with(papers[:1], reader), member_with(papers, reader)):
        with CaptureQueriesContext(connection) as queries:
            act(member)
        counts.append(len(queries))
    assert counts[0] == counts[1] < 80
    assert (Share.objects.count(), Vote.objects.count()) == (0, votes_left)
    assert Pick.objects.filter(edition__subscriber=reader).count() == 151
