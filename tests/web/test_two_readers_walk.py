"""Two members of a lab use old and new tabs in any order while days pass. Nothing is lost, and the mail is true."""

import random
import re
from collections import Counter
from datetime import timedelta
from itertools import count

import lxml.html
import pytest
from django.test import Client
from django.utils import timezone

from digest.editions.alerts import queue_alerts
from digest.editions.composing import compose_all
from digest.feedback.followed_list import list_of
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs.mailing import WRITERS
from digest.labs.members import leave, start_lab
from digest.labs.models import Member, Share
from digest.outbox.sender import drain
from digest.plumbing.models import Tally
from digest.reading_list.models import Saved
from digest.watches.catching import check_next_watches
from tests.support.factories import make_paper, make_reader
from tests.support.pages import press
from tests.support.readers import sign_in

ANIMALS = ["wombats", "numbats"]


class Person:
    """One reader's browser, and a plain record of what they have chosen and been told."""

    def __init__(self, name):
        self.reader = make_reader(f"{name}@example.org", ["pottery"], name=name, frequency="daily", trending_dial=0)
        self.browser = sign_in(Client(), self.reader)
        self.tabs = {}
        self.is_member = True
        self.is_paused = False
        # By the animal: the amount, the "without", and the papers that have come since it was added.
        self.watches = {}
        self.note = None
        self.comments = {}
        self.cards = Counter()
        self.comments_read = Counter()


