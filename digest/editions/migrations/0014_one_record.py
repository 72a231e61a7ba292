"""Follow-ups, same-day mail and chat posts become picks, and copied wording becomes a reference.

Wording whose row or like has already gone is kept, after "words:", so that an old edition reads as it did.
"""

import hashlib
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import groupby
from typing import Any

from django.db import migrations
from django.db.models import Max, OuterRef, Subquery

READERS_AT_ONCE = 200
# How far back a daily and a weekly digest reached, with the slack that they were allowed.
DAILY_REACH = timedelta(days=5)
WEEKLY_REACH = timedelta(days=11)


def subject_key(text: str) -> str:
    return f"subject-{hashlib.sha256(text.casefold().encode()).hexdigest()[:16]}"


def key_of(row: Any) -> str:
    if row.kind == "interest":
        return subject_key(row.text)
    return f"topic-{row.topic_id}" if row.kind == "topic" else f"{row.kind}-{row.pk}"


def references_of(apps: Any, ids: list[int]) -> dict[tuple[int, str, Any], str]:
    """By the reader, the reason and the copied wording. A catch is found by its paper instead."""
    readers = apps.get_model("accounts", "Subscriber").objects.filter(pk__in=ids)
    found: dict[tuple[int, str, Any], str] = {}
    for reader, pk, name in readers.exclude(topics=None).values_list("pk", "topics", "topics__name"):
        found[reader, "interest", name] = f"topic-{pk}"
    for reader, interests in readers.values_list("pk", "interests"):
        found.update({(reader, "interest", text): subject_key(text) for text in interests})
    for row in apps.get_model("watches", "Followed").objects.filter(subscriber__in=ids, kind="author"):
        found[row.subscriber_id, "author", row.text] = key_of(row)
    likes = apps.get_model("editions", "Vote").objects.filter(subscriber__in=ids, liked=True)
    for reader, pk, paper, title in likes.values_list("subscriber", "pk", "paper", "title"):
        found[reader, "like", title] = f"paper-{paper}" if paper else f"vote-{pk}"
    catches = apps.get_model("watches", "Catch").objects.filter(watch__subscriber__in=ids).select_related("watch")
    # Of two catches of one paper, the one that a digest named comes last.
    for catch in catches.defer("watch__vectors").order_by("watch__is_same_day", "sentence", "-pk"):
        found[catch.watch.subscriber_id, "watch", catch.paper_id] = key_of(catch.watch)
    return found


def refer(apps: Any, schema_editor: Any) -> None:
    editions, picks = (apps.get_model("editions", name).objects for name in ("Edition", "Pick"))
    picks.update(delivery=Subquery(editions.filter(pk=OuterRef("edition")).values("delivery")))
    readers = list(editions.order_by("subscriber").values_list("subscriber", flat=True).distinct())
    for start in range(0, len(readers), READERS_AT_ONCE):
        ids = readers[start : start + READERS_AT_ONCE]
        found = references_of(apps, ids)
        changes = []
        shown: Counter[tuple[int, str]] = Counter()
        fields = "pk", "edition", "edition__subscriber", "paper", "reason", "reference", "matched_words", "share"
        for pk, edition, reader, paper, reason, words, matched, share in picks.filter(
            edition__subscriber__in=ids
        ).values_list(*fields):
            shown[edition, words] += reason == "interest"
            if reason in ("lab", "watch"):
                changes.append((str(share or found.get((reader, reason, paper), "")), "", pk))
            elif words:
                changes.append((found.get((reader, reason, words), f"words:{words}"), matched, pk))
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE editions_pick SET reference = %s, matched_words = %s WHERE id = %s", changes)
        own = list(editions.filter(subscriber__in=ids).select_related("delivery").order_by("subscriber", "sequence"))
        for edition in own:
            edition.match_counts = [
                [
                    found.get((edition.subscriber_id, "interest", name), f"words:{name}"),
                    count,
                    max(0, count - shown[edition.pk, name]),
                ]
                for name, count in edition.match_counts
            ]
        for _, of_reader in groupby(own, lambda edition: edition.subscriber_id):
            note_windows(list(of_reader))
        editions.bulk_update(own, ["match_counts", "frequency", "new_since", "covers_an_absence"], batch_size=100)


def note_windows(editions: list[Any]) -> None:
    """The schedule of the time was not stored, but how far back an edition reached tells it."""
    told_at = None
    for edition in editions:
        reach = edition.created_at.date() - edition.first_day if edition.first_day else WEEKLY_REACH
        edition.frequency = "daily" if reach <= DAILY_REACH else "weekly"
        edition.covers_an_absence = reach > WEEKLY_REACH and edition.sequence > 1 and not edition.is_welcome
        is_lost = edition.delivery and edition.delivery.state in ("failed", "cancelled")
        # Ordinary editions counted their whole window as new.
        edition.new_since = told_at if edition.covers_an_absence or is_lost else None
        told_at = told_at if is_lost else edition.created_at


def gather(apps: Any, schema_editor: Any) -> None:
    pick = apps.get_model("editions", "Pick")
    papers = apps.get_model("papers", "Paper").objects
    new = []
    positions: dict[int, int] = defaultdict(int)
    news = apps.get_model("editions", "FollowUp").objects.annotate(cards=Max("edition__picks__position", default=0))
    for delivery, paper, kind, cards in news.order_by("pk").values_list("edition__delivery", "paper", "kind", "cards"):
        positions[delivery] = max(positions[delivery], cards) + 1
        new.append(
            pick(delivery_id=delivery, paper_id=paper, position=positions[delivery], reason="news", reference=kind)
        )
    catches = apps.get_model("watches", "Catch").objects
    for catch in catches.exclude(alert=None).select_related("watch").defer("watch__vectors").order_by("watch", "pk"):
        positions[catch.alert_id] += 1
        where = {"delivery_id": catch.alert_id, "paper_id": catch.paper_id, "position": positions[catch.alert_id]}
        new.append(pick(**where, reason="watch", reference=key_of(catch.watch) if catch.watch else ""))
    catches.filter(watch=None).delete()
    for post, ids in apps.get_model("labs", "Post").objects.values_list("pk", "paper_ids"):
        stored = set(papers.filter(pk__in=ids).values_list("pk", flat=True))
        new += [
            pick(post_id=post, paper_id=paper, position=position, reason="interest")
            for position, paper in enumerate(ids, 1)
            if paper in stored
        ]
    pick.objects.bulk_create(new, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("editions", "0013_columns_of_the_record")]
    operations = [migrations.RunPython(refer), migrations.RunPython(gather)]
