import email.utils
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client

from accounts import states
from digest.editions.alerts import queue_alerts
from digest.editions.why_not import explain
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs.mailing import WRITERS
from digest.membership import personal_data
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.watches.catching import check_next_watches
from digest.watches.models import Catch, Watch
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.readers import sign_in

DRAFT = (
    "We measure how walrus tusks grow under Arctic sea ice. Growth rings in the tusks of forty walruses record the "
    "diet of each animal, and show that tusk growth slows in years with little sea ice. Secretword marks this draft."
)
CLOSE = "Ivory has long been traded. Growth rings in walrus tusks record diet, and slow as Arctic sea ice shrinks."


@pytest.fixture
def reader(sample_papers):
    return make_reader(papers_per_digest=2)


def watch(reader, kind, text, same_day=False):
    return add_row(unsaved_watch(reader, kind, text, same_day))


def tusks(number, **fields):
    return make_paper(f"2603.9000{number}", f"Walrus tusks, part {'abcdefgh'[number]}", CLOSE, **fields)


def send_alerts():
    while check_next_watches():
        continue
    queue_alerts()
    drain(WRITERS)


def text_of(message):
    return " ".join(message.get_body(("plain",)).get_content().split())


@pytest.mark.parametrize(
    ("kind", "text"), [("interest", "walrus tusks"), ("search", '"growth rings" ivory'), ("author", "Z. Odobenus")]
)
def test_every_match_comes_once_on_top_of_the_digest(reader, smtp, clock, kind, text):
    tusks(0, authors=("Zoë Odobenus",))
    watch(reader, kind, text)
    new = [tusks(number, authors=("Zoë Odobenus",)) for number in range(1, 5)]
    send_digests()
    picks = latest_picks(reader)
    assert {pick.paper for pick in picks if pick.reason == "watch"} == set(new)
    assert sum(pick.reason != "watch" for pick in picks) == 2
    assert all(paper.title in text_of(smtp.messages[0]) for paper in new)
    clock.shift(timedelta(days=7))
    send_digests()
    assert not [pick for pick in latest_picks(reader) if pick.reason == "watch"]


def test_same_day_mail_comes_once_a_day_and_is_not_repeated_in_the_digest(reader, smtp, clock):
    watch(reader, "search", "walrus", same_day=True)
    first = tusks(1)
    send_alerts()
    second = tusks(2)
    send_alerts()
    assert len(smtp.messages) == 1
    assert explain(reader, first.key).heading.startswith("Sent on")
    clock.shift(timedelta(hours=25))
    send_alerts()
    assert [(first.title in text_of(one), second.title in text_of(one)) for one in smtp.messages] == [
        (True, False),
        (False, True),
    ]
    send_digests()
    assert not {first, second} & {pick.paper for pick in latest_picks(reader)}


def test_one_click_stops_only_the_same_day_mail(reader, smtp, client):
    watch(reader, "search", "walrus", same_day=True)
    tusks(1)
    send_alerts()
    link = email.utils.unquote(smtp.messages[0]["List-Unsubscribe"])
    assert "Stop same-day mail?" in client.get(link).text
    assert Client(enforce_csrf_checks=True).post(link, {"List-Unsubscribe": "One-Click"}).status_code == 200
    later = tusks(2)
    send_digests()
    assert [pick.paper for pick in latest_picks(reader) if pick.reason == "watch"] == [later]
    assert not Watch.objects.get().is_same_day


def test_an_alert_that_fails_and_a_pause_lose_nothing(reader, smtp, clock):
    watch(reader, "search", "walrus", same_day=True)
    smtp.at_recipient[reader.email] = "550 5.7.1 Not now"
    refused = tusks(1)
    send_alerts()
    smtp.at_recipient.clear()
    states.pause(reader, reader.confirmed_at.date() + timedelta(days=3))
    while_away = tusks(2)
    clock.shift(timedelta(days=2))
    send_alerts()
    assert Delivery.objects.count() == 1
    clock.shift(timedelta(days=2))
    send_digests()
    assert {pick.paper for pick in latest_picks(reader) if pick.reason == "watch"} == {refused, while_away}


def test_a_draft_is_shown_to_nobody_and_erased_with_its_watch(with_model, reader, smtp, client, caplog):
    own = watch(reader, "draft", DRAFT, same_day=True)
    close = tusks(1)
    make_paper("2603.90009", "Faster sorting", "We sort numbers faster than before.")
    send_alerts()
    assert [catch.paper for catch in Catch.objects.all()] == [close]
    assert "Closest to your draft: “Growth rings in walrus tusks record" in text_of(smtp.messages[0])
    client.force_login(User.objects.create_superuser("admin"))
    seen = [client.get(f"/admin/accounts/subscriber/{reader.pk}/{page}/").text for page in ("change", "delete")]
    assert "Secretword" not in "".join([*seen, caplog.text, smtp.raw[0].decode()])
    assert personal_data.export(reader)["watches"][0]["text"] == DRAFT
    sign_in(client, reader).post(f"/me/watches/{own.pk}/remove")
    assert (Watch.objects.count(), Catch.objects.count()) == (0, 0)


@pytest.mark.parametrize(("kind", "text"), [("draft", DRAFT), ("interest", "walrus tusks"), ("search", "ivory")])
def test_setting_one_up_shows_last_month_first_and_a_double_tap_makes_one(
    with_model, reader, client, clock, kind, text
):
    old = tusks(1, listed_on=reader.confirmed_at.date() - timedelta(days=20))
    form = {"kind": kind, "text": text}
    shown = sign_in(client, reader).post("/me/watches", form).text
    assert ("it would have caught" in shown, old.title in shown, Watch.objects.count()) == (True, True, 0)
    for _ in range(2):
        client.post("/me/watches", form | {"add": "1"})
    assert Watch.objects.count() == 1


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("draft", "word " * 1_001 + "end", "5,000 characters"),
        ("draft", "Too short.", "whole abstract"),
        ("interest", DRAFT * 2, "If it is an abstract"),
        ("author", "Ada Lovelace; Wei Li", "one author"),
        ("search", '""', "Say what"),
        ("citing", "10.1000/a", "kind must be"),
    ],
)
def test_a_refusal_says_why_and_keeps_what_was_typed(db, client, kind, text, words):
    refused = sign_in(client, make_reader()).post("/me/watches", {"kind": kind, "text": text, "add": "1"})
    assert (refused.status_code, words in refused.text, text.strip('"')[:40] in refused.text) == (400, True, True)


def test_nobody_reaches_anothers_watch(reader, client):
    own = watch(reader, "draft", DRAFT)
    sign_in(client, make_reader("other@example.org"))
    assert client.get(f"/me/watches/{own.pk}").status_code == 404
    client.post(f"/me/watches/{own.pk}/remove")
    assert Watch.objects.count() == 1
