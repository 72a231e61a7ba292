"""The next meeting of a reader's labs, as a digest names it. It is looked up each time, and never stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Subscriber
from digest.labs.models import Member, Shortlisted
from digest.labs.shortlist import today_for
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.text import shorten
from digest.told.models import Edition

# A daily digest would otherwise repeat a distant meeting for months.
DAILY_NOTICE = timedelta(days=14)
MOST_NAMED = 3
NAME_LENGTH = 40
TITLE_LENGTH = 110


class NamedPaper(NamedTuple):
    key: str
    title: str
    # "You present" or "Ada presents". Empty if nobody does, or they have given no name.
    who_presents: str


class Meeting(NamedTuple):
    lab_id: int
    lab_name: str
    day: date
    papers: list[NamedPaper]
    unnamed: int


def next_meetings(readers: Sequence[Subscriber]) -> dict[int, list[Meeting]]:
    """For each reader who is in a lab, the next meetings of their labs, soonest first. It takes at most two queries."""
    labs_of = defaultdict(list)
    for reader_id, lab_id in Member.objects.filter(subscriber__in=readers).values_list("subscriber", "lab"):
        labs_of[reader_id].append(lab_id)
    if not labs_of:
        return {}
    # No time zone is more than a day behind.
    dated = _dated_from(timezone.now().date() - timedelta(days=1))
    entries = _by_lab(dated.filter(lab__in={pk for own in labs_of.values() for pk in own}, is_discussed=False))
    meetings = {}
    for reader in readers:
        if reader.pk in labs_of:
            today = today_for(reader.schedule)
            firsts = [_of_first_day(entries[pk], today, reader.frequency) for pk in labs_of[reader.pk]]
            meetings[reader.pk] = _named(firsts, reader)
    return meetings


def meetings_still_as_mailed(edition: Edition) -> list[Meeting]:
    """The meetings that the edition's mail named, while they lie ahead and their papers' plans have not changed.

    A digest gets forwarded, so its web copy must not go on to show what the lab does next.
    """
    reader = edition.subscriber
    own = Member.objects.filter(subscriber=reader, joined_at__lte=edition.created_at).values("lab")
    dated = list(_dated_from(edition.created_at.date() - timedelta(days=1)).filter(lab__in=own))
    if not (dated and edition.delivery):
        return []
    mailed_at = edition.delivery.attempted_at or edition.created_at
    mailed_on = mailed_at.astimezone(reader.schedule.zone).date()
    # One that was discussed since still tells which day the mail named.
    entries = _by_lab(one for one in dated if not (one.is_discussed and one.planned_at <= mailed_at))
    firsts = [_of_first_day(of_lab, mailed_on, edition.frequency) for of_lab in entries.values()]
    unchanged = [first for first in firsts if all(one.planned_at <= mailed_at for one in first)]
    return [meeting for meeting in _named(unchanged, reader) if meeting.day >= today_for(reader.schedule)]


def _dated_from(day: date) -> QuerySet[Shortlisted]:
    entries = Shortlisted.objects.filter(meets_on__gte=day).exclude(paper__in=hidden_ids()).order_by("meets_on", "pk")
    of_paper = [f"paper__{name}" for name in ("key", "title", "is_withdrawn", "standing")]
    needed = "meets_on", "is_discussed", "planned_at", "lab__name", "presenter__subscriber__name", *of_paper
    return entries.select_related("lab", "paper", "presenter__subscriber").only(*needed)


def _by_lab(entries: Iterable[Shortlisted]) -> dict[int, list[Shortlisted]]:
    by_lab = defaultdict(list)
    for entry in entries:
        by_lab[entry.lab_id].append(entry)
    return by_lab


def _of_first_day(entries: Sequence[Shortlisted], today: date, frequency: str) -> list[Shortlisted]:
    """Of one lab's entries in the order of their days, those of the meeting that a digest of today names."""
    day = next((one.meets_on for one in entries if one.meets_on and one.meets_on >= today), None)
    if day is None or (frequency == Subscriber.Frequency.DAILY and day > today + DAILY_NOTICE):
        return []
    return [one for one in entries if one.meets_on == day]


def _named(entries_of_meetings: Iterable[Sequence[Shortlisted]], reader: Subscriber) -> list[Meeting]:
    meetings = [
        Meeting(own[0].lab_id, shorten(own[0].lab.name, NAME_LENGTH), day, _papers(own, reader), len(own[MOST_NAMED:]))
        for own in entries_of_meetings
        if own and (day := own[0].meets_on)
    ]
    return sorted(meetings, key=lambda meeting: (meeting.day, meeting.lab_id))


def _papers(entries: Sequence[Shortlisted], reader: Subscriber) -> list[NamedPaper]:
    own_first = sorted(entries, key=lambda one: not (one.presenter and one.presenter.subscriber_id == reader.pk))
    return [
        NamedPaper(one.paper.key, shorten(one.paper.marked_title, TITLE_LENGTH), _who_presents(one.presenter, reader))
        for one in own_first[:MOST_NAMED]
    ]


def _who_presents(presenter: Member | None, reader: Subscriber) -> str:
    if presenter is None:
        return ""
    if presenter.subscriber_id == reader.pk:
        return "You present"
    name = presenter.subscriber.name
    # Never an address, even one that was given as a name.
    return f"{shorten(name, NAME_LENGTH)} presents" if name and "@" not in name else ""
