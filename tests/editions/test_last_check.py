"""What a mail may hold is decided when it is made, retries included."""

import pytest

from accounts.models import Subscriber
from digest.editions.composing import compose_all
from digest.editions.pins_and_notes import add_note, hide, pin, withdraw_note
from digest.jobs.mailing import WRITERS
from digest.outbox import ledger
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import unmark
from tests.support.factories import latest_picks, make_paper, make_reader
from tests.support.smtp import body


@pytest.fixture
def failed(sample_papers, smtp):
    reader = make_reader()
    pin(make_paper("pinned", "Pinned Knots"))
    add_note("Seminar at noon")
    compose_all(everyone=True)
    Delivery.objects.update(state="failed")
    return reader


def retried(smtp):
    ledger.resend(Delivery.objects.all())
    drain(WRITERS)
    return " ".join(f"{mail['Subject']} {body(mail, 'html')}" for mail in smtp.messages)


@pytest.mark.parametrize(
    "bar",
    [
        hide,
        lambda paper: Paper.objects.filter(pk=paper.pk).update(is_withdrawn=True),
        lambda paper: Subscriber.objects.update(mutes=[paper.title]),
    ],
)
def test_a_paper_that_was_barred_meanwhile_is_left_out(failed, smtp, bar):
    top, second, *_ = (pick.paper for pick in latest_picks(failed))
    bar(top)
    mail = retried(smtp)
    assert [words in mail for words in (top.title, second.title, "Pinned Knots", "Seminar")] == [
        False,
        True,
        True,
        True,
    ]
    assert top not in [pick.paper for pick in latest_picks(failed)]


def test_a_withdrawn_note_and_an_unpinned_paper_are_left_out(failed, smtp):
    withdraw_note()
    unmark(Paper.objects.get(key="pinned"))
    mail = retried(smtp)
    assert [words in mail for words in ("Galax", "Pinned Knots", "Seminar")] == [True, False, False]


def test_a_digest_with_nothing_left_is_cancelled(failed, smtp):
    Paper.objects.update(is_withdrawn=True)
    assert (retried(smtp), Delivery.objects.get().state) == ("", "cancelled")
