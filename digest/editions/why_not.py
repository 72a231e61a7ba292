"""“Why didn't I get this paper?”"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Q
from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Pick
from digest.editions.why_ranked import PaperRank, rank_of
from digest.feedback.models import Followed
from digest.following.matches import rows_for
from digest.labs.sharing import news_from_labs
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.papers.configured_sources import all_sources
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.recommend.eligibility import Bars, bars_on, pins_for
from digest.recommend.window import first_days
from digest.rendering.wording import listed, long_date, short_date
from digest.sources.identifiers import keys_in
from digest.watches.waiting import caught_for, recent_catches

SOURCES_NAMED = 6


@dataclass(frozen=True)
class Answer:
    heading: str
    text: str
    # None where there is none to show.
    paper: Paper | None = None
    is_unknown: bool = False


def explain(reader: Subscriber, text: str) -> Answer:
    """Say why the reader did or did not get the paper with this link, id or title."""
    paper = paper_named(text)
    if paper is None:
        return _not_stored(text)
    bars = bars_on(paper, reader)
    if bars.is_hidden:
        return Answer("Taken off the site", "The editor of this site has hidden it, so it goes into no digest.")
    heading, explanation = (
        _as_mailed(reader, paper)
        or _as_caught(reader, paper)
        or _as_barred(reader, bars)
        or _as_shared(reader, paper)
        or _as_followed(reader, paper)
    )
    return Answer(heading, explanation, paper)


def _not_stored(text: str) -> Answer:
    names = [kind.label for kind in all_sources().values()]
    if len(names) > SOURCES_NAMED:
        names[SOURCES_NAMED:] = ["other journals"]
    first = Paper.objects.order_by("listed_on").values_list("listed_on", flat=True).first()
    sources = f"This site reads {listed(names)}. " if names else ""
    since = f" since {short_date(first)}" if first else ""
    if not keys_in(text):
        return Answer("No paper has that title", f"{sources}A link or a DOI is the surer way to ask.", is_unknown=True)
    lateness = "It may be from elsewhere, be older than that, or be so new that our next fetch brings it."
    return Answer(
        "Not in our sources",
        f"{sources}It is not among the papers that we have stored{since}. {lateness}",
        is_unknown=True,
    )


def _as_mailed(reader: Subscriber, paper: Paper) -> tuple[str, str] | None:
    picks = Pick.objects.filter(edition__subscriber=reader, paper=paper).select_related("edition__delivery")
    pick = picks.order_by("edition__sequence").last()
    if pick is None or pick.edition.delivery is None:
        return None
    delivery = pick.edition.delivery
    day = long_date(_own_day(reader, delivery.sent_at or pick.edition.created_at))
    if delivery.state in WAITING:
        return "It is on its way", f"It is in your digest of {day}, which is waiting to be sent."
    if delivery.state in NEVER_SENT:
        cause = "was cancelled" if delivery.state == Delivery.State.CANCELLED else "could not be delivered"
        outlook = _outlook(reader, paper, _next_rank(reader, paper))
        return "Picked, but not delivered", f"It was in your digest of {day}, which {cause}. {outlook}"
    doubt = "" if delivery.state == Delivery.State.SENT else " Our mail server did not confirm that one."
    return (
        f"Sent on {day}",
        f"It was in that day's digest.{doubt} If you cannot find the mail, look in your spam folder.",
    )


def _as_caught(reader: Subscriber, paper: Paper) -> tuple[str, str] | None:
    catches = list(
        recent_catches()
        .filter(Q(watch__subscriber=reader) | Q(alert__subscriber=reader), paper=paper)
        .select_related("alert")
    )
    for catch in catches:
        if catch.alert and catch.alert.sent_at and catch.alert.state not in NEVER_SENT:
            return (
                f"Sent on {long_date(_own_day(reader, catch.alert.sent_at))}",
                "It was in your watches' same-day mail.",
            )
    untold = caught_for([reader.pk])[reader.pk].untold if catches else []
    if waiting := next((catch for catch in untold if catch.paper_id == paper.pk), None):
        return "It is on its way", f"It comes in your next mail, under “{waiting.row.heading}”."
    return None


def _as_barred(reader: Subscriber, bars: Bars) -> tuple[str, str] | None:
    if bars.is_withdrawn:
        return "Withdrawn", "A withdrawn paper is never picked."
    if bars.is_front_matter:
        return "Not a paper", "Corrections, covers and the like are never picked."
    if bars.mutes:
        heading = "Muted by " + listed([f"“{mute}”" for mute in bars.mutes])
        return heading, "Its title, abstract or categories have that. You can change this under “Never show me”."
    if bars.exclusions:
        heading = "Left out by " + listed([f"“{exclusion}”" for exclusion in bars.exclusions])
        return (
            heading,
            "That holds for all that you get. You can change it under “Never show me”.",
        )
    if bars.vote is None:
        return None
    if bars.vote.is_imported:
        heading = "It is in your library"
    else:
        heading = "You liked it" if bars.vote.liked else "You asked for less like it"
    day = long_date(_own_day(reader, bars.vote.created_at))
    return heading, f"That was on {day}, and a paper that you know is not sent."


def _as_shared(reader: Subscriber, paper: Paper) -> tuple[str, str] | None:
    is_shared = any(share.paper_id == paper.pk for share in news_from_labs([reader.pk]).get(reader.pk, ()))
    return (
        ("It is on its way", "Someone has shared it with your lab, so it comes in your next digest.")
        if is_shared
        else None
    )


def _as_followed(reader: Subscriber, paper: Paper) -> tuple[str, str]:
    """Explain by the rows of the reader's list, and by the paper's rank where it has one."""
    matching, but_for_without = rows_for(reader, paper)
    watches = [row for row in matching if row.is_every]
    if unchecked := [row for row in watches if row.checked_to < paper.pk]:
        return "It is on its way", f"It matches {_named(unchecked)}, and comes in your next mail."
    heading, text = _as_ranked(reader, paper)
    if watches and not any(row.is_ranked for row in matching):
        start = f"It matches {_named(watches)}, but came in before you asked for every match of that."
        return "Older than that row", f"{start} {_outlook(reader, paper, _next_rank(reader, paper))}"
    if but_for_without and not matching:
        start = f"It would match {_named(but_for_without)}, but has what you asked to have that without."
        return "Left out by a “without”", f"{start} {_outlook(reader, paper, _next_rank(reader, paper))}"
    return heading, f"Of what you follow, it matches {_named(matching)}. {text}" if matching else text


def _named(rows: Sequence[Followed]) -> str:
    return listed([f"the author {row.label}" if row.kind == row.Kind.AUTHOR else f"“{row.label}”" for row in rows])


def _as_ranked(reader: Subscriber, paper: Paper) -> tuple[str, str]:
    """The heading and the explanation for a paper, from where it ranks for the reader.

    The picker is asked first. Dates only explain why it has no place for the paper.
    """
    now = timezone.now()
    upcoming = _next_rank(reader, paper)
    outlook = _outlook(reader, paper, upcoming)
    if _is_pinned_for(reader, paper):
        return "Pinned by the editor", outlook
    could_have = reader.editions.filter(created_at__gte=paper.stored_at, first_day__lte=paper.listed_on)
    edition = could_have.filter(first_day__gte=now.date() - LONGEST_LOOK_BACK).order_by("sequence").first()
    if edition and edition.first_day and (then := rank_of(reader, paper, edition, edition.first_day)):
        day = long_date(_own_day(reader, edition.created_at))
        return _rank_in_words(then, f"That is its place among the papers for your digest of {day}", outlook)
    if upcoming:
        which = "your next digest" if reader.state == Subscriber.State.ACTIVE else "the digest that you would get now"
        when = f"That is its place so far among the papers for {which}"
        return _rank_in_words(upcoming, when if could_have else f"No digest could have had it yet. {when}", outlook)
    listed_on = short_date(paper.listed_on)
    if edition is None and (earlier := could_have.order_by("sequence").first()):
        day = long_date(_own_day(reader, earlier.created_at))
        return "Older than your window", (
            f"It was listed on {listed_on}, and was weighed for your digest of {day}, but not picked. "
            "We can work ranks out only for the last four weeks."
        )
    [first_day] = first_days([reader], now)
    if edition is None and paper.listed_on < first_day:
        return "Older than your window", (
            f"It was listed on {listed_on}. Your next digest looks back to {short_date(first_day)}, "
            "and none before it both reached back that far and came after the paper did."
        )
    return "Still being read", "It has just come in. Ask again in a few minutes."


def _next_rank(reader: Subscriber, paper: Paper) -> PaperRank | None:
    return rank_of(reader, paper, None, *first_days([reader], timezone.now()))


def _is_pinned_for(reader: Subscriber, paper: Paper) -> bool:
    return paper in pins_for([reader]).get(reader.pk, [])


def _outlook(reader: Subscriber, paper: Paper, upcoming: PaperRank | None) -> str:
    is_coming = (upcoming and upcoming.is_picked) or _is_pinned_for(reader, paper)
    if reader.state != Subscriber.State.ACTIVE:
        return f"Your digests have stopped. If one were made now, it would {'' if is_coming else 'not '}be in it."
    return f"As things stand, it will {'' if is_coming else 'not '}be in your next digest."


def _rank_in_words(found: PaperRank, when: str, outlook: str) -> tuple[str, str]:
    verdict = f"{found.verdict} {outlook}".strip()
    if found.rank is None and found.has_watches:
        return "No match", f"It matches nothing that you follow. {outlook}"
    if found.rank is None:
        return "Not trending enough" if not found.is_picked else "Trending", (
            f"You have named no interest and liked no paper, so you get only what is trending. {verdict}"
        )
    heading = f"Ranked {ordinal(found.rank)} of {found.among:,}"
    return heading, f"{when}, by your interests and votes as they are today. {verdict}"


def ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def _own_day(reader: Subscriber, moment: datetime) -> date:
    return moment.astimezone(reader.schedule.zone).date()
