"""Store the words that a long list is searched by, and keep them in step with its papers."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, F

from digest.feedback.models import Vote
from digest.reading_list.entries import Row
from digest.reading_list.models import Saved, SavedWords, VoteWords
from digest.reading_list.searching import cut_words

# A list of up to so many is cut at each search, in a few hundredths of a second.
SHORT_LIST = 100
A_TURN = 2_000


def store_words(rows: Sequence[Row]) -> None:
    cut = cut_words(rows)
    with transaction.atomic():
        for model, owner in ((VoteWords, Vote), (SavedWords, Saved)):
            own = {words.pk: words for words in cut if isinstance(words, model)}
            # The reader may have removed some meanwhile.
            still_there = owner.objects.filter(pk__in=own).select_for_update().values_list("pk", flat=True)
            model.objects.bulk_create([own[pk] for pk in still_there], ignore_conflicts=True)  # type: ignore[misc]


def store_next_words() -> bool:
    """Store the words of some entries that lack them, and return whether more may wait."""
    VoteWords.objects.filter(vote__paper__revised_at__gt=F("cut_at")).delete()
    SavedWords.objects.filter(saved__paper__revised_at__gt=F("cut_at")).delete()
    SavedWords.objects.exclude(note=F("saved__note")).delete()
    lengths: Counter[int] = Counter()
    for model in (Vote, Saved):
        lengths.update(dict(model.objects.order_by().values_list("subscriber").annotate(Count("pk"))))
    rows: list[Row] = []
    for reader_id in (reader_id for reader_id, length in lengths.items() if length > SHORT_LIST):
        waiting = {"subscriber_id": reader_id, "words": None}
        rows += (Row(None, pk) for pk in Saved.objects.filter(**waiting).values_list("pk", flat=True)[:A_TURN])
        rows += (Row(pk, None) for pk in Vote.objects.filter(**waiting).values_list("pk", flat=True)[:A_TURN])
        if len(rows) >= A_TURN:
            break
    store_words(rows[:A_TURN])
    return len(rows) >= A_TURN