class Walk:
    def __init__(self, seed, clock, mailbox):
        self.random = random.Random(seed)
        self.clock = clock
        self.mailbox = mailbox
        self.numbers = count(10)
        self.people = [Person("ada"), Person("wei")]
        # A third member keeps the lab in being.
        self.lab = start_lab(make_reader("lead@example.org", []), "Lab").lab
        for person in self.people:
            Member.objects.create(lab=self.lab, subscriber=person.reader)
        self.papers = []
        self.paper_comes(None)

    def paper_comes(self, _):
        number, animal = next(self.numbers), self.random.choice(ANIMALS)
        self.papers.append(make_paper(f"2603.000{number}", f"Burrow{number} of {animal}"))
        for person in self.people:
            if animal in person.watches:
                person.watches[animal]["papers"].add(f"Burrow{number}")

    def watch(self, person):
        animal = self.random.choice(ANIMALS)
        add_row(unsaved_watch(person.reader, "search", animal))
        person.watches.setdefault(animal, {"amount": "every", "without": set(), "papers": set()})

    def change_watch(self, person):
        if row := self._some_watch(person):
            tab, chosen = self._tab(person, f"/me/following/{row.key}"), person.watches[row.text]
            shown = lxml.html.fromstring(tab.text).cssselect("form.panel")[-1].fields
            if self.random.random() < 0.5:
                chosen["amount"] = "every" if shown["amount"] == "same_day" else "same_day"
                self._press(person, tab, "Save", amount=chosen["amount"])
            else:
                chosen["without"].add(word := f"unrelated{next(self.numbers)}")
                self._press(person, tab, "Save", without=f"{shown['without']}\n{word}")

    def drop_watch(self, person):
        if row := self._some_watch(person):
            person.browser.post(f"/me/watches/{row.pk}/remove")
            del person.watches[row.text]

    def write_note(self, person):
        if person.note is None:
            person.browser.post(f"/me/save/{self.papers[0].pk}", {"save": 1})
            person.note = set()
        tab = self._tab(person, f"/me/collect/{self.papers[0].pk}")
        person.note.add(line := f"Thought {next(self.numbers)}")
        self._press(person, tab, "Keep", note=f"{lxml.html.fromstring(tab.text).find('.//textarea').value}\n{line}")

    def keep_note_unchanged(self, person):
        if person.note is not None:
            self._press(person, self._tab(person, f"/me/collect/{self.papers[0].pk}"), "Keep")

    def share(self, person):
        if person.is_member:
            paper = self.random.choice(self.papers[:3])
            tab = self._tab(person, f"/me/share/{paper.pk}")
            button = "Save the comment" if "Save the comment" in tab.text else "Share"
            if paper not in person.comments or self.random.random() < 0.5:
                person.comments[paper] = f"remark{next(self.numbers)}"
                self._press(person, tab, button, comment=person.comments[paper])
            else:
                self._press(person, tab, button)

    def unshare(self, person):
        if person.comments:
            paper = self.random.choice(list(person.comments))
            person.browser.post(f"/me/labs/{self.lab.pk}/papers/{paper.pk}", {"unshare": 1})
            del person.comments[paper]

    def leave_or_join(self, person):
        if person.is_member:
            leave(Member.objects.filter(subscriber=person.reader))
            person.comments.clear()
        else:
            Member.objects.create(lab=self.lab, subscriber=person.reader)
        person.is_member = not person.is_member

    def pause_or_resume(self, person):
        until = timezone.now().date() + timedelta(days=300)
        person.browser.post("/me/resume" if person.is_paused else "/me/pause", {"until": until})
        person.is_paused = not person.is_paused

    def hours_pass(self, _):
        """Mail is composed, and waits."""
        self.clock.shift(timedelta(hours=self.random.choice([3, 9, 18])))
        check_next_watches()
        queue_alerts()
        compose_all()

    def mail_goes(self, _):
        drain(WRITERS)
        for person, other in (self.people, self.people[::-1]):
            for mail in (one for one in self.mailbox if one.to == [person.reader.email]):
                assert not person.is_paused
                assert set(re.findall(r"Watching: (\w+)", mail.body)) <= person.watches.keys()
                comments = re.findall(r"remark\d+", mail.body)
                assert set(comments) <= set(other.comments.values() if person.is_member else ())
                person.comments_read.update(comments)
                for card in mail.body.split("\n* ")[1:]:
                    title = card.split()[0]
                    assert not person.cards[title] or "remark" in card
                    person.cards[title] += 1
        self.mailbox.clear()

    def check_what_is_stored(self):
        for person in self.people:
            rows = {row.text: (row.amount, set(row.without)) for row in list_of(person.reader) if row.is_every}
            assert rows == {animal: (one["amount"], one["without"]) for animal, one in person.watches.items()}
            notes = [set(one.note.splitlines()) for one in Saved.objects.filter(subscriber=person.reader)]
            assert notes == ([] if person.note is None else [person.note])
            shares = Share.objects.filter(member__subscriber=person.reader)
            assert {one.paper: one.comment for one in shares} == person.comments

    def check_that_all_was_told(self):
        for person in self.people:
            if person.is_paused:
                self.pause_or_resume(person)
        for _ in range(2):
            self.clock.shift(timedelta(days=1))
            self.hours_pass(None)
            self.mail_goes(None)
        for person, other in (self.people, self.people[::-1]):
            assert {title for one in person.watches.values() for title in one["papers"]} <= person.cards.keys()
            assert not person.is_member or {paper.title.split()[0] for paper in other.comments} <= person.cards.keys()
            assert set(person.comments_read.values()) <= {1}
        assert any(person.cards for person in self.people)

    def _some_watch(self, person):
        rows = [row for row in list_of(person.reader) if row.is_every]
        return self.random.choice(rows) if rows else None

    def _tab(self, person, path):
        """A new tab of that page, or the one that was opened first and never reloaded."""
        new = person.browser.get(path)
        assert new.status_code == 200
        return self.random.choice([person.tabs.setdefault(path, new), new])

    def _press(self, person, tab, button, **typed):
        """Sometimes twice, as by a double tap."""
        for _ in range(self.random.choice([1, 2])):
            assert press(person.browser, tab, button, **typed).status_code == 200


STEPS = {
    "paper_comes": 3,
    "watch": 2,
    "change_watch": 2,
    "drop_watch": 1,
    "write_note": 1,
    "keep_note_unchanged": 1,
    "share": 3,
    "unshare": 1,
    "leave_or_join": 0.5,
    "pause_or_resume": 0.5,
    "hours_pass": 3,
    "mail_goes": 2,
}


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_steps_loses_a_change_or_mails_an_untruth(db, clock, mailoutbox, seed):
    walk = Walk(seed, clock, mailoutbox)
    for step in walk.random.choices(list(STEPS), list(STEPS.values()), k=70):
        clock.shift(timedelta(minutes=10))
        # The limits have tests of their own.
        Tally.objects.all().delete()
        getattr(walk, step)(walk.random.choice(walk.people))
        walk.check_what_is_stored()
    walk.check_that_all_was_told()
