"""“Why didn't I get this paper?”"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import SUBSCRIBED
from digest.editions.contents import coming_by, offers_to
from digest.editions.known_papers import known_to
from digest.editions.last_check import picks_that_stand
from digest.editions.picking import digest_profiles
from digest.editions.section_kinds import section_kinds
from digest.editions.sections import by_cards
from digest.editions.why_ranked import PaperRank, rank_of, rank_under
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed
from digest.following.matches import rows_for
from digest.language_model.answers import grades_for, is_judging
from digest.matching.grades import Grade
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK, listed_papers
from digest.papers.configured_sources import all_sources
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.ranking.documents import title_key
from digest.recommend.eligibility import Bars, bars_on
from digest.rendering.wording import listed, long_date, short_date
from digest.sources.identifiers import keys_in
from digest.told.models import Pick
from digest.told.window import next_digest_at, windows
from digest.watches.models import Catch
from digest.watches.waiting import ruled_out

SOURCES_NAMED = 6


@dataclass(frozen=True)
class Answer:
    heading: str
    text: str
    # None where there is none to show.
    paper: Paper | None = None
    is_unknown: bool = False


def explain(reader: Subscriber, text: str, why_missing: str = "") -> Answer:
    """Say why the reader did or did not get the paper with this link, id or title.

    `why_missing` is what came of looking it up, if that found nothing.
    """
    paper = paper_named(text, known=known_to(reader))
    if paper is None:
        return _not_stored(text, why_missing)
    bars = bars_on(paper, reader)
    if bars.is_hidden:
        return Answer("Taken off the site", "The editor of this site has hidden it, so it goes into no digest.")
    upcoming = _Upcoming(reader, paper)
    heading, explanation = (
        _as_mailed(upcoming)
        or _as_offered(upcoming)
        or (_as_barred(reader, paper, bars) or _as_followed(upcoming) if paper.is_listed else None)
        or _as_passed_over(reader, paper, bars)
        or _as_unlisted(paper)
    )
    return Answer(heading, explanation, paper)


class _Upcoming:
    """One paper and its reader's next digest, worked out as composing will do it when that is due."""

    def __init__(self, reader: Subscriber, paper: Paper) -> None:
        self.reader = reader
        self.paper = paper
        self.made_at = next_digest_at(reader)
        [self.window] = windows([reader], self.made_at)
        self._offers = offers_to([reader], self.made_at, section_kinds().values())
        cards, _ = by_cards(self._offers[reader.pk])
        self.offer = next((pick for pick in reversed(cards) if pick.paper_id == paper.pk), None)

    @cached_property
    def rank(self) -> PaperRank | None:
        [profile] = digest_profiles([self.reader], [self.window], self.made_at, coming_by(self._offers))
        return rank_under(profile, self.paper)

    @property
    def outlook(self) -> str:
        negation = "" if self.offer or (self.rank and self.rank.is_picked) else "not "
        if self.reader.state not in SUBSCRIBED:
            return f"Your digests have stopped. If one were made now, it would {negation}be in it."
        day = long_date(_own_day(self.reader, self.made_at))
        return f"As things stand, it will {negation}be in your next digest, on {day}."


def _not_stored(text: str, why_missing: str) -> Answer:
    if not keys_in(text):
        advice = "Give its arXiv id, DOI, PubMed id or link, and it is looked up for you."
        return Answer("Not found by that title", _sources_read() + advice, is_unknown=True)
    since = f" since {short_date(first)}" if (first := _first_day_listed()) else ""
    lateness = "It may be from elsewhere, be older than that, or be so new that our next fetch brings it."
    return Answer(
        "Not in our sources",
        f"{_sources_read()}It is not among the papers that we have stored{since}. {why_missing or lateness}",
        is_unknown=True,
    )


def _as_passed_over(reader: Subscriber, paper: Paper, bars: Bars) -> tuple[str, str] | None:
    """For an unlisted paper that one of the reader's rows has caught, and that is in no mail."""
    catch = Catch.objects.filter(watch__subscriber=reader, paper=paper).select_related("watch").first()
    if catch is None:
        return None
    if barred := _as_barred(reader, paper, bars):
        return barred
    found = f"“{catch.watch.heading}” found it"
    if ruled_out([catch]):
        return "Left out by a “without”", f"{found}, but it has words that this row leaves out."
    if catch.watch.is_every:
        return "It waited too long", f"{found} on {short_date(catch.caught_at.date())}, and no mail has gone since."
    return "Not among the best few", f"{found}, but that row asks only for the best few. Choose “Every match” for all."


