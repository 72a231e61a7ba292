"""A reader takes steps in any order, and the account always holds what a plain record of their choices holds."""

import random
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.access import key_of
from accounts.models import Subscriber
from accounts.tokens import Purpose
from digest.editions.composing import compose_all
from digest.feedback.models import Vote
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs.mailing import WRITERS
from digest.labs.members import invite, leave, start_lab
from digest.labs.models import Member
from digest.labs.sharing import share
from digest.membership.api_tokens import make_api_token
from digest.outbox.sender import drain
from digest.plumbing.models import Tally
from digest.reading_list.saving import annotate
from tests.support.factories import add_to_library, make_paper, make_reader, send_digests
from tests.support.pages import press
from tests.support.smtp import body, link_in
from tests.support.tables import tables_with

ADDRESS = "ada@example.org"
SUBJECTS = ["knots", "dark matter", "robot grasping", "qubits", "proteins", "glaciers"]
STORED = ["Alpha Paper", "Beta Paper", "Gamma Paper"]
TITLES = [*STORED, "Delta Unknown", "Epsilon Unknown"]


class Walk:
    """Each step is taken on the site, and noted in the attributes below."""

    def __init__(self, seed, smtp, clock):
        self.random = random.Random(seed)
        self.smtp = smtp
        self.clock = clock
        self.papers = {title: make_paper(f"paper-{number}", title) for number, title in enumerate(STORED)}
        self.state = "pending"
        self.interests = set()
        self.mutes = set()
        self.weekday = 0
        self.sign_ups = []
        self.uploads = {}
        self.cast = {}

    def sign_up(self):
        typed = {"interests": self.random.choice(["", *SUBJECTS])}
        if self.random.random() < 0.5:
            typed["only_adds"] = "1"
        else:
            typed |= {"mutes": self.random.choice(["", "survey"]), "weekday": self.random.choice([0, 0, 2, 4])}
        Client().post("/subscribe", {"email": ADDRESS, **typed})
        drain(WRITERS)
        self.sign_ups.append((link_in(self.smtp.messages[-1], "confirm"), typed))

    def confirm(self):
        if self.sign_ups:
            browser = Client()
            press(browser, browser.get(self.random.choice(self.sign_ups)[0]), "Confirm")
            self._take_up_sign_ups()

    def add(self):
        interest = self.random.choice(SUBJECTS)
        self._post("/me/interests", interest=interest)
        self.interests.add(interest)

    def pause(self):
        self._post("/me/pause", until=timezone.now().date() + timedelta(days=300))
        if self.state == "active":
            self.state = "paused"

    def leave(self):
        self._post("/me/leave")
        if self.state != "unsubscribed":
            self.sign_ups = []
        self.state = "unsubscribed"

    def come_back(self):
        self._post("/me/resume")
        if self.state not in ("active", "paused"):
            self._take_up_sign_ups()
        self.state = "active"

    def upload(self):
        titles = self.random.sample(TITLES, 3)
        self.uploads[add_to_library(self.reader, "\n".join(titles)).pk] = titles

    def remove(self):
        if self.uploads:
            upload_id = self.random.choice(list(self.uploads))
            self._post(f"/me/library/{upload_id}/remove")
            del self.uploads[upload_id]

    def vote(self):
        title = self.random.choice(STORED)
        choice = self.random.choice(["more", "less"])
        self._post(f"/me/rate/{self.papers[title].pk}", choice=choice)
        self.cast[title] = choice == "more"

    def undo(self):
        title = self.random.choice(STORED)
        self._post(f"/me/rate/{self.papers[title].pk}", choice="undo")
        self.cast.pop(title, None)

    @property
    def reader(self):
        return Subscriber.objects.get(email=ADDRESS)

    def held(self):
        reader = self.reader
        votes = sorted(Vote.objects.values_list("title", "liked"))
        return reader.state, sorted(reader.interests), sorted(reader.mutes), reader.weekday, votes

    def chosen(self):
        votes = {title: True for titles in self.uploads.values() for title in titles} | self.cast
        return self.state, sorted(self.interests), sorted(self.mutes), self.weekday, sorted(votes.items())

    def _post(self, path, **fields):
        """Sometimes twice, as by a double tap."""
        browser = Client()
        browser.cookies["reader"] = key_of(self.reader, Purpose.BROWSER)
        for _ in range(self.random.choice([1, 2])):
            assert browser.post(path, fields).status_code == 302

    def _take_up_sign_ups(self):
        for _, typed in self.sign_ups:
            self.interests |= {typed["interests"]} - {""}
            self.mutes |= {typed.get("mutes", "")} - {""}
            self.weekday = typed.get("weekday") or self.weekday
        self.sign_ups = []
        if self.state != "paused":
            self.state = "active"


