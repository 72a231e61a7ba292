import csv
import io
import tempfile
from datetime import UTC, datetime, time
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from accounts.csv_table import UnreadableListError, read_rows
from accounts.models import Subscriber, Topic
from digest.outbox.models import Delivery
from tests.support import NOW
from tests.support.readers import states
from tests.support.workbooks import workbook

CLEAN = (
    "email,name,interests,frequency,weekday,hour,timezone\n"
    "ada@example.org,Zoë Example,dark matter|Robotics,weekly,friday,17,Europe/Berlin\n"
)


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
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("email", "Adresse électronique"),
        "Our list, March\n" + CLEAN.replace("email,name,interests", "メール,Your name,Research interests"),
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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,town\nAda,Leeds\n", "No column named"),
        ("", "No column named"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "neither an .xlsx workbook nor text"),
        (b"PK\3\4 and no more", "not an .xlsx workbook"),
        ("email" + ",x" * 450, "more than 450 columns"),
        ('email,name\na@example.org,"Ada\nb@example.org,Bea\n', "Line 2.*quotation mark"),
        ('email,name\na@example.org,"Ada\nb@example.org,Bea"\n', "Line 2.*quotation mark"),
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


@pytest.mark.parametrize("day", ["2026-03-14", "2026/03/14 00:00", "14.03.2026", "3/14/26", "14 Mar 2026"])
def test_a_date_reads_the_same_however_it_is_spelled(load, day):
    load(f"email,confirmed_at\na@example.org,{day}\n")
    assert Subscriber.objects.get().confirmed_at.isoformat() == "2026-03-14T00:00:00+00:00"


@pytest.mark.parametrize(("day", "cause"), [("01/02/2026", "two ways"), ("7", "not a date"), ("46095", "not a date")])
def test_a_date_that_is_not_plain_is_named(load, day, cause):
    assert cause in load(f"email,confirmed_at\na@example.org,{day}\n").problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Roe,zoe@example.org\nBo Doe,bo@example.org\n",
        "The group\n\nzoe@example.org;Zoë Roe;7\nbo@example.org;Bo Doe;9\n",
        "Zoë Roe <zoe@example.org>; Bo Doe <bo@example.org>;",
        "To: Roe, Zoë <zoe@example.org>\nCc: 'Bo Doe' <bo@example.org>",
        '"Roe, Zoë" <zoe@example.org>, Bo Doe <bo@example.org>',
        "Courriel,Prénom,Nom de famille\nzoe@example.org,Zoë,Roe\nbo@example.org,Bo,Doe",
        "First Name,Last Name,E-mail 1 - Label,E-mail 1 - Value\nZoë,Roe,Work,zoe@example.org\nBo,Doe,,bo@example.org",
        'email,name,notes\nzoe@example.org,Zoë Roe,"Met in May, 2025\nwas: z@old.example.org"\nbo@example.org,Bo Doe,',
        "email,name,Supervisor\nzoe@example.org,Zoë Roe,s@example.org\nbo@example.org,Bo Doe,s@example.org",
    ],
)
def test_people_are_found_without_the_usual_header(load, text):
    assert load(text).problems == []
    assert dict(Subscriber.objects.values_list("email", "name")) == {
        "zoe@example.org": "Zoë Roe",
        "bo@example.org": "Bo Doe",
    }


@pytest.mark.parametrize(
    "text",
    [
        "a@example.org, b@example.org, c@example.org",
        "a@example.org; b@example.org\nc@example.org",
        "'a@example.org' <a@example.org>; b@example.org; C <c@example.org>",
    ],
)
def test_addresses_on_one_line_are_all_read(load, text):
    assert load(text).problems == []
    assert sorted(states()) == ["a@example.org", "b@example.org", "c@example.org"]


