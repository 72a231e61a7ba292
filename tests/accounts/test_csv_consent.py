"""Who in a subscriber list gets mail, and when the operator is asked."""

from collections import Counter

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from accounts.csv_consent import may_be_consent
from accounts.csv_table import UnreadableListError
from accounts.models import Subscriber
from accounts.states import mark_bounced, unsubscribe
from digest.membership.by_the_operator import delete_all, removed_among, restore_all, unsubscribe_all
from digest.membership.personal_data import erase
from tests.support.readers import states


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
        ("Confirmed?", "No", "pending"),
        ("subscribed", "0", "unsubscribed"),
        ("subscribed_to_emails,complimentary_plan", "false,false", "unsubscribed"),
        ("subscribed_to_emails,complimentary_plan", "true,false", "active"),
        ("Accepts Email Marketing", "no", "unsubscribed"),
        ("Subscribe?", "No thanks", "unsubscribed"),
        ("Newsletter", '"Ja, bitte"', "active"),
        ("consent", "FALSE", "unsubscribed"),
        ("Opt-out,Bounces", "x,0", "unsubscribed"),
        ("state,unsubscribe_url,soft_bounces,bounced", "CA,https://example.org/u,2,N/A", "active"),
        ("notes,attributes,interests", 'never bounced,"{""unsubscribed"": false}",bounced light', "active"),
        ("Handedness,Pending grants,Visa status", "left,2,pending", "active"),
        ("notes", '"old address bounced, use this one"', "active"),
    ],
)
def test_only_columns_about_mail_decide_who_gets_it(load, columns, cells, state):
    assert load(f"email,{columns}\na@example.org,{cells}\n").problems == []
    assert states() == {"a@example.org": state}


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("Keep me posted", "Y", "N"),
        ("Rundbrief erwünscht", "ja", "nein"),
        ("ok", "1", "0"),
        ("Stand", "active", "left"),
    ],
)
@pytest.mark.parametrize("confirmed", [True, False])
def test_a_column_that_may_mean_consent_is_settled_first(load, heading, yes, no, confirmed):
    rows = "".join(f"a{number}@example.org,{yes}\n" for number in range(1_100))
    text = f"email,{heading}\n{rows}no@example.org,{no}\nblank@example.org,\n"
    with pytest.raises(UnreadableListError, match=heading):
        load(text, confirmed)
    assert states() == {}
    load(text, choices={heading.upper(): "agreed"})
    assert [states()[f"{name}@example.org"] for name in ("a0", "no", "blank")] == ["active", "unsubscribed", "pending"]


def test_each_person_who_is_stopped_is_named_with_the_cell(load):
    load("here@example.org")
    plan = load("email,Newsletter,notes\nnew@example.org,no\nhere@example.org,No\nc@example.org,yes,opted out in May")
    assert plan.stopped == [
        "line 3: here@example.org is unsubscribed, because “Newsletter” says “No”; "
        "they are on this site, and their mail stops",
        "line 2: new@example.org is unsubscribed, because “Newsletter” says “no”",
    ]
    assert plan.hints == ["line 4: c@example.org gets mail, although “notes” says “opted out in May”"]


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("Would you like to get the digest?", "Yes I would", "No I would not"),
        ("consent", "I do", "I do not"),
        ("Unsubscribe", "Keep me on", "Take me off"),
        ("Email", "Gerne", "Lieber nicht"),
        ("", "+", "-"),
    ],
)
def test_the_operator_says_which_answers_get_mail(load, heading, yes, no):
    text = f"To,{heading},Name\na@example.org,{yes}\nb@example.org,{no}\nc@example.org,{yes.upper()}\nd@example.org"
    assert [column.number for column in load(text, dry_run=True).unsettled] == [2]
    assert load(text, answers={"2": [yes]}).problems == []
    assert [state for _, state in sorted(states().items())] == ["active", "unsubscribed", "active", "pending"]


@given(st.lists(st.text("абв配信☑é", min_size=1, max_size=9), min_size=2, max_size=4, unique=True), st.integers(1, 999))
def test_a_choice_is_noticed_in_any_words(answers, count):
    assert may_be_consent("Рассылка", Counter(dict.fromkeys(answers, count)) + Counter(answers[:1]))


