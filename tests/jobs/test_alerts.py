from datetime import timedelta

import pytest

from digest.jobs.monitoring.alerts import alert_operator
from digest.outbox import pausing
from digest.outbox.sender import drain
from tests.support.outbox import WRITERS, queue_for
from tests.support.smtp import body


@pytest.fixture
def minutes_pass(db, clock, settings):
    settings.OPERATOR_EMAIL = "operator@example.org"

    def minutes_pass(count):
        for _ in range(count // 10):
            alert_operator()
            clock.shift(timedelta(minutes=10))

    return minutes_pass


def test_a_problem_is_mailed_once_it_lasts_and_again_only_if_it_returns(minutes_pass, smtp):
    counts = []
    for minutes in (20, 300, 40):
        pausing.pause_until_resumed()
        minutes_pass(minutes)
        pausing.resume()
        minutes_pass(10)
        counts.append(len(smtp.raw))
    assert counts == [0, 1, 2]
    assert "inbox-papers sending resume" in body(smtp.messages[0])


def test_an_alert_that_the_server_refuses_is_tried_again(minutes_pass, smtp):
    queue_for("a")
    smtp.at_sender = "550 5.7.1 Not you"
    drain(WRITERS)
    minutes_pass(60)
    smtp.at_sender = None
    minutes_pass(60)
    assert [mail["To"] for mail in smtp.messages] == ["operator@example.org"]