STEPS = ["sign_up", "confirm", "add", "pause", "leave", "come_back", "upload", "remove", "vote", "undo"]


@pytest.mark.parametrize("seed", range(8))
def test_no_order_of_steps_loses_a_choice(db, clock, smtp, parsing_in_this_process, seed):
    walk = Walk(seed, smtp, clock)
    steps = ["sign_up", *walk.random.choices(STEPS, k=60)]
    for count, step in enumerate(steps, 1):
        clock.shift(timedelta(minutes=10))
        # The limits on mail have tests of their own.
        Tally.objects.all().delete()
        getattr(walk, step)()
        assert walk.held() == walk.chosen(), steps[:count]


def leave_traces_in_labs(reader):
    """With members and ex-members, in their digests both sent and queued, and in invitations both ways."""
    member = start_lab(reader, "Knot Lab")
    share(member, make_paper("2603.00001", "On knots"), "A zebrafinch remark")
    for names, then in ((["stays", "left"], send_digests), (["waits", "removed"], lambda: compose_all(True))):
        _, gone = (Member.objects.create(lab=member.lab, subscriber=make_reader(f"{one}@example.org")) for one in names)
        then()
        leave([gone])
    start_lab(reader, "Zebrafinch Lab")
    invite(member, "friend@example.org")
    invite(start_lab(gone.subscriber, "Rope Lab"), reader.email)


@pytest.mark.parametrize("by_operator", [False, True])
def test_no_table_holds_the_words_of_a_deleted_reader(sample_papers, client, admin_client, smtp, by_operator):
    address = "zebrafinch@example.org"

    def sign_up(button, **typed):
        client.post("/subscribe", {"email": address, **typed})
        drain(WRITERS)
        press(client, client.get(link_in(smtp.messages[-1], "confirm")), button)
        send_digests()

    sign_up("Confirm", interests="zebrafinch galaxy formation", mutes="zebrafinch surveys")
    sign_up("Replace my interests", interests="zebrafinch video generation")
    reader = Subscriber.objects.get()
    Subscriber.objects.update(interests=["zebrafinch robots"])
    send_digests()
    add_to_library(reader, "A Zebrafinch Draft\nhttps://zebrafinch.example.org", "zebrafinch.txt")
    leave_traces_in_labs(reader)
    assert sum("A zebrafinch remark" in body(mail) for mail in smtp.messages) == 2
    add_row(unsaved_watch(reader, "search", "zebrafinch songs"))
    annotate(reader.pk, make_paper("2603.00002", "On ropes"), note="A zebrafinch note")
    make_api_token(reader, "A zebrafinch script", may_write=False)
    client.post("/me/address", {"email": "zebrafinch@example.com"})
    client.post("/subscribe", {"email": address, "interests": "zebrafinch knots"})
    client.post("/sign-in", {"email": address, "next": "/search?q=zebrafinch"})
    holding = set(tables_with("zebrafinch"))
    assert len(holding) >= 13
    assert not holding & {"editions_edition", "editions_pick"}
    if by_operator:
        admin_client.post(f"/admin/accounts/subscriber/{reader.pk}/delete/", {"post": "yes"}, follow=True)
    else:
        press(client, client.get("/me/delete"), "Delete everything")
    assert tables_with("zebrafinch") == []
    smtp.raw.clear()
    drain(WRITERS)
    assert [mail["To"] for mail in smtp.messages] == ["waits@example.org", "removed@example.org"]
    assert [mail for mail in smtp.messages if "zebrafinch" in body(mail)] == []