def _as_unlisted(paper: Paper) -> tuple[str, str]:
    published = f"It was published on {short_date(paper.published)}"
    if (first := _first_day_listed()) and paper.published < first:
        return "Older than this site's papers", (
            f"{published}, and our papers begin on {short_date(first)}. Like it, and you get new ones that are similar."
        )
    is_fresh = timezone.now().date() - paper.published <= WEEK
    outlook = "If one does in the next days, it is weighed like any other." if is_fresh else "So no digest had it."
    return "Not in our sources", f"{_sources_read()}{published}, and no source of ours has listed it. {outlook}"


def _sources_read() -> str:
    names = [kind.label for kind in all_sources().values()]
    if len(names) > SOURCES_NAMED:
        names[SOURCES_NAMED:] = ["other journals"]
    return f"This site reads {listed(names)}. " if names else ""


def _first_day_listed() -> date | None:
    return listed_papers().order_by("listed_on").values_list("listed_on", flat=True).first()


def _as_mailed(upcoming: _Upcoming) -> tuple[str, str] | None:
    reader = upcoming.reader
    picks = Pick.objects.filter(delivery__subscriber=reader, paper=upcoming.paper).exclude(
        reason__in=(Pick.Reason.NEWS, Pick.Reason.CITED)
    )
    mail = {pick.delivery: pick for pick in picks.select_related("delivery").order_by("delivery") if pick.delivery}
    if not mail:
        return None
    delivery = next((one for one in mail if one.state not in NEVER_SENT), list(mail)[-1])
    day = long_date(_own_day(reader, delivery.sent_at or delivery.created_at))
    kind = "digest" if delivery.kind == Delivery.Kind.DIGEST else "same-day mail"
    if delivery.state in WAITING:
        standing, _ = picks_that_stand([delivery])
        if reader.state != Subscriber.State.ACTIVE or all(pick.paper_id != upcoming.paper.pk for pick in standing):
            return None
        return "It is on its way", f"It is in your {kind} of {day}, which is waiting to be sent."
    if delivery.state in NEVER_SENT:
        cause = "was cancelled" if delivery.state == Delivery.State.CANCELLED else "could not be delivered"
        return "Picked, but not delivered", f"It was in your {kind} of {day}, which {cause}. {upcoming.outlook}"
    doubt = "" if delivery.state == Delivery.State.SENT else " Our mail server did not confirm that one."
    advice = "If you cannot find the mail, look in your spam folder."
    return f"Sent on {day}", f"It was in that day's {kind}.{doubt} {advice}"


def _as_offered(upcoming: _Upcoming) -> tuple[str, str] | None:
    if upcoming.offer is None:
        return None
    wording = upcoming.offer.wording
    if upcoming.reader.state != Subscriber.State.ACTIVE:
        return "It is waiting for you", f"It belongs under “{wording.heading}”. {upcoming.outlook}"
    if upcoming.offer.reason == Pick.Reason.WATCH and wording.stands and wording.details.watch.is_same_day:
        return "It is on its way", f"It comes in your next mail, under “{wording.heading}”."
    return "It is on its way", f"It comes under “{wording.heading}”. {upcoming.outlook}"


def _as_barred(reader: Subscriber, paper: Paper, bars: Bars) -> tuple[str, str] | None:
    if bars.is_withdrawn:
        word = "Retracted" if paper.is_retracted else "Withdrawn"
        return word, f"A {word.lower()} paper is never picked."
    if bars.is_front_matter:
        return "Not a paper", "Corrections, covers and the like are never picked."
    if bars.is_own:
        return (
            "It is yours",
            "It is one of your papers, or has your name and your co-authors or field. Those are not sent.",
        )
    if bars.mutes:
        heading = "Muted by " + listed([f"“{mute}”" for mute in bars.mutes])
        return heading, "Its title, abstract or categories have that. You can change this under “Never show me”."
    if bars.exclusions:
        heading = "Left out by " + listed([f"“{exclusion}”" for exclusion in bars.exclusions])
        return heading, "That holds for all that you get. You can change it under “Never show me”."
    if bars.vote is None:
        return None
    if bars.vote.is_imported:
        heading = "It is in your library"
    else:
        heading = "You liked it" if bars.vote.liked else "You asked for less like it"
    day = long_date(_own_day(reader, bars.vote.created_at))
    return heading, f"That was on {day}, and a paper that you know is not sent."


