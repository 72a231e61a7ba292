"""Jobs as workers run them: none waits for another's service, and what fails or sticks is shown."""

import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import Subscriber
from benchmarks.servers import eventually
from digest.editions.composing import compose_all
from digest.errors import OperatorError, ServiceError
from digest.jobs import heartbeats
from digest.jobs.monitoring.status import collect_status
from digest.jobs.schedule import JOBS
from digest.jobs.workers import Runner, Worker
from digest.papers.fetching import FETCHING, fetch_due
from digest.papers.models import JournalFeed, Paper, SourceState
from digest.plumbing import setbacks
from digest.plumbing.jobs import Job, JobByRow, Queue
from digest.plumbing.models import Setback
from digest.plumbing.setbacks import BackOff
from tests.support.factories import make_reader
from tests.support.web_server import Reply, feed_item, feed_reply, oai_record, oai_reply

MINUTE = timedelta(minutes=1)


def problems():
    return " ".join(collect_status()["problems"])


def join_threads(worker):
    for runner in worker.runners:
        for thread in runner.threads:
            thread.join()


def raising(error):
    def run(_):
        raise error

    return run


@given(st.integers(1, 10**6), st.floats(0, 1e18))
def test_a_wait_is_never_shorter_than_asked_nor_longer_than_a_day_and_does_not_shrink(failures, asked):
    back_off = BackOff(MINUTE, 30 * MINUTE)
    wait = back_off.wait(failures, asked)
    assert timedelta(seconds=min(asked, 86_400)) <= wait <= timedelta(days=1)
    assert timedelta(0) < wait <= back_off.wait(failures + 1, asked)


def test_the_wait_doubles_and_a_short_one_that_is_asked_for_is_believed_once():
    back_off = BackOff(MINUTE, 5 * MINUTE)
    assert [back_off.wait(failures) / MINUTE for failures in range(1, 6)] == [1, 2, 4, 5, 5]
    assert [back_off.wait(failures, 1).total_seconds() for failures in (1, 2)] == [1, 120]


def test_jobs_have_names_of_their_own_that_fit_their_rows():
    names = [job.name for job in JOBS]
    assert (len(set(names)), max(map(len, names)) <= Setback._meta.get_field("work").max_length) == (len(names), True)
    assert all(job.threads for job in JOBS if job.queue == Queue.FETCH)


def test_a_job_gets_a_turn_only_when_those_before_it_have_nothing_to_do(db):
    left = {"first": 2, "second": 1}
    turns = []

    def job(name):
        def run(_):
            turns.append(name)
            left[name] -= 1
            return True

        return Job(name=name, queue=Queue.RANK, due=lambda: left[name], run=run)

    worker = Worker(Queue.RANK, [job("first"), job("second")])
    assert ([worker.wake() for _ in range(4)], turns) == ([True, True, True, False], ["first", "first", "second"])


def test_a_job_that_fails_backs_off_in_its_own_process_alone(db, clock):
    job = Job(name="brewing", queue=Queue.RANK, run=raising(ValueError("No beans")))
    broken = Runner(job)
    for _ in range(16):
        broken.run()
        clock.shift(MINUTE)
    assert Setback.objects.get().failures == 5
    assert Runner(replace(job, run=lambda _: True)).run()
    broken.job = replace(job, run=lambda _: True)
    assert not broken.run()
    setbacks.retry_now()
    assert broken.run()


def test_a_fault_of_the_set_up_puts_nothing_off(db):
    make_reader()
    job = JobByRow(name="brewing", queue=Queue.RANK, due=Subscriber.objects.all, run=raising(OperatorError("No model")))
    assert (Runner(job).run(), Setback.objects.exists()) == (False, False)


def test_a_row_that_fails_waits_as_long_as_its_service_asks_and_the_next_goes_on(db, clock):
    first, second = make_reader("a@example.org"), make_reader("b@example.org")
    is_busy = True

    def run(reader):
        if reader == first and is_busy:
            raise ServiceError("HTTP 429", retry_after=7_200)
        Subscriber.objects.filter(pk=reader.pk).update(name="done")

    job = JobByRow(name="brewing", queue=Queue.FETCH, due=lambda: Subscriber.objects.filter(name=""), run=run)
    assert ([job.take_turn() for _ in range(3)], list(job.due())) == ([True, True, False], [first])
    assert Subscriber.objects.get(name="done") == second
    is_busy = False
    clock.shift(119 * MINUTE)
    assert not job.is_due()
    clock.shift(MINUTE)
    assert (job.take_turn(), job.due().exists(), Setback.objects.exists()) == (True, False, False)


def test_a_source_that_fails_is_tried_less_often_until_it_answers(db, clock, source_server):
    JournalFeed.objects.create(name="Examples", url=source_server.url)
    source_server.script(Reply("Gone", 404))
    minutes = []
    for minute in range(0, 70, 5):
        minutes += [minute] * len([report for report in fetch_due() if report.label == "Examples"])
        clock.shift(5 * MINUTE)
    assert minutes == [0, 5, 15, 35, 65]
    assert f"It is tried again at {timezone.now() + 25 * MINUTE:%H:%M} UTC" in problems()


@pytest.fixture(autouse=True)
def no_other_sources(settings):
    settings.DIGEST_SOURCES = []


def test_a_silent_server_holds_up_no_other_source_and_its_job_is_shown_as_stuck(
    transactional_db, clock, settings, source_server, client
):
    settings.DIGEST_SOURCES = ["hf", "arxiv"]
    settings.HF_PAPERS_URL, settings.ARXIV_OAI_URL = f"{source_server.url}/silent", f"{source_server.url}/oai"
    for path in ("silent", "feed"):
        JournalFeed.objects.create(name=path, url=f"{source_server.url}/{path}")
    may_answer = threading.Event()

    def answer(request):
        if request.path.startswith("/silent"):
            may_answer.wait(60)
            return Reply("Gone", 404)
        return oai_reply(oai_record("2603.00001")) if request.path == "/oai" else feed_reply(feed_item())

    source_server.answer = answer
    worker = Worker(Queue.FETCH, [replace(FETCHING[0], longest_turn=timedelta(0)), *FETCHING[1:]])
    try:
        eventually(lambda: not worker.wake() and Paper.objects.count() == 2 and heartbeats.stuck_jobs().exists())
        heartbeats._noted_at.clear()
        heartbeats.note(*heartbeats.WORKERS)
        assert "The job of fetching from Hugging Face is stuck" in problems()
        assert client.get("/healthz").status_code == 503
    finally:
        may_answer.set()
        join_threads(worker)
    assert "stuck" not in problems()


def test_a_fetch_holds_up_no_welcome_and_other_digests_only_while_it_moves(sample_papers, clock, settings):
    settings.DIGEST_SOURCES = ["arxiv"]
    SourceState.objects.create(name="arxiv", succeeded_at=timezone.now(), fetching_since=timezone.now())
    old, new = make_reader("old@example.org"), make_reader("new@example.org", welcome_due_at=timezone.now())
    Subscriber.objects.filter(pk=old.pk).update(next_due_at=timezone.now())
    assert compose_all().waiting_because == "papers are being fetched"
    assert (old.editions.count(), new.editions.count()) == (0, 1)
    clock.shift(2 * MINUTE)
    assert compose_all().queued == 1
