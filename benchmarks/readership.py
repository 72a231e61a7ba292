"""A dozen made-up readers who open their mail, vote by a rule, and note what is wrong. Django must be set up first."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from accounts.models import Subscriber, Topic
from accounts.states import activate
from digest.feedback.votes import record_vote
from digest.following.editing import add_row
from digest.following.own_papers import add_own_papers
from digest.following.typed_rows import unsaved_collection_row, unsaved_watch
from digest.labs.members import start_lab
from digest.labs.models import Member
from digest.labs.sharing import share
from digest.labs.shortlist import put_on
from digest.outbox import local_mailbox
from digest.own_papers.works import work_of_paper
from digest.papers.catalogue import WEEK
from digest.papers.models import Paper
from digest.ranking.documents import title_key
from digest.reading_list.collecting import collect, collection_named
from digest.reading_list.models import Collected
from digest.told.models import Edition, Pick

LIKES = 0.2
DISLIKES = 0.3
GARBLED = re.compile(r"\\[A-Za-z]{2}|\$.*\$|&[a-z]+;|</?[a-z]+>|\ufffd|Ã.")
DRAFT = (
    "We present a neural decoder for quantum LDPC codes that runs in real time. Under circuit-level noise, it reaches "
    "lower logical error rates than belief propagation with ordered statistics on bivariate bicycle codes."
)
# A kind, a text, and whether it is told the same day.
WATCHES = {
    "qubits": [("draft", DRAFT, True)],
    "galaxies": [("search", '"little red dots"', False)],
    "primes": [("author", "Terence Tao", True), ("interest", "Riemann zeta function", False)],
    "ciphers": [("interest", "lattice-based signatures", True)],
}
LAB = ("agents", "video", "robots")
# This one collects what they like, and follows the collection once it has so many papers.
COLLECTOR, COLLECTED_TO_FOLLOW = "galaxies", 3
# This one takes the first paper of their welcome for their own.
AUTHOR = "crystals"


@dataclass
class Reader:
    name: str
    interests: list[str]
    topics: list[str]
    # Beginnings of the arXiv categories that they count as their own.
    categories: str
    schedule: dict[str, Any]
    titles: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)

    def counts_as_own(self, paper: Paper) -> bool:
        return any(category.startswith(tuple(self.categories.split())) for category in paper.categories)


def _weekly(weekday: int, hour: int, zone: str, **more: Any) -> dict[str, Any]:
    return {"weekday": weekday, "hour": hour, "timezone": zone, **more}


def _daily(hour: int, zone: str) -> dict[str, Any]:
    return {"frequency": "daily", "hour": hour, "timezone": zone, "papers_per_digest": 5}


def _readers() -> list[Reader]:
    return [
        Reader("galaxies", ["galaxy formation"], [], "astro-ph", _weekly(0, 8, "Europe/Berlin")),
        Reader("agents", [], ["Reasoning and agents"], "cs.AI cs.CL cs.LG cs.MA", _daily(7, "America/Los_Angeles")),
        Reader("video", ["video generation", "world models"], [], "cs.CV cs.RO cs.LG", _weekly(4, 17, "Asia/Shanghai")),
        Reader("qubits", ["quantum error correction"], [], "quant-ph", _weekly(6, 2, "America/New_York")),
        Reader("primes", [], ["Number theory"], "math.NT", _weekly(2, 9, "Asia/Kolkata")),
        Reader("brains", ["hippocampus and memory"], ["Neuroscience"], "q-bio.NC", _weekly(1, 6, "Europe/London")),
        Reader(
            "markets",
            ["causal inference", "auction design"],
            [],
            "econ stat cs.GT",
            _weekly(3, 12, "America/Sao_Paulo"),
        ),
        Reader("robots", [], ["Robotics"], "cs.RO", _daily(8, "Australia/Sydney")),
        Reader("crystals", ["superconductivity", "2D materials"], [], "cond-mat", _daily(23, "Pacific/Auckland")),
        Reader(
            "ciphers", ["post-quantum cryptography", "fuzzing"], [], "cs.CR cs.SE", _weekly(5, 10, "Africa/Nairobi")
        ),
        Reader("glaciers", ["sea ice and glaciers"], [], "physics.ao-ph physics.geo-ph", _weekly(0, 0, "America/Nuuk")),
        Reader("trending", [], [], "cs", _weekly(4, 15, "UTC", mutes=["benchmark"])),
    ]


class Readership:
    def __init__(self) -> None:
        self.readers = {f"{one.name}@example.org": one for one in _readers()}
        self.chance = random.Random(0)
        self.opened: set[str] = set()
        for address, reader in self.readers.items():
            row = Subscriber(
                email=address, interests=reader.interests, welcome_due_at=timezone.now(), **reader.schedule
            )
            activate(row, Subscriber.Consent.MAIL, timezone.now())
            row.save()
            row.topics.set(Topic.objects.filter(name__in=reader.topics))
            for kind, text, is_same_day in WATCHES.get(reader.name, ()):
                add_row(unsaved_watch(row, kind, text, is_same_day))
        first, *others = Subscriber.objects.filter(email__in=[f"{name}@example.org" for name in LAB]).order_by("pk")
        lab = start_lab(first, "Embodied AI").lab
        Member.objects.bulk_create(Member(lab=lab, subscriber=other) for other in others)

    def read_new_mail(self, folder: Path) -> None:
        for name in sorted(set(local_mailbox.message_names()) - self.opened):
            self.opened.add(name)
            mail = local_mailbox.read_message(name)
            reader = self.readers[mail["To"]]
            with (folder / f"{reader.name}.txt").open("a", encoding="utf-8") as file:
                file.write(f"\n\nSubject: {mail['Subject']}\n{local_mailbox.body_of(mail, 'plain')}")
            edition = Edition.objects.filter(delivery__uid=mail["X-Delivery-Id"]).first()
            if edition is None:
                titles = Pick.objects.filter(delivery__uid=mail["X-Delivery-Id"]).values_list("paper__title", flat=True)
                reader.titles += titles
                reader.tally.update({"alerts": 1, "watched": len(titles)})
                continue
            reader.tally["digests"] += 1
            for pick in edition.picks.select_related("paper"):
                self._judge(reader, edition, pick)

    def report(self) -> bool:
        """False if anyone got a repeat, a gap or a late digest."""
        columns = (
            "digests",
            "empty",
            "papers",
            "own field",
            "votes",
            "alerts",
            "watched",
            "from lab",
            "garbled",
            "repeats",
            "gaps",
            "late",
        )
        for address, reader in self.readers.items():
            reader.tally["repeats"] = len(reader.titles) - len(set(map(title_key, reader.titles)))
            reader.tally += _check_schedule(Subscriber.objects.get(email=address))
        tallies = {reader.name: reader.tally for reader in self.readers.values()}
        total = sum(tallies.values(), Counter())
        print(" " * 10 + "".join(f"{column:>10}" for column in columns))
        for name, tally in (tallies | {"all": total}).items():
            print(f"{name:10}" + "".join(f"{tally[column]:10,}" for column in columns))
        return not (total["repeats"] or total["gaps"] or total["late"])

    def _judge(self, reader: Reader, edition: Edition, pick: Pick) -> None:
        is_own = reader.counts_as_own(pick.paper)
        # A colleague's comment may bring a paper again, but only once.
        if pick.reason != Pick.Reason.LAB or pick.paper.title not in reader.titles:
            reader.titles.append(pick.paper.title)
        if pick.reason == Pick.Reason.LAB:
            reader.titles.append(f"Share {pick.reference}")
        if pick.reason in (Pick.Reason.WATCH, Pick.Reason.LAB):
            reader.tally["watched" if pick.reason == Pick.Reason.WATCH else "from lab"] += 1
            return
        if pick.position == 1 and edition.sequence % 3 == 0 and reader.name in LAB:
            member = Member.objects.get(subscriber=edition.subscriber_id)
            share(member, pick.paper, "For the reading group?")
            if edition.frequency == "weekly":
                put_on(member.lab, pick.paper_id, meets_on=timezone.now().date() + WEEK, presenter_id=member.pk)
        if pick.position == 1 and edition.is_welcome and reader.name == AUTHOR:
            add_own_papers(edition.subscriber, [work_of_paper(pick.paper, pick.paper.authors[0])])
        reader.tally.update({"papers": 1, "own field": is_own, "garbled": bool(GARBLED.search(pick.paper.title))})
        # Nothing says whose field a paper without categories is in.
        if pick.paper.categories and self.chance.random() < (LIKES if is_own else DISLIKES):
            record_vote(edition.subscriber_id, pick.paper, liked=is_own)
            reader.tally["votes"] += 1
            if is_own and reader.name == COLLECTOR:
                _collect(edition.subscriber_id, pick.paper)


def _collect(reader_id: int, paper: Paper) -> None:
    collection = collection_named(reader_id, "Thesis")
    collect(reader_id, [paper], [collection.pk])
    if Collected.objects.filter(collection=collection).count() == COLLECTED_TO_FOLLOW:
        add_row(unsaved_collection_row(collection, "best"))


def _check_schedule(row: Subscriber) -> Counter[str]:
    """Against the reader's own wall clock, without asking the product's schedule."""
    zone = row.schedule.zone
    editions = list(row.editions.filter(is_welcome=False))
    times = [edition.created_at.astimezone(zone) for edition in editions]
    first, last = (moment.astimezone(zone).date() for moment in (row.created_at, timezone.now()))
    days = {first + timedelta(age) for age in range(1, (last - first).days)}
    due = {day for day in days if row.frequency == "daily" or day.weekday() == row.weekday}
    # An hour that the clocks skip falls an hour later.
    late = [at for at in times if at.hour != row.hour and at.utcoffset() == (at - timedelta(days=1)).utcoffset()]
    empty = sum(edition.delivery_id is None for edition in editions)
    return Counter(gaps=len(due - {at.date() for at in times}), late=len(late), empty=empty)
