import csv
import io
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts import states
from accounts.csv_cells import disarm, join_phrases, split_phrases, undo_disarming
from accounts.csv_export import export_list
from accounts.models import Subscriber, Topic
from digest.membership.list_import import import_list
from tests.support import NOW
from tests.support.factories import make_reader

AWKWARD = st.text("=+-@';\" |\\a＝", max_size=8)


def everyone():
    rows = Subscriber.objects.order_by("email")
    return [
        row | {"id": 0, "added_at": None, "invited_at": None, "topics": list(reader.topics.all())}
        for reader, row in zip(rows, rows.values(), strict=True)
    ]


@pytest.fixture
def exported(db, clock):
    odd = make_reader("=a+b@example.org", ["=1+1", "robotics", "p(a|b), \\alpha\\"], name="@Zoë;=cmd", mutes=["-x"])
    odd.topics.set(Topic.objects.all()[:25])
    make_reader("b@example.org", name="'t Hooft", frequency="daily", weekday=6, hour=0, timezone="Asia/Tokyo")
    make_reader("c@example.org", trending_dial=0, papers_per_digest=30, last_served_at=NOW - timedelta(hours=1))
    Subscriber.objects.filter(email="c@example.org").update(consent="mail", is_compact=True)
    states.pause(make_reader("paused@example.org"), (NOW + timedelta(days=30)).date())
    states.unsubscribe(make_reader("left@example.org").pk)
    states.mark_bounced(make_reader("gone@example.org").pk, "gone@example.org")
    Subscriber.objects.filter(state__in=states.LEFT).update(next_due_at=None)
    Subscriber.objects.create(email="pending@example.org")
    text = io.StringIO()
    assert export_list(text) == 7
    return text.getvalue()


def test_an_export_reads_back_without_loss(exported, tmp_path, clock):
    before = everyone()
    Subscriber.objects.all().delete()
    clock.shift(timedelta(minutes=1))
    (tmp_path / "list.csv").write_text(exported, newline="")
    assert import_list(tmp_path / "list.csv", confirmed=True).problems == []
    assert everyone() == before


def test_an_export_without_the_compact_column_gives_full_digests(exported, tmp_path):
    rows = list(csv.reader(io.StringIO(exported)))
    assert rows[0][-2:] == ["compact", "line_language"]
    Subscriber.objects.all().delete()
    with (tmp_path / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows(row[:-2] for row in rows)
    assert import_list(tmp_path / "list.csv", confirmed=True).problems == []
    assert list(Subscriber.objects.values_list("is_compact", flat=True)) == [False] * 7


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_runs_as_a_formula_whichever_separator_a_spreadsheet_assumes(exported, separator):
    cells = [cell for row in csv.reader(io.StringIO(exported), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))] == []


@given(AWKWARD)
def test_disarming_can_be_undone(cell):
    assert undo_disarming(disarm(cell)) == cell


@given(st.lists(AWKWARD.filter(bool)))
def test_phrases_come_back_as_they_went(phrases):
    assert split_phrases(join_phrases(phrases)) == phrases
