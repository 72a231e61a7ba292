"""“Why didn't I get this paper?”"""

from dataclasses import dataclass
from datetime import date, datetime

from django.utils import timezone

from accounts.models import Subscriber
from digest.editions.models import Edition, Pick
from digest.editions.why_ranked import rank_of
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.catalogue import LONGEST_LOOK_BACK
from digest.papers.configured_sources import all_sources
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.ranking.documents import title_hash
from digest.recommend.eligibility import Bars, bars_on
from digest.recommend.pool_cache import can_recommend
from digest.recommend.window import first_days
from digest.rendering.wording import listed, long_date, short_date
from digest.sources.identifiers import keys_in

SOURCES_NAMED = 6


@dataclass(frozen=True)
class Answer:
    heading: str
    text: str
    # None where there is none to show.
    paper: Paper | None = None
    is_unknown: bool = False


def explain(reader: Subscriber, text: str) -> Answer:
    """For a link, an id or a title."""
    paper = paper_named(text) or Paper.objects.filter(title_hash=title_hash(text)).order_by("listed_on").last()
    if paper is None:
        return _not_stored(text)
    bars = bars_on(paper, reader)
    if bars.is_hidden:
        return Answer("Taken off the site", "The editor of this site has hidden it, so it goes into no digest.")
    heading, explanation = _as_mailed(reader, paper) or _as_barred(reader, bars) or _as_ranked(reader, paper)
    return Answer(heading, explanation, paper)


def _not_stored(text: str) -> Answer:
    names = [kind.label for kind in all_sources().values()]
    if len(names) > SOURCES_NAMED:
        names[SOURCES_NAMED:] = ["other journals"]
    first = Paper.objects.order_by("pk").values_list("stored_at", flat=True).first()
    sources = f"This site reads {listed(names)}. " if names else ""
    since = f" since {short_date(first.date())}" if first else ""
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
        return "Picked, but not delivered", f"It was in your digest of {day}, which {cause}."
    doubt = "" if delivery.state == Delivery.State.SENT else " Our mail server did not confirm that one."
    return (
        f"Sent on {day}",
        f"It was in that day's digest.{doubt} If you cannot find the mail, look in your spam folder.",
    )


def _as_barred(reader: Subscriber, bars: Bars) -> tuple[str, str] | None:
    if bars.is_withdrawn:
        return "Withdrawn", "A withdrawn paper is never picked."
    if bars.is_front_matter:
        return "Not a paper", "Corrections, covers and the like are never picked."
    if bars.mutes:
        heading = "Muted by " + listed([f"“{mute}”" for mute in bars.mutes])
        return heading, "Its title, abstract or categories have that. You can change this in your settings."
    if bars.vote is None:
        return None
    if bars.vote.is_imported:
        heading = "It is in your library"
    else:
        heading = "You liked it" if bars.vote.liked else "You asked for less like it"
    day = long_date(_own_day(reader, bars.vote.created_at))
    return heading, f"That was on {day}, and a paper that you know is not sent."


def _as_ranked(reader: Subscriber, paper: Paper) -> tuple[str, str]:
    now = timezone.now()
    listed_on = short_date(paper.listed_on)
    could_have = reader.editions.filter(created_at__gte=paper.stored_at, first_day__lte=paper.listed_on)
    oldest = now.date() - LONGEST_LOOK_BACK
    edition = could_have.filter(first_day__gte=oldest).order_by("sequence").first()
    if edition is None and (earlier := could_have.order_by("sequence").first()):
        day = long_date(_own_day(reader, earlier.created_at))
        return "Older than your window", (
            f"It was listed on {listed_on}, and was weighed for your digest of {day}, but not picked. "
            "We can work ranks out only for the last four weeks."
        )
    first_day = edition.first_day if edition else first_days([reader], now)[0]
    assert first_day
    if paper.listed_on < first_day:
        return "Older than your window", (
            f"It was listed on {listed_on}. Your next digest looks back to {short_date(first_day)}, "
            "and none before it both reached back that far and came after the paper did."
        )
    return _rank_in_words(reader, paper, edition, first_day)


def _rank_in_words(reader: Subscriber, paper: Paper, edition: Edition | None, first_day: date) -> tuple[str, str]:
    found = rank_of(reader, paper, edition, first_day) if can_recommend() else None
    if found is None:
        return "Still being read", "It has just come in. Ask again in a few minutes."
    if edition:
        when = (
            f"That is its place among the papers for your digest of {long_date(_own_day(reader, edition.created_at))}"
        )
    elif reader.state == Subscriber.State.ACTIVE:
        when = "No digest could have had it yet. That is its place so far among the papers for your next one"
    else:
        when = "Your digests have stopped. That is its place among the papers for the one that you would get now"
    if found.rank is None:
        return "Not trending enough" if not found.is_picked else "Trending", (
            f"You have named no interest and liked no paper, so you get only what is trending. {found.verdict}"
        )
    heading = f"Ranked {ordinal(found.rank)} of {found.among:,}"
    return heading, f"{when}, by your interests and votes as they are today. {found.verdict}"


def ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def _own_day(reader: Subscriber, moment: datetime) -> date:
    return moment.astimezone(reader.schedule.zone).date()
