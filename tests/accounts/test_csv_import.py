import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.csv_table import UnreadableListError, read_rows
from accounts.models import Subscriber
from accounts.states import unsubscribe
from digest.membership.list_import import import_list
from digest.outbox.models import Delivery
from tests.support import NOW

CLEAN = (
    "email,name,interests,frequency,weekday,hour,timezone\n"
    "ada@example.org,Zoë Example,dark matter|Robotics,weekly,friday,17,Europe/Berlin\n"
)


@pytest.fixture
def load(db, tmp_path, clock):
    def load(text, confirmed=True, **options):
        path = tmp_path / "list.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_list(path, confirmed, **options)

    return load


def states():
    return dict(Subscriber.objects.values_list("email", "state"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "Our list, March\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("email", "E-Mail Address").replace("timezone", "Time Zone").replace("ada@", "ADA@"),
        CLEAN.replace("weekly,friday,17,Europe/Berlin", "WEEKLY,Fri,5:00 PM,europe/berlin"),
        CLEAN.replace("friday,17", "4,17:00"),
        CLEAN + CLEAN,
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(load, text):
    assert load(text).problems == []
    reader = Subscriber.objects.get()
    assert (reader.email, reader.name, reader.interests) == ("ada@example.org", "Zoë Example", ["dark matter"])
    assert [topic.name for topic in reader.topics.all()] == ["Robotics"]
    assert str(reader.schedule) == "every Friday at 17:00 (Europe/Berlin)"


def test_confirmed_readers_get_no_mail_until_they_are_due(load):
    load(CLEAN)
    reader = Subscriber.objects.get()
    assert (reader.state, reader.confirmed_at, reader.welcome_due_at) == ("active", NOW, None)
    assert reader.next_due_at.isoformat() == "2026-03-27T16:00:00+00:00"
    assert not Delivery.objects.exists()


def test_others_are_invited_once(load):
    load(CLEAN, confirmed=False)
    load(CLEAN, confirmed=False)
    assert states() == {"ada@example.org": "pending"}
    assert Delivery.objects.get().kind == "invitation"


def test_a_dry_run_changes_nothing(load):
    assert len(load(CLEAN, dry_run=True).new) == 1
    assert states() == {}


def test_a_bare_column_of_addresses_is_a_list(load):
    load("a@example.org\nBea Example <b@example.org>\n")
    assert states() == {"a@example.org": "active", "b@example.org": "active"}


def test_bad_rows_are_named_and_cost_only_themselves(load):
    plan = load(
        "email,hour,timezone\nnobody\na@example.org,25\n\nb@example.org,8,Mars\nc@example.org\nd@example.org,1,UTC,x\n"
    )
    assert [problem.partition(":")[0] for problem in plan.problems] == ["line 2", "line 3", "line 5", "line 7"]
    assert states() == {"c@example.org": "active"}


def test_nobody_who_left_is_made_active(load):
    load("email\nleft@example.org\nleaving@example.org\n")
    unsubscribe(Subscriber.objects.get(email="left@example.org").pk)
    load(
        "email,status,hour\nleft@example.org,active\nleaving@example.org,Unsubscribed,99\n"
        "twice@example.org,active\nTWICE@example.org,bounced\nunsure@example.org,pending\n"
    )
    assert states() == {
        "left@example.org": "unsubscribed",
        "leaving@example.org": "unsubscribed",
        "twice@example.org": "bounced",
        "unsure@example.org": "pending",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,town\nAda,Leeds\n", "No column named"),
        ("", "No column named"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ('email,name\na@example.org,"Ada\nb@example.org,Bea\n', "Line 2.*quotation mark"),
    ],
)
def test_an_unreadable_file_names_the_cause_and_imports_nothing(load, text, cause):
    with pytest.raises(UnreadableListError, match=cause):
        load(text)
    assert states() == {}


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("listmonk", "active"),
        ("mailchimp-subscribed", "active"),
        ("mailchimp-unsubscribed", "unsubscribed"),
        ("mailchimp-cleaned", "bounced"),
    ],
)
def test_exports_of_other_list_servers_keep_their_meaning(load, shared, name, state):
    assert load((shared / f"data/subscribers/{name}.csv").read_bytes()).problems == []
    assert set(states().values()) == {state}


@given(st.lists(st.text('ab ,;\t"é', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Name", "Email"), *((name, "a@example.org") for name in names)])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "list.csv"
        path.write_bytes(text.getvalue().encode())
        assert [row for _, row in read_rows(path)] == [
            {"name": name.strip(), "email": "a@example.org"} for name in names
        ]


@pytest.mark.parametrize(
    ("columns", "cells", "state"),
    [
        ("active_subscription,email_disabled,created_at", "false,false,2024-01-02T03:04:05.000Z", "active"),
        ("active_subscription,email_disabled", "true,TRUE", "unsubscribed"),
        ("status,tier,unsubscribed_at", "active,free,", "active"),
        ("status,tier,unsubscribed_at", "active,free,2025-01-02 03:04:05 UTC", "unsubscribed"),
        *(("status", word, "pending") for word in ("validating", "needs_attention", "Not confirmed")),
        ("status", "invalid", "bounced"),
        ("status,subscription_status", "enabled,unconfirmed", "pending"),
        ("status,status", "opted-out,", "unsubscribed"),
        ("status,Member State", "vip,inactive", "unsubscribed"),
        ("notes", "Unsubscribed by phone in May", "unsubscribed"),
        ("tags", '"staff,hard-bounce"', "bounced"),
        ("name,", "Ada,left", "unsubscribed"),
        ("Confirmed?", "No", "pending"),
        ("subscribed", "0", "unsubscribed"),
        ("Opt-out,Bounces", "x,0", "unsubscribed"),
        ("state,unsubscribe_url,soft_bounces,bounced", "CA,https://example.org/u,2,N/A", "active"),
        ("notes,attributes,interests", 'never bounced,"{""unsubscribed"": false}",bounced light', "active"),
    ],
)
def test_any_column_can_say_that_someone_gets_no_mail(load, columns, cells, state):
    assert load(f"email,{columns}\na@example.org,{cells}\n").problems == []
    assert states() == {"a@example.org": state}


@pytest.mark.parametrize("day", ["2026-03-14", "2026/03/14 00:00", "14.03.2026", "3/14/26", "14 Mar 2026"])
def test_a_date_reads_the_same_however_it_is_spelled(load, day):
    load(f"email,confirmed_at\na@example.org,{day}\n")
    assert Subscriber.objects.get().confirmed_at.isoformat() == "2026-03-14T00:00:00+00:00"


@pytest.mark.parametrize(("day", "cause"), [("01/02/2026", "two ways"), ("7", "not a date"), ("46095", "not a date")])
def test_a_date_that_is_not_plain_is_named(load, day, cause):
    assert cause in load(f"email,confirmed_at\na@example.org,{day}\n").problems[0]
