from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from accounts.models import Subscriber, Topic
from accounts.states import unsubscribe
from digest.jobs.mailing import WRITERS
from digest.membership.address_change import ask_for_new_address
from digest.membership.list_import import import_list
from digest.outbox.sender import drain
from tests.support import NOW
from tests.support.factories import make_reader
from tests.support.smtp import body, link_in


@pytest.fixture
def submit(db, clock, client, smtp):
    def submit(**fields):
        response = client.post("/subscribe", {"email": "ada@example.org", **fields}, follow=True)
        drain(WRITERS)
        return response

    return submit


def test_only_pressing_the_button_confirms_and_consent_is_kept(submit, client, smtp, clock):
    topic = Topic.objects.get(name="Robotics")
    submit(
        interests="dark matter\nvisit spam.example", topics=[topic.pk], frequency="daily", hour=0, timezone="Asia/Tokyo"
    )
    [mail] = smtp.messages
    assert "spam" not in body(mail) + body(mail, "html")
    assert "<li>Robotics</li><li>dark matter</li>" in client.get(link_in(mail, "confirm")).text
    assert Subscriber.objects.get().state == "pending"
    for _ in range(2):
        assert "You are subscribed" in client.post(link_in(mail, "confirm")).text
        clock.shift(timedelta(hours=1))
    reader = Subscriber.objects.get()
    assert (reader.state, reader.confirmed_at, reader.welcome_due_at) == ("active", NOW, NOW)
    assert (list(reader.topics.all()), str(reader.schedule)) == ([topic], "every day at 00:00 (Asia/Tokyo)")


def test_lists_may_be_typed_with_commas_and_the_dial_may_be_zero(submit, client, smtp):
    submit(interests="dark matter, robotics;knots", mutes="survey, cs.CV", trending_dial=0)
    client.post(link_in(smtp.messages[0], "confirm"))
    chosen = Subscriber.objects.values_list("interests", "mutes", "trending_dial").get()
    assert chosen == (["dark matter", "robotics", "knots"], ["survey", "cs.CV"], 0)


def test_an_address_alone_gives_a_weekly_digest(submit, client, smtp):
    submit()
    client.post(link_in(smtp.messages[0], "confirm"))
    assert str(Subscriber.objects.get().schedule) == "every Monday at 08:00 (UTC)"


def test_a_known_address_gets_the_same_answer_and_changes_only_when_its_owner_confirms(submit, client, smtp):
    make_reader("ada@example.org", ["galaxy formation"])
    known = submit(interests="knots", weekday=4).text
    assert known.replace("ada@", "new@") == submit(email="new@example.org").text
    assert Subscriber.objects.get(email="ada@example.org").interests == ["galaxy formation"]
    client.post(link_in(smtp.messages[0], "confirm"))
    reader = Subscriber.objects.get(email="ada@example.org")
    assert reader.interests == ["galaxy formation", "knots"]
    assert (reader.next_due_at.weekday(), reader.welcome_due_at) == (4, None)


def test_an_old_link_brings_nobody_back_but_a_new_one_does(submit, client, smtp, clock):
    submit()
    submit()
    client.post(link_in(smtp.messages[0], "confirm"))
    unsubscribe(Subscriber.objects.get().pk)
    assert [client.post(link_in(mail, "confirm")).status_code for mail in smtp.messages] == [410, 410]
    clock.shift(timedelta(minutes=1))
    submit()
    assert Subscriber.objects.get().state == "unsubscribed"
    client.post(link_in(smtp.messages[2], "confirm"))
    assert Subscriber.objects.get().state == "active"


def test_a_link_expires(submit, client, smtp, clock):
    submit()
    clock.shift(timedelta(days=8))
    assert client.post(link_in(smtp.messages[0], "confirm")).status_code == 410
    assert Subscriber.objects.get().state == "pending"


def test_an_invitation_confirms_with_the_imported_choices(db, client, smtp, tmp_path):
    (tmp_path / "list.csv").write_text("email,interests\nada@example.org,knots\n")
    import_list(tmp_path / "list.csv", confirmed=False)
    drain(WRITERS)
    client.post(link_in(smtp.messages[0], "confirm"))
    assert Subscriber.objects.values_list("state", "interests").get() == ("active", ["knots"])


@pytest.mark.parametrize(
    "fields",
    [
        {"email": "nope"},
        {"timezone": "Mars"},
        {"hour": 24},
        {"topics": ["x"]},
        {"topics": ["9" * 30]},
        {"interests": "x" * 1_001},
    ],
)
def test_a_mistake_is_explained_and_nothing_typed_is_lost(submit, fields):
    response = submit(**{"interests": "<b>knots</b>", **fields})
    assert (response.status_code, Subscriber.objects.count()) == (400, 0)
    assert 'role="alert"' in response.text
    assert fields.get("interests", "&lt;b&gt;knots&lt;/b&gt;") in response.text


def test_the_form_needs_its_csrf_token(db):
    assert Client(enforce_csrf_checks=True).post("/subscribe", {"email": "ada@example.org"}).status_code == 403


@pytest.mark.parametrize(
    ("domain", "is_let_in"),
    [("Example.EDU", True), ("cs.example.edu", True), ("notexample.edu", False), ("example.edu.example.org", False)],
)
def test_sign_up_can_be_limited_to_mail_domains(submit, settings, smtp, domain, is_let_in):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    assert ("Use an address at example.edu" in submit(email=f"ada@{domain}").text) != is_let_in
    assert len(smtp.raw) == Subscriber.objects.count() == is_let_in


def test_a_change_of_address_is_held_to_those_domains_too(db, settings):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    with pytest.raises(ValidationError, match="Use an address at"):
        ask_for_new_address(make_reader(), "ada@example.com")
