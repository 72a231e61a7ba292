from datetime import timedelta

import pytest

from digest.outbox import pausing
from digest.outbox.sender import drain
from tests.support.outbox import WRITERS, queue_for, states

SUBMITTING = "STOREDRV.Submission.Exception:"


@pytest.mark.parametrize(
    ("reply", "cause", "remedy"),
    [
        (f"554 5.2.0 {SUBMITTING}SubmissionQuotaExceededException; Failed", "quota for the day", "DAILY_CAP"),
        (f"554 5.2.2 mailbox full; {SUBMITTING}QuotaExceededException", "sending mailbox is full", "Sent Items"),
        (f"554 5.2.0 {SUBMITTING}SendAsDeniedException", "may not send as", "Send As permission"),
        (f"554 5.2.0 {SUBMITTING}OutboundSpamException", "blocked or throttled", "administrator"),
        ("550 5.2.251 Sender throttled", "sending mailbox is full", "Sent Items"),
        ("550 5.2.255 Sender throttled due to invalid recipients", "blocked or throttled", "administrator"),
        ("550 5.7.232 Your trial tenant has exceeded its daily limit", "quota for the day", "DAILY_CAP"),
        ("550 5.7.705 Access denied, tenant has exceeded threshold", "blocked or throttled", "administrator"),
        ("550 5.4.5 Daily user sending limit exceeded", "quota for the day", "DAILY_CAP"),
    ],
)
def test_a_limit_on_the_sender_pauses_at_once_and_loses_nothing(db, clock, smtp, reply, cause, remedy):
    queue_for("abcd")
    smtp.after_body = {f"{name}@example.org": reply for name in "bcd"}
    drain(WRITERS)
    assert states() == ["sent", "deferred", "queued", "queued"]
    for _ in range(4):
        clock.shift(timedelta(minutes=10))
        drain(WRITERS)
    told = pausing.describe(pausing.current())
    assert (cause in told, remedy in told, "EMAIL_URL" in told) == (True, True, False)
    smtp.after_body = {}
    clock.shift(timedelta(minutes=10))
    drain(WRITERS)
    assert (states(), len(smtp.raw), pausing.current()) == (["sent"] * 4, 4, None)


@pytest.mark.parametrize(
    "reply",
    [
        "552 5.2.2 Mailbox full",
        "554 5.2.2 mailbox full; STOREDRV.Deliver.Exception:QuotaExceededException",
        f"554 5.2.0 {SUBMITTING}InvalidRecipientsException",
    ],
)
def test_what_is_wrong_with_one_recipient_pauses_nothing(db, clock, smtp, reply):
    queue_for("abc")
    smtp.after_body = {"b@example.org": reply}
    drain(WRITERS)
    assert (states(), pausing.current()) == (["sent", "failed", "sent"], None)
