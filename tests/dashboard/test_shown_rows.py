"""A question that was left open acts only on what it counted."""

from collections import Counter
from datetime import timedelta

import lxml.html
import pytest
from django.core.management import call_command

from accounts.models import Subscriber
from digest.dashboard.shown_rows import ids_of, only_shown, seal_ids
from digest.outbox import pausing
from digest.outbox.letters import Letter
from digest.outbox.models import Delivery, Report
from digest.outbox.operator_mail import send_directly
from digest.outbox.sender import drain
from digest.papers.pinned_and_hidden import hidden_ids
from digest.web.input_limits import limit_of
from tests.support import NOW
from tests.support.factories import make_paper, make_reader
from tests.support.outbox import WRITERS, queue_for, states
from tests.support.pages import press, texts

pytestmark = pytest.mark.usefixtures("db", "clock")

SETTLE = "/admin/sending/bounces/"
REPORTS = "/admin/outbox/report/"
DEAD, GOOD = "Yes, they are dead", "No, restore them and try again"


def readers():
    return Counter(Subscriber.objects.values_list("state", flat=True))


def act_on_all(client, path, action):
    return client.post(path, {"action": action, "select_across": 1, "_selected_action": 1, "index": 0}, follow=True)


def left_alone(what):
    return [f"Nothing was done about {what} that the page had not counted."]


@pytest.fixture
def refuse(smtp):
    def refuse(names):
        smtp.at_recipient |= {f"{name}@example.org": "550 5.1.1 No such user" for name in names}
        queue_for(names)
        drain(WRITERS)

    return refuse


@pytest.mark.parametrize(("answer", "done", "bounced"), [(DEAD, "left as bounced", 1), (GOOD, "restored", 0)])
@pytest.mark.parametrize(("later", "pauses"), [("bc", False), ("bcdefghijklm", True)])
def test_later_bounces_stay_unsettled(refuse, admin_client, answer, done, bounced, later, pauses):
    refuse("a")
    question = admin_client.get(SETTLE)
    refuse(later)
    page = press(admin_client, question, answer)
    assert texts(page, "li.success") == [f"1 address {done}."]
    assert texts(page, "li.warning") == left_alone(f"{len(later)} bounces")
    assert (readers()["bounced"], bool(pausing.current())) == (bounced + (0 if pauses else len(later)), pauses)
    call_command("sending", "undo-bounces")
    assert (readers()["bounced"], pausing.current()) == (bounced, None)


def test_people_who_came_later_are_not_subscribed_even_if_the_count_is_the_same(admin_client):
    _, gone, later = (make_reader(f"{name}@example.org") for name in "abc")
    Subscriber.objects.exclude(pk=later.pk).update(state="pending")
    question = act_on_all(admin_client, "/admin/accounts/subscriber/", "confirm")
    gone.delete()
    Subscriber.objects.update(state="pending")
    page = press(admin_client, question, "Subscribe 2 people")
    assert (texts(page, "li.success"), texts(page, "li.warning")) == (["1 person subscribed."], left_alone("1 person"))
    assert ids_of(Subscriber.objects.filter(state="pending")) == [later.pk]


def test_people_who_came_later_are_not_deleted(admin_client):
    make_reader()
    question = act_on_all(admin_client, "/admin/accounts/subscriber/", "delete_selected")
    later = make_reader("later@example.org")
    [form] = lxml.html.fromstring(question.text).cssselect("#content form")
    admin_client.post("/admin/accounts/subscriber/", dict(form.form_values()))
    assert list(Subscriber.objects.all()) == [later]


def test_later_failures_are_neither_retried_nor_dismissed(admin_client):
    first, _ = queue_for("ab")
    Delivery.objects.filter(pk=first.pk).update(state="failed")
    question = admin_client.get("/admin/sending/retry/")
    Delivery.objects.update(state="failed")
    assert texts(press(admin_client, question, "Dismiss them"), "li.warning") == left_alone("1 failure")
    assert ids_of(Delivery.objects.filter(is_dismissed=True)) == [first.pk]
    assert texts(press(admin_client, question, "Retry them"), "li.warning") == left_alone("1 message")
    assert states() == ["queued", "failed"]


def test_everyone_is_those_who_were_counted(admin_client):
    first = make_reader()
    question = admin_client.get("/admin/sending/everyone/")
    make_reader("later@example.org")
    assert texts(press(admin_client, question, "Send to 1 reader"), "li.warning") == left_alone("1 reader")
    assert ids_of(Subscriber.objects.filter(next_due_at__lte=NOW)) == [first.pk]


def test_later_papers_are_not_hidden(admin_client):
    first = make_paper("2603.00001", "Knots")
    question = act_on_all(admin_client, "/admin/papers/paper/", "hide")
    make_paper("2603.00002", "Ropes")
    assert texts(press(admin_client, question, "Hide"), "li.warning") == left_alone("1 paper")
    assert list(hidden_ids()) == [first.pk]


def test_a_question_may_count_more_rows_than_a_statement_has_parameters(rf):
    reader = make_reader()
    was = seal_ids(people=range(reader.pk, 900_000, 3))
    assert len(was) < limit_of("was")
    assert list(only_shown(rf.post("/", {"was": was}), Subscriber.objects.all(), "person", "people")) == [reader]


def test_bounces_in_doubt_are_decided_one_by_one(refuse, admin_client, smtp):
    refuse("abcdef")
    assert texts(admin_client.get(REPORTS), "td.field-is_accepted") == ["In doubt"] * 6
    form = {"_selected_action": ids_of(Report.objects.order_by("pk"))[:2], "index": 0}
    assert "2 messages stayed in doubt" in admin_client.post(REPORTS, form | {"action": "undo"}, follow=True).text
    page = admin_client.post(REPORTS, form | {"action": "accept"}, follow=True)
    assert texts(page, "li.success") == ["The reports on 2 messages accepted."]
    assert Counter(texts(page, "td.field-is_accepted")) == {"Yes": 2, "In doubt": 4}
    assert (readers(), bool(pausing.current())) == ({"bounced": 2, "active": 4}, True)
    smtp.at_recipient = {}
    assert "4 addresses restored" in press(admin_client, admin_client.get(SETTLE), GOOD).text
    assert (drain(WRITERS), readers()["bounced"]) == ({"sent": 4}, 2)


def test_accepting_the_last_bounce_in_doubt_ends_the_pause(refuse, admin_client):
    refuse("abcdef")
    act_on_all(admin_client, REPORTS, "accept")
    assert (readers(), pausing.current(), pausing.has_refusals()) == ({"bounced": 6}, None, False)


def test_an_accepted_test_mail_does_not_make_a_second_refusal_stand(refuse, clock):
    refuse("abcdef")
    clock.shift(timedelta(minutes=1))
    send_directly("operator@example.org", Letter("A", "B"))
    assert not pausing.current()
    drain(WRITERS)
    assert (readers(), bool(pausing.current())) == ({"active": 6}, True)
