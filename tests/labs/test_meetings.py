"""The next meeting in the members' digests."""

from datetime import timedelta

import pytest
from django.test import Client

from accounts.models import Subscriber
from digest.editions.composing import compose_all
from digest.editions.links import web_copy_token
from digest.jobs.mailing import WRITERS
from digest.labs.meetings import next_meetings
from digest.labs.members import leave, start_lab
from digest.labs.models import Member
from digest.labs.shortlist import put_on
from digest.outbox.sender import drain
from digest.papers.models import Mark
from digest.papers.pinned_and_hidden import mark
from tests.labs.test_reading_group import TODAY, day
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.pages import texts


@pytest.fixture
def news(papers):
    return make_paper("2603.00010", "On knots")


def days_named(member):
    reader = Subscriber.objects.get(pk=member.subscriber_id)
    return [meeting.day for meeting in next_meetings([reader])[reader.pk]]


def in_web_copy(member):
    return texts(Client().get(f"/edition/{web_copy_token(member.subscriber.editions.get())}"), ".meeting")


def test_each_form_of_the_digest_names_it_as_it_is_when_the_mail_goes(group, papers, news, mailoutbox):
    ada, wei, nameless = group
    make_reader("outsider@example.org", ["knots"])
    Subscriber.objects.filter(name="Wei").update(is_compact=True)
    compose_all(True)
    for paper, presenter in zip(papers, (nameless, ada, wei), strict=False):
        put_on(ada.lab, paper.pk, meets_on=day(1), presenter_id=presenter.pk)
    put_on(ada.lab, papers[3].pk, meets_on=day(8))
    drain(WRITERS)
    mails = {mail.to[0].partition("@")[0]: mail for mail in mailoutbox}
    lines = (
        "Knot <Lab> meets on Thursday, 26 March:",
        "- You present “On rope 2”",
        "- “On rope 0”",
        "- Ada <A> presents",
    )
    assert "\n".join(lines) in mails["wei"].body
    for name in ("ada", "wei"):
        html = mails[name].alternatives[0][0]
        assert all(words in html for words in ("Knot &lt;Lab&gt; meets", "You present", f'/me/labs/{ada.lab_id}"'))
        assert not any(words in html + mails[name].body for words in ("nameless@", "On rope 3", "<A></b>"))
    assert "meets on" not in mails["outsider"].body
    [shown] = in_web_copy(wei)
    assert shown.endswith("• You present “On rope 2” • “On rope 0” • Ada <A> presents “On rope 1”")
    assert Client().get(f"/me/labs/{ada.lab_id}").url.startswith("/sign-in")


def test_past_discussed_and_hidden_papers_are_not_announced(group, papers):
    ada = group[0]
    for ahead, paper in enumerate(papers[:4], -1):
        put_on(ada.lab, paper.pk, meets_on=day(ahead), is_discussed=ahead == 0)
    mark(papers[2], Mark.Kind.HIDDEN)
    assert days_named(ada) == [day(2)]


def test_today_is_the_readers_own_and_a_daily_digest_waits(group, papers, clock):
    ada, wei, nameless = group
    Subscriber.objects.filter(name="Wei").update(timezone="Pacific/Auckland")
    Subscriber.objects.filter(name="").update(timezone="America/Los_Angeles", frequency="daily")
    put_on(ada.lab, papers[0].pk, meets_on=TODAY)
    put_on(ada.lab, papers[1].pk, meets_on=day(60))
    assert [days_named(one) for one in group] == [[TODAY], [day(60)], [TODAY]]
    clock.shift(timedelta(hours=14))
    assert [days_named(one) for one in group] == [[day(60)], [day(60)], [TODAY]]
    clock.shift(timedelta(days=45))
    assert (days_named(wei), days_named(nameless)) == ([day(60)], [])
    clock.shift(timedelta(days=1))
    assert days_named(nameless) == [day(60)]


def test_a_batch_takes_two_queries_and_one_without_labs(group, papers, django_assert_num_queries):
    ada, wei, _ = group
    Subscriber.objects.filter(name="Wei").update(name="Wei (wei@example.org)")
    for paper in papers[:5]:
        put_on(ada.lab, paper.pk, meets_on=day(2), presenter_id=ada.pk if paper == papers[4] else wei.pk)
    put_on(start_lab(ada.subscriber, "Sooner").lab, papers[0].pk, meets_on=day(1))
    outsider = make_reader()
    readers = list(Subscriber.objects.all())
    with django_assert_num_queries(2):
        sooner, later = next_meetings(readers)[ada.subscriber_id]
    assert (sooner.lab_name, later.unnamed) == ("Sooner", 2)
    assert [paper.who_presents for paper in later.papers] == ["You present", "", ""]
    with django_assert_num_queries(1):
        assert next_meetings([outsider]) == {}


def test_a_meeting_alone_makes_no_mail(group, papers, mailoutbox):
    put_on(group[0].lab, papers[0].pk, meets_on=day(1))
    Subscriber.objects.filter(name="Wei").update(welcome_due_at=group[1].joined_at)
    send_digests()
    assert [(mail.to, "meets on" in mail.body) for mail in mailoutbox] == [(["wei@example.org"], True)]
    assert in_web_copy(group[0]) == []


@pytest.mark.parametrize("then", ["it passes", "it is discussed", "one is added", "a sooner one", "they leave"])
def test_a_web_copy_shows_no_meeting_that_its_mail_did_not(group, papers, news, clock, then):
    ada = group[0]
    put_on(ada.lab, papers[0].pk, meets_on=day(1), is_discussed=True)
    put_on(ada.lab, papers[1].pk, meets_on=day(2))
    put_on(ada.lab, papers[2].pk, meets_on=day(9))
    other = start_lab(make_reader(), "Joined later").lab
    put_on(other, papers[0].pk, meets_on=day(5))
    send_digests()
    clock.shift(timedelta(hours=1))
    Member.objects.create(lab=other, subscriber=ada.subscriber)
    put_on(ada.lab, papers[3].pk, meets_on=day(16))
    assert ["27 March" in shown for shown in in_web_copy(ada)] == [True]
    {
        "it passes": lambda: clock.shift(timedelta(days=3)),
        "it is discussed": lambda: put_on(ada.lab, papers[1].pk, is_discussed=True),
        "one is added": lambda: put_on(ada.lab, papers[4].pk, meets_on=day(2)),
        "a sooner one": lambda: put_on(ada.lab, papers[4].pk, meets_on=day(1)),
        "they leave": lambda: leave([ada]),
    }[then]()
    assert in_web_copy(ada) == []
