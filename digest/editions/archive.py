"""Editions that have been made, for their web copies, My page and the private feed."""

from datetime import date, timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from accounts.models import Subscriber
from digest.editions.lab_picks import with_credits
from digest.editions.models import Edition, FollowUp, Pick
from digest.outbox.models import NEVER_SENT, Delivery
from digest.papers.pinned_and_hidden import hidden_ids


def picks_of(edition: Edition) -> list[Pick]:
    return with_credits(edition.picks.exclude(paper__in=hidden_ids()).select_related("paper").defer("paper__vector"))


def past_editions(reader: Subscriber) -> QuerySet[Edition]:
    """The reader's editions, newest first, without those that were never sent.

    Each has its `size`, its `top_title` and `is_top_withdrawn`, and `has_news`.
    """
    top = Pick.objects.filter(edition=OuterRef("pk")).exclude(paper__in=hidden_ids())[:1]
    editions = reader.editions.exclude(delivery__state__in=NEVER_SENT).order_by("-sequence")
    return editions.annotate(
        size=Count("picks"),
        top_title=Subquery(top.values("paper__title")),
        is_top_withdrawn=Subquery(top.values("paper__is_withdrawn")),
        has_news=Exists(FollowUp.objects.filter(edition=OuterRef("pk"))),
    )


def unsent_last_edition(reader: Subscriber) -> Edition | None:
    """The reader's latest edition, if it had nothing to say or did not get through."""
    unsent = reader.editions.filter(Q(delivery=None) | Q(delivery__state=Delivery.State.FAILED))
    return unsent.filter(sequence=reader.last_sequence).first() if reader.last_sequence else None


def latest_picks(reader: Subscriber, count: int) -> list[Pick]:
    picks = Pick.objects.filter(edition__subscriber=reader).exclude(edition__delivery__state__in=NEVER_SENT)
    newest_first = picks.exclude(paper__in=hidden_ids()).order_by("-edition__sequence", "position")
    return with_credits(newest_first.select_related("paper", "edition").defer("paper__vector")[:count])


def weeks_missed(edition: Edition) -> list[date]:
    """The Monday of each week since the last digest that reached its reader, newest first, for a year at most."""
    earlier = edition.subscriber.editions.filter(sequence__lt=edition.sequence).exclude(delivery__state__in=NEVER_SENT)
    last = earlier.order_by("sequence").last()
    today = edition.created_at.date()
    since = last.created_at.date() if last else edition.first_day or today
    mondays = (today - timedelta(days=today.weekday(), weeks=weeks) for weeks in range(53))
    return [monday for monday in mondays if monday + timedelta(days=6) >= since]
