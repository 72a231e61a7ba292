from datetime import timedelta

import pytest

from accounts.models import Subscriber, Topic
from digest.dashboard.charts import Charts, top_papers, top_topics
from digest.feedback.votes import record_vote
from digest.jobs.daily_figures import count_what_is_due
from digest.jobs.monitoring.bounce_rates import rates_over_their_limits
from digest.outbox.bounces.reports import record
from digest.outbox.models import Delivery, Report
from digest.outbox.sender import drain
from digest.papers.models import Paper
from tests.support.outbox import WRITERS, queue_for


@pytest.fixture
def two_days(sample_papers, smtp, clock):
    """Yesterday five were mailed, and one was refused. Today one complains, and four vote."""
    deliveries = queue_for("abcde")
    Subscriber.objects.filter(email__lt="c").update(consent="mail")
    smtp.at_recipient["e@example.org"] = "550 5.1.1 No such user"
    drain(WRITERS)
    count_what_is_due()
    clock.shift(timedelta(days=1))
    record(deliveries[0], Report.Kind.COMPLAINT, "")
    for delivery in deliveries[1:]:
        record_vote(delivery.subscriber_id, Paper.objects.first(), liked=delivery != deliveries[1])
    count_what_is_due()


@pytest.mark.parametrize("span", ["month", "quarter", "year"])
def test_the_charts_add_up(two_days, span):
    assert [plot.headline for plot in Charts(span).plots()] == ["3", "2", "1", "5", "20.00%", "20.00%", "80", "75%"]


def test_each_figure_stands_on_its_own_day_and_outlasts_its_rows(two_days, clock, admin_client):
    clock.shift(timedelta(days=10))
    count_what_is_due()
    Subscriber.objects.all().delete()
    clock.shift(timedelta(hours=1))
    count_what_is_due()
    page = admin_client.get("/admin/").text
    for caption in ("25 Mar: 4 subscribers", "26 Mar: 3 subscribers", "25 Mar: 4 sent, 1 failed", "26 Mar: 1 left"):
        assert f"<title>{caption}</title>" in page


def test_top_topics_count_active_readers_and_top_papers_count_likes(two_days):
    topic = Topic.objects.get(name="Robotics")
    topic.subscriber_set.set(Subscriber.objects.all())
    assert (top_topics(), top_papers()) == ([(topic, 3)], [(Paper.objects.first(), 3)])


@pytest.mark.parametrize(("bad", "problems"), [(4, 0), (5, 1)])
def test_a_rate_at_the_providers_limit_is_a_problem(db, clock, bad, problems):
    deliveries = queue_for(map(str, range(100)))
    Delivery.objects.update(state="sent")
    for delivery in deliveries[:bad]:
        record(delivery, Report.Kind.BAD_ADDRESS, "550 5.1.1 No such user")
    assert len(list(rates_over_their_limits())) == problems