@pytest.mark.parametrize(
    ("heading", "cells", "is_asked"),
    [
        ("Rundbrief", ["☑", "", "☑"], True),
        ("Q7", ["1", "2", "1"], True),
        ("Abgemeldet am", ["", "14.03.2026"], True),
        ("May we write to you?", ["Sure", "Rather not", "Of course", "Please don't", "Why not"], True),
        ("May we send you a link", ["yes", "no"], True),
        ("Send link?", ["Yes", "No"], True),
        ("Mail plan", ["Weekly", "No mail"], True),
        ("Zusendung gewünscht", ["klar doch", "bitte nicht", "gerne", "kein Bedarf", "ok"], True),
        ("是否愿意接收", ["愿意", "不愿意", "好的", "可以"], True),
        ("Rundbrief", ["lieber nicht"] * 4, True),
        ("Abgemeldet am", ["", "12. März 2025"], True),
        ("OK to contact", ["2026-01-02", "refused", "2026-01-05", "2026-01-07"], True),
        ("Q7", ["4", "5", "4"], True),
        ("Campaign", ["spring", "autumn", "spring"], False),
        ("Remarks", ["checked", "checked"], False),
        ("Department", ["Physics", "Biology", "Physics"], False),
        ("Your role", ["PhD", "Postdoc", "PhD", ""], False),
        ("Timestamp", ["3/14/2026 10:02:11", "15 Mar 2026", "March 16, 2026"], False),
        ("Tel.", ["+44 113 496 0000", ""], False),
        ("Thesis", ["Knots", "Ropes", "Braids", "Links", "Loops"], False),
        ("Country", ["NO", "NO"], False),
    ],
)
def test_only_a_column_that_could_be_an_answer_is_asked_about(heading, cells, is_asked):
    assert may_be_consent(heading, Counter(cells)) == is_asked


def test_an_export_with_tiers_asks_nothing(load):
    plan = load(
        "subscriber_id,email,status,tier,premium?,channel,device_type,total_clicked,Free Tier,Friends of the Lab Tier\n"
        "s1,a@example.org,active,free,No,website,mobile,0,Yes,No\n"
        "s2,b@example.org,inactive,premium,Yes,import,,1,No,Yes\n"
    )
    assert (plan.problems, states()) == ([], {"a@example.org": "active", "b@example.org": "unsubscribed"})


def test_a_few_ordinary_headings_do_not_make_a_list_an_export(load):
    text = "ID,Last Name,Type,Comments,Email,Send link?\n11,Roe,,,a@example.org,Yes\n12,Doe,,,b@example.org,No"
    assert [column.heading for column in load(text, dry_run=True).unsettled] == ["Send link?"]


def test_staff_can_undo_a_forgotten_tick_but_not_a_lists_own_word(load):
    load("email\nold@example.org\nleft@example.org")
    rows = "old@example.org,Gladly,", "new@example.org,Gladly,", "left@example.org,Gladly,yes", "ok@example.org,Sure,"
    load("\n".join(["email,Mail?,Unsubscribed", *rows]), answers={"2": ["Sure"]})
    assert Counter(states().values()) == {"unsubscribed": 3, "active": 1}
    restore_all(removed_among(Subscriber.objects.all()))
    assert [state for _, state in sorted(states().items())] == ["unsubscribed", "pending", "active", "active"]


@pytest.mark.parametrize("caption", ["Unsubscribed - do not mail,", "Name,Opted-out email"])
def test_people_below_a_caption_of_leavers_are_not_subscribed(load, caption):
    with pytest.raises(UnreadableListError, match="Line 4 says"):
        load(f"Name,Email\nAda,a@example.org\n\n{caption}\nBo,b@example.org")
    assert states() == {}


def test_a_refusal_outside_a_column_of_consent_is_pointed_out(load):
    rows = (
        "a@example.org (unsubscribed),Yes,",
        "b@example.org,Yes,bitte keine Mails",
        'c@example.org,"Yes, but not by mail",',
    )
    plan = load("\n".join(["email,Newsletter,Comments", *rows]))
    assert [line.partition(":")[0] for line in plan.hints + plan.problems] == ["line 2", "line 3", "line 4"]
    assert load("email,Interest\nd@example.org,Yes\ne@example.org,No", dry_run=True).unsettled


def test_the_command_offers_the_answers_and_refuses_one_that_nobody_gave(db, tmp_path):
    (path := tmp_path / "list.csv").write_text("email,Digest?\na@example.org,Yes I would\nb@example.org,No I would not")
    with pytest.raises(CommandError, match="--mail-if 2 'Yes I would'"):
        call_command("import_subscribers", path, "--confirmed", "--use", "2=agreed")
    with pytest.raises(CommandError, match="Nobody answered “Yes”"):
        call_command("import_subscribers", path, "--confirmed", "--mail-if", "2", "Yes")
    call_command("import_subscribers", path, "--confirmed", "--mail-if", "Digest?", "Yes I would")
    assert states() == {"a@example.org": "active", "b@example.org": "unsubscribed"}


def test_an_import_undoes_a_deletion_by_staff_but_no_readers_own_wish(load):
    text = "\n".join(f"{name}@example.org" for name in ("active", "bounced", "removed", "left", "erased"))
    load(text)
    person = {reader.email.partition("@")[0]: reader for reader in Subscriber.objects.all()}
    mark_bounced(person["bounced"].pk, "bounced@example.org")
    unsubscribe_all(Subscriber.objects.filter(pk=person["removed"].pk))
    unsubscribe(person["left"].pk)
    erase(person["erased"])
    delete_all(Subscriber.objects.all())
    assert load(text).stopped == [
        "left@example.org is not added, since they had unsubscribed before staff deleted them",
        "erased@example.org is not added, since they deleted their own account",
    ]
    assert sorted(states()) == ["active@example.org", "bounced@example.org", "removed@example.org"]