@pytest.mark.parametrize("header", ["", "Work,Home\n", "Email,E-mail\n"])
def test_two_columns_of_addresses_are_asked_about(load, header):
    text = f"{header}a@example.org,b@example.org\nc@example.org,d@example.org\n"
    with pytest.raises(UnreadableListError, match="which column has the addresses"):
        load(text)
    load(text, choices={"2": "email"})
    assert sorted(states()) == ["b@example.org", "d@example.org"]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"town": "name"}, "no column “town”"),
        ({"name": "nickname"}, "not a use"),
        ({"1": "name", "2": "name"}, "Only one column"),
        ({"email": "ignored"}, "No column is used for the address"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_named(load, choices, cause):
    with pytest.raises(UnreadableListError, match=cause):
        load(CLEAN, choices=choices)


def test_the_command_lists_the_columns_and_takes_choices(db, tmp_path, capsys):
    (path := tmp_path / "list.csv").write_text("email,Town,Write to me\na@example.org,Leeds,no\nb@example.org,,yes")
    with pytest.raises(CommandError, match="--use 'Write to me=agreed'"):
        call_command("import_subscribers", path, "--confirmed")
    call_command("import_subscribers", path, "--confirmed", "--use", "Write to me=agreed")
    assert states() == {"a@example.org": "unsubscribed", "b@example.org": "active"}
    assert "Column 2 “Town”: ignored\nColumn 3 “Write to me”: agreed\nline 2: a@example.org" in capsys.readouterr().err


def test_a_workbook_is_read_from_the_sheet_with_addresses(load):
    rows = [("Email", "Name", "Hour", "Subscribed", "Confirmed at"), ()]
    rows += [("a@example.org", "Roe, Zoë", time(17), True, datetime(2026, 3, 4, tzinfo=UTC).replace(tzinfo=None))]
    assert load(workbook(About=[("Our list",)], People=[*rows, ("b@example.org", None, 8, False)])).problems == []
    reader = Subscriber.objects.get(state="active")
    assert (reader.name, reader.hour, reader.confirmed_at.date().isoformat()) == ("Roe, Zoë", 17, "2026-03-04")
    with pytest.raises(UnreadableListError, match="“People”, “Left”"):
        load(workbook(People=rows, Left=rows))


def test_a_cell_that_is_too_long_costs_its_row_alone_and_hides_no_leaver(load):
    long = "but " * 6_000
    plan = load(f"email,interests,status\na@example.org,{long},\nb@example.org,{long},left\nc@example.org,knots,\n")
    assert plan.problems == ["line 2: The cell for “interests” may have 20,040 characters at most."]
    assert states() == {"b@example.org": "unsubscribed", "c@example.org": "active"}


@pytest.mark.parametrize(
    ("header", "bad"),
    [
        ("First Name,Label,E-mail 1 - Value\n", "none"),
        ("Our list\nPrénom,Label,Courriel\n", "aucun"),
        ("Prénom,,Courriel\n", "fay.example.org"),
        ("", "fay@"),
    ],
)
def test_a_bad_first_row_is_left_out_and_is_not_the_header(load, header, bad):
    [problem] = load(f"{header}Fay Koe,email,{bad}\nGus Hoe,email,gus@example.org\n").problems
    assert problem.startswith(f"line {header.count(chr(10)) + 1}: “{bad}”")
    assert list(states()) == ["gus@example.org"]


def test_of_several_addresses_in_a_cell_the_first_is_used_and_the_rest_named(load):
    plan = load("Name,E-mail 1 - Value\nSean,sean.o'brien@example.org ::: sean@example.net")
    assert (list(states()), "not sean@example.net" in plan.hints[0]) == (["sean.o'brien@example.org"], True)


def test_topics_are_parted_by_commas_too(load):
    for name in ("Knots", "Ropes, nets and cords"):
        Topic.objects.create(name=name)
    load('email,Topics\na@example.org,"Robotics, ropes, nets and cords; Knots, sailing"')
    reader = Subscriber.objects.get()
    assert [topic.name for topic in reader.topics.all()] == ["Robotics", "Knots", "Ropes, nets and cords"]
    assert reader.interests == ["sailing"]


@pytest.mark.parametrize(
    ("confirmed", "state", "words"),
    [(True, "paused", "is paused until they or staff end the pause"), (False, "pending", "is invited like the others")],
)
def test_what_becomes_of_a_pause_with_no_date_is_said(load, confirmed, state, words):
    assert words in load("email,status\na@example.org,paused", confirmed).stopped[0]
    assert states() == {"a@example.org": state}