def _as_followed(upcoming: _Upcoming) -> tuple[str, str]:
    """Explain by the rows of the reader's list, and by the paper's rank where it has one."""
    matching, but_for_without = rows_for(upcoming.reader, upcoming.paper)
    watches = [row for row in matching if row.is_every]
    if unchecked := [row for row in watches if row.checked_to < upcoming.paper.pk]:
        if upcoming.reader.state not in SUBSCRIBED:
            return "It is waiting for you", f"It matches {_named(unchecked)}, but your digests have stopped."
        return "It is on its way", f"It matches {_named(unchecked)}, and comes in your next mail."
    if watches and not any(row.is_ranked for row in matching):
        start = f"It matches {_named(watches)}, but came in before you asked for every match of that."
        return "Older than that row", f"{start} {upcoming.outlook}"
    if but_for_without and not matching:
        unwanted = listed([f"“{words}”" for row in but_for_without for words in row.without])
        cause = f"your “without” there ({unwanted}), or a “not” in it," if unwanted else "the “not” or “without” in it"
        start = f"It is on the subject of {_named(but_for_without)}, but {cause} rules it out."
        return "Left out by a “without”", f"{start} {upcoming.outlook}"
    own_rows = Followed.objects.filter(subscriber=upcoming.reader).select_related("collection")
    if not matching and (holding := list(own_rows.filter(collection__collected__saved__paper=upcoming.paper))):
        start = f"It is in {_named(holding)}, and a collection brings only papers that it lacks."
        return "You have collected it", f"{start} {upcoming.outlook}"
    heading, text = _as_ranked(upcoming)
    if dropped := _dropped_by_the_model(upcoming.reader, upcoming.paper):
        text = f"This site's language model judged that it is not what you mean by {_named(dropped)}. {text}"
    return heading, f"Of what you follow, it matches {_named(matching)}. {text}" if matching else text


def _dropped_by_the_model(reader: Subscriber, paper: Paper) -> list[Followed]:
    subjects = [row for row in list_of(reader) if row.is_judged] if is_judging() else []
    grades = grades_for([row.text for row in subjects])
    return [row for row in subjects if grades.get(row.text, {}).get(title_key(paper.title)) == Grade.OFF]


def _named(rows: Sequence[Followed]) -> str:
    forms: dict[str, str] = {Followed.Kind.AUTHOR: "the author {}", Followed.Kind.COLLECTION: "your collection “{}”"}
    return listed([forms.get(row.kind, "“{}”").format(row.label) for row in rows])


def _as_ranked(upcoming: _Upcoming) -> tuple[str, str]:
    """The heading and the explanation for a paper, from where it ranks for the reader.

    The picker is asked first. Dates only explain why it has no place for the paper.
    """
    reader, paper, outlook = upcoming.reader, upcoming.paper, upcoming.outlook
    could_have = reader.editions.filter(created_at__gte=paper.stored_at, first_day__lte=paper.listed_on)
    edition = could_have.filter(first_day__gte=timezone.now().date() - LONGEST_LOOK_BACK).order_by("sequence").first()
    if edition and edition.first_day and (then := rank_of(reader, paper, edition, edition.first_day)):
        day = long_date(_own_day(reader, edition.created_at))
        return _rank_in_words(then, f"That is its place among the papers for your digest of {day}", outlook)
    if upcoming.rank:
        which = "your next digest" if reader.state in SUBSCRIBED else "the digest that you would get now"
        when = f"That is its place so far among the papers for {which}"
        return _rank_in_words(
            upcoming.rank, when if could_have else f"No digest could have had it yet. {when}", outlook
        )
    listed_on = short_date(paper.listed_on)
    if edition is None and (earlier := could_have.order_by("sequence").first()):
        day = long_date(_own_day(reader, earlier.created_at))
        return "Older than your window", (
            f"It was listed on {listed_on}, and was weighed for your digest of {day}, but not picked. "
            "We can work ranks out only for the last four weeks."
        )
    first_day = upcoming.window.first_day
    if edition is None and paper.listed_on < first_day:
        return "Older than your window", (
            f"It was listed on {listed_on}. Your next digest looks back to {short_date(first_day)}, "
            f"and none before it both reached back that far and came after the paper did. {outlook}"
        )
    return "Still being read", "It has just come in. Ask again in a few minutes."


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
