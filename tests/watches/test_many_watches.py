"""Watches are checked in batches, and go after digests and welcomes."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.composing import compose_next
from digest.feedback.interest_vectors import forget_unused_phrases
from digest.feedback.models import Phrase
from digest.following.editing import add_row, remove_stored_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs.workers import Worker
from digest.papers.embedding import embed_all_papers
from digest.plumbing.jobs import Queue
from digest.ranking.encoder import Encoder
from digest.told.models import Edition
from digest.watches import catching
from digest.watches.models import Watch
from tests.support.factories import latest_picks, make_paper, make_reader

WALRUS = (
    "We measure how walrus tusks grow under Arctic sea ice. Growth rings in the tusks of forty walruses record the "
    "diet of each animal, and show that tusk growth slows in years with little sea ice."
)
BREAD = (
    "We follow the yeasts of sourdough starters through a year of baking. Rye flour keeps more strains of yeast alive "
    "than wheat flour does, and cold fermentation makes the sourdough bread more acid."
)


def watcher(name, kind="draft", text=WALRUS):
    reader = make_reader(f"{name}@example.org")
    add_row(unsaved_watch(reader, kind, text))
    return reader


def tusks(number=0):
    abstract = "Ivory has long been traded. Growth rings in walrus tusks record diet, and slow as sea ice shrinks."
    return make_paper(f"2603.9000{number}", f"Walrus tusks, part {'abc'[number]}", abstract)


def check_all():
    while catching.check_next_watches():
        continue


def test_a_draft_is_embedded_once_for_each_model(with_model, sample_papers, settings, monkeypatch):
    texts = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, some, **more: texts.extend(some) or encode(self, some, **more))
    watcher("a")
    check_all()
    assert texts.count(WALRUS) == 1
    papers = [tusks(number) for number in range(2) if not check_all()]
    check_all()
    catches = list(Watch.objects.get().catches.order_by("pk"))
    assert ([catch.paper for catch in catches], texts.count(WALRUS)) == (papers, 1)
    assert catches[0].sentence.startswith("Growth rings")

    settings.DIGEST_MODEL = "none"
    embed_all_papers()
    last = tusks(2)
    check_all()
    assert (Watch.objects.get().catches.latest("pk").paper, texts.count(WALRUS)) == (last, 2)


@pytest.mark.parametrize(
    ("kind", "texts"), [("draft", (WALRUS, BREAD)), ("interest", ("walrus tusks", "sourdough bread"))]
)
def test_each_watch_of_a_batch_gets_its_own_papers_at_no_more_queries(sample_papers, kind, texts):
    def queries_to_check():
        with CaptureQueriesContext(connection) as queries:
            catching.check_next_watches()
        return len(queries)

    readers = [watcher(f"r{number}", kind, texts[number % 2]) for number in range(12)]
    papers = [tusks(), make_paper("2603.90005", "The yeasts of sourdough bread", BREAD)]
    check_all()
    assert [[catch.paper for catch in reader.watches.get().catches.all()] for reader in readers] == [
        [paper] for paper in papers
    ] * 6
    counts = []
    for some in (readers[:2], readers):
        Watch.objects.filter(subscriber__in=some).update(checked_to=papers[0].pk - 1)
        counts.append(queries_to_check())
    assert counts[0] == counts[1]


def test_a_subjects_vector_is_kept_for_as_long_as_its_watch(sample_papers):
    reader = watcher("a", "interest", "walrus tusks")
    check_all()
    forget_unused_phrases()
    assert Phrase.objects.get(title="walrus tusks").vector_model == "none"
    remove_stored_row(reader.watches.get())
    assert not Phrase.objects.filter(title="walrus tusks").exists()


def test_a_welcome_goes_first_and_a_digest_waits_only_for_its_own_watches(sample_papers, monkeypatch):
    monkeypatch.setattr(catching, "BATCH", 1)
    monkeypatch.setattr(catching, "SECONDS_BEFORE_COMPOSING", -1)
    not_due, first, second = (watcher(name, "search", "walrus") for name in "abc")
    paper = tusks()
    Subscriber.objects.exclude(pk=not_due.pk).update(next_due_at=timezone.now())
    newcomer = make_reader("new@example.org", welcome_due_at=timezone.now())
    worker = Worker(Queue.RANK)
    for expected in (newcomer, first, second):
        before = Edition.objects.count()
        worker.wake()
        assert [edition.subscriber for edition in Edition.objects.order_by("pk")[before:]] == [expected]
    assert all(paper in [pick.paper for pick in latest_picks(reader)] for reader in (first, second))
    assert (compose_next().total, not_due.watches.get().catches.count()) == (0, 0)
    while worker.wake():
        continue
    assert not_due.watches.get().catches.count() == 1
