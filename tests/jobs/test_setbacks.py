"""In every stage, one item that raises is put off and reported, and the rest go on."""

from datetime import timedelta

import pytest

from accounts.models import Subscriber
from digest.editions import mail
from digest.editions.composing import compose_all
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs import upkeep
from digest.jobs.mailing import WRITERS
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.workers import Runner
from digest.outbox.sender import drain
from digest.papers import store
from digest.papers.catalogue import why_not_ready
from digest.papers.embedding import embed_all_papers, process_encoder
from digest.papers.fetching import fetch_now
from digest.papers.models import FetchProblem, JournalFeed, Paper
from digest.papers.store import Stored, store_records
from digest.plumbing.setbacks import isolate_failures
from digest.sources.records import PaperRecord
from digest.watches import catching, matching
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.web_server import feed_item, feed_reply

NAMES = ("Odobenus", "Rosmarus")


def problems():
    return " ".join(problem.text for problem in current_problems())


def raising_for(function, is_bad):
    def guarded(*arguments):
        if is_bad(*arguments):
            raise ValueError("It cannot be done")
        return function(*arguments)

    return guarded


@pytest.mark.parametrize("bad", [set(), {0}, {3, 17, 40}, set(range(15))])
def test_every_good_item_is_done_once_and_every_bad_one_is_named(bad):
    done = []
    failures = isolate_failures(range(100), raising_for(done.extend, bad.intersection))
    assert (sorted(done), {item for item, _ in failures}) == (sorted(set(range(100)) - bad), bad)


def test_a_fault_that_every_item_meets_is_given_up_soon():
    calls = []
    with pytest.raises(ValueError, match="cannot be done"):
        isolate_failures(range(2_000), raising_for(None, lambda part: not calls.append(part)))
    assert len(calls) < 60


@pytest.mark.parametrize("zone", ["Mars/Olympus", "America", "../x"])
def test_a_reader_whose_digest_raises_is_put_off_and_served_once_repaired(sample_papers, smtp, clock, zone):
    _, broken, _ = (make_reader(f"{name}@example.org") for name in "abc")
    Subscriber.objects.filter(pk=broken.pk).update(timezone=zone)
    assert (send_digests().put_off, len(smtp.raw)) == (1, 2)
    assert f"Composing failed for 1 subscriber, and the rest went on. The first is subscriber {broken.pk}" in problems()
    Subscriber.objects.update(timezone="UTC")
    clock.shift(timedelta(minutes=30))
    send_digests(everyone=False)
    assert (len(smtp.to(broken.email)), "Composing" in problems()) == (1, False)


def test_a_paper_that_cannot_be_embedded_holds_up_no_digest(sample_papers, monkeypatch):
    encoder = type(process_encoder())
    monkeypatch.setattr(encoder, "encode", raising_for(encoder.encode, lambda _, texts: "Bad" in " ".join(texts)))
    store_records([PaperRecord("bad", "Bad"), PaperRecord("good", "Good")], Stored())
    embed_all_papers()
    assert (why_not_ready(), [paper.key for paper in Paper.objects.filter(vector_model="")]) == ("", ["bad"])
    assert "Embedding failed for 1 paper" in problems()


def test_a_watch_that_raises_is_put_off_and_misses_nothing(sample_papers, clock, monkeypatch, caplog):
    broken, sound = (add_row(unsaved_watch(make_reader(f"{name}@example.org"), "author", name)) for name in NAMES)
    paper = make_paper("2603.90001", "Walrus tusks", "They have rings.", authors=NAMES)
    with monkeypatch.context() as patch:
        is_bad = raising_for(lambda name: "", broken.text.__eq__)
        patch.setattr(matching, "name_by_initials", lambda name, *_: is_bad(name))
        assert [catching.check_next_watches(), catching.check_next_watches()] == [True, False]
    assert (broken.catches.count(), sound.catches.count()) == (0, 1)
    assert f"Checking failed for 1 watch, and the rest went on. The first is watch {broken.pk}" in problems()
    assert "It cannot be done" not in problems() + caplog.text
    clock.shift(timedelta(minutes=30))
    catching.check_next_watches()
    assert ([catch.paper for catch in broken.catches.all()], "Checking" in problems()) == ([paper], False)


def test_a_record_that_cannot_be_stored_costs_only_itself(db, clock, source_server, monkeypatch):
    JournalFeed.objects.create(name="Examples", url=source_server.url)
    source_server.script(feed_reply(feed_item("Bad knots"), feed_item("Good ropes", "https://example.org/2")))
    monkeypatch.setattr(store, "merge", raising_for(store.merge, lambda _, record, *rest: "Bad" in record.title))
    assert [str(report) for report in fetch_now("feeds", None)] == [
        "Examples: 1 new, 0 updated, 1 broken records left out"
    ]
    assert "It cannot be done" in FetchProblem.objects.get().message


def test_a_digest_that_spoils_its_batch_is_the_only_one_deferred(sample_papers, smtp, monkeypatch):
    broken, _ = make_reader("a@example.org"), make_reader("b@example.org")
    compose_all(everyone=True)
    is_bad = lambda batch, _: any(one.subscriber_id == broken.pk for one in batch)  # noqa: E731
    monkeypatch.setattr(mail, "picks_to_send", raising_for(mail.picks_to_send, is_bad))
    assert drain(WRITERS) == {"deferred": 1, "sent": 1}


def test_a_chore_that_raises_is_shown_and_the_others_are_done(db, clock, monkeypatch):
    done = []
    monkeypatch.setattr(upkeep, "purge_ended", raising_for(None, lambda: True))
    monkeypatch.setattr(upkeep, "count_what_is_due", lambda: done.append("count"))
    runner = Runner(upkeep.UPKEEP)
    runner.run()
    assert (done, "Upkeep stopped with an error" in problems()) == (["count"], True)
    monkeypatch.undo()
    clock.shift(timedelta(minutes=1))
    runner.run()
    assert "Upkeep" not in problems()
