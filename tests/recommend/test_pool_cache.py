from datetime import timedelta

from django.utils import timezone

from digest.papers.models import Paper
from digest.recommend import pool_cache


def test_the_wide_pool_makes_room_only_when_the_usual_one_is_replaced(sample_papers):
    today = timezone.now().date()
    long_ago = today - timedelta(weeks=4)
    usual, wide = pool_cache.current_pool(today), pool_cache.current_pool(long_ago)
    assert (pool_cache.current_pool(today), pool_cache.current_pool(long_ago)) == (usual, wide)
    Paper.objects.update(revised_at=timezone.now() + timedelta(seconds=1))
    assert pool_cache.current_pool(long_ago) is not wide
    assert pool_cache.current_pool(today) is not usual
    assert pool_cache.wide is None
