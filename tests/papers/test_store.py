from datetime import date, timedelta
from itertools import permutations

import pytest

from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.sources.records import Attention, PaperRecord
from tests.support.factories import make_paper

MONDAY, TUESDAY = date(2026, 3, 23), date(2026, 3, 24)
FIRST = PaperRecord("2603.00001", "First", "Old.", ("A. One",), ("cs.CV",), MONDAY, MONDAY, version=1)
SECOND = PaperRecord("2603.00001", r"Second $\alpha$", "New.", ("A. One",), ("cs.CV",), MONDAY, MONDAY, version=2)


def featured(upvotes):
    return PaperRecord("2603.00001", "As featured", "Other.", listed_on=TUESDAY, attention=Attention(TUESDAY, upvotes))


pytestmark = pytest.mark.usefixtures("db", "clock")


@pytest.mark.parametrize("records", list(permutations([FIRST, SECOND, featured(9)])))
def test_sources_and_versions_merge_into_one_row_in_any_order(records):
    for record in records:
        store_records([record, record], Stored())
    paper = Paper.objects.get()
    assert (paper.title, paper.abstract, paper.categories) == ("Second α", "New.", ["cs.CV"])
    assert (paper.upvotes, paper.listed_on) == (9, TUESDAY)


def test_storing_again_changes_nothing():
    tally = Stored()
    for _ in range(2):
        store_records([FIRST, featured(9)], tally)
    assert tally == Stored(new=1, updated=0)


def test_votes_are_kept_by_day(clock):
    for upvotes, hours in ((1, 0), (2, 1), (30, 24)):
        clock.shift(timedelta(hours=hours))
        store_records([featured(upvotes)], Stored())
    assert list(Paper.objects.get().history.order_by("day").values_list("upvotes", flat=True)) == [2, 30]


def test_an_old_paper_is_updated_but_never_added():
    store_records([FIRST], Stored(), news_since=TUESDAY)
    assert not Paper.objects.exists()
    store_records([FIRST], Stored())
    store_records([SECOND], Stored(), news_since=TUESDAY)
    assert Paper.objects.values_list("version", "listed_on").get() == (2, MONDAY)


def test_punctuation_is_not_an_author(db):
    assert make_paper("2603.00001", "A paper", authors=("A Team", ":", "李", "-")).authors == ["A Team", "李"]
