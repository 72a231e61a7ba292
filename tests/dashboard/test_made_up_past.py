"""The benchmarks write their history straight into the tables, so a new column can break them."""

from benchmarks.past import PICKS, add_weeks
from tests.support.factories import make_reader


def test_the_benchmarks_past_fits_todays_tables(sample_papers):
    reader = make_reader()
    add_weeks(3, votes=5, with_picks=True)
    editions = reader.editions.order_by("created_at")
    assert [(one.sequence, one.picks.count()) for one in editions] == [(1, PICKS), (2, PICKS), (3, PICKS)]
    assert all(one.created_at == one.delivery.created_at for one in editions)
