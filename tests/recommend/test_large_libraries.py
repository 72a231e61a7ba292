import random
from datetime import timedelta

from django.utils import timezone

from digest.feedback.models import Vote
from digest.feedback.votes import record_vote, take_back
from digest.recommend import large_libraries
from digest.recommend.profiles import reader_profiles
from digest.recommend.tastes import tastes_of
from tests.support.factories import make_paper, make_reader


def test_a_library_that_is_kept_gives_the_taste_that_reading_it_gives(db, clock, monkeypatch):
    reader, paper, chance = make_reader(), make_paper("2603.00001", "Knots"), random.Random(0)

    def add(count):
        titles = ("".join(chance.choices("abcdefgh", k=12)) for _ in range(count))
        times = (timezone.now() - timedelta(days=chance.choice([0, 1, 30, 400])) for _ in range(count))
        Vote.objects.bulk_create(
            Vote(subscriber=reader, title=title, liked=True, is_imported=True, created_at=time)
            for title, time in zip(titles, times, strict=True)
        )

    def taste(large):
        monkeypatch.setattr(large_libraries, "LARGE_LIBRARY", large)
        batch = tastes_of(reader_profiles([reader], [timezone.now().date()]))
        [own] = batch.tastes
        votes = [(batch.voted[row].title, round(weight, 9)) for row, weight in own.votes]
        return votes, own.known_papers, own.known_titles

    changes = (
        lambda: add(400),
        lambda: clock.shift(timedelta(days=20)),
        lambda: Vote.objects.filter(pk=Vote.objects.first().pk).update(paper=paper),
        lambda: record_vote(reader.pk, paper, liked=False),
        lambda: take_back(Vote.objects.all()),
        lambda: (Vote.objects.last().delete(), add(1)),
    )
    for change in changes:
        change()
        assert taste(large=300) == taste(large=10_000)
    assert large_libraries._library.cache_info().hits == 2
