"""The faults of the small drill. Each checks who got mail, what the dashboard said, and that its remedy works.

Django must be set up first.
"""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import lxml.html
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts.models import Subscriber
from benchmarks.servers import eventually
from benchmarks.sink import OK, Sink
from benchmarks.subscribers import address_of, make_all_due
from digest.editions.due import Round
from digest.outbox import pausing, send_queue
from digest.outbox.models import Delivery
from digest.plumbing import disk

UNKNOWN_USER = "550 5.1.1 No such user"
DEAD_IN_A_ROW = 7


class SmallSite:
    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.addresses: list[str] = []
        self.operator = Client(headers={"Host": "localhost"}, **{"wsgi.url_scheme": "https"})  # type: ignore[arg-type]
        self.operator.force_login(User.objects.create_superuser("drill"))

    def faults(self, may_fill_disk: bool) -> list[Callable[[], None]]:
        faults = [self.a_dead_run, self.everyone_called_unknown, self.greylisting, self.a_suspended_account]
        return [*faults, self.a_raising_reader, *([self.a_full_disk] if may_fill_disk else [])]

    def begin(self, count: int) -> None:
        Subscriber.objects.all().delete()
        self.sink.taken.clear()
        self.addresses = [address_of(number) for number in range(count)]
        Subscriber.objects.bulk_create(
            Subscriber(email=address, state="active", confirmed_at=timezone.now(), interests=["galaxy formation"])
            for address in self.addresses
        )
        self._repair()

    def end(self) -> None:
        """Every reader who is still subscribed has had exactly one digest."""
        has_bounces = Subscriber.objects.filter(state="bounced").exists()
        self._until_said("Nothing needs you" if has_bounces else "All is well")
        self._require_mail_to(list(Subscriber.objects.filter(state="active").values_list("email", flat=True)))

    def a_dead_run(self) -> None:
        """All but the last reader, up to seven."""
        dead = self.addresses[:-1][:DEAD_IN_A_ROW]
        self._send_while("RCPT", UNKNOWN_USER, dead)
        self._require_mail_to(self.addresses[len(dead) :])
        self._until_said(f"{len(dead)} bounced" if dead else "1 active")
        self._press("/admin/sending/bounces/", agreed="otherwise")

    def everyone_called_unknown(self) -> None:
        self._send_while("RCPT", UNKNOWN_USER, self.addresses)
        self._require_mail_to([])
        self._until_said(UNKNOWN_USER, "Settle the bounces")
        self._repair()
        self._press("/admin/sending/bounces/", agreed="yes")
        self._require_mail_to(self.addresses)

    def greylisting(self) -> None:
        self._send_while("RCPT", "450 4.7.1 Greylisted, come back in five minutes", self.addresses)
        self._require_mail_to([])
        self._until_said("Under way", f"{len(self.addresses)} deferred", "Greylisted", "Pause sending")
        self._repair()
        self._press("/admin/sending/again/")
        self._require_mail_to(self.addresses)

    def a_suspended_account(self) -> None:
        self._send_while("BODY", "554 Account suspended", self.addresses)
        self._require_mail_to([])
        self._until_said("1 thing needs you", "554 Account suspended")
        self._repair()
        if "Resume sending" in self.dashboard():
            self._press("/admin/sending/", action="resume")
        else:
            self._press("/admin/sending/retry/", agreed="yes")
        self._require_mail_to(self.addresses)

    def a_raising_reader(self) -> None:
        first = Subscriber.objects.filter(email=self.addresses[0])
        first.update(timezone="Mars/Olympus")
        self._send_while("RCPT", OK, [])
        self._require_mail_to(self.addresses[1:])
        self._until_said("Composing failed for 1 subscriber", "Mars/Olympus")
        first.update(timezone="UTC")
        self._press("/admin/sending/again/")
        self._require_mail_to(self.addresses)

    def a_full_disk(self) -> None:
        filler = settings.DIGEST_DATA_DIR / "filler"
        with filler.open("wb", buffering=0) as file:
            os.posix_fallocate(file.fileno(), 0, disk.free_bytes() - disk.NEARLY_FULL // 2)
            self._until_said("MB free. Make room")
            make_all_due()
            os.posix_fallocate(file.fileno(), 0, filler.stat().st_size + disk.free_bytes() - disk.FULL // 2)
            file.seek(0, os.SEEK_END)
            with suppress(OSError):
                while file.write(bytes(4_096)):
                    pass
        try:
            self._wake_workers()
            self._until_said("The disk with the site's data is full")
            self._require_honest_form()
        finally:
            filler.unlink()
        self._until_settled()
        self._require_mail_to(self.addresses)

    def dashboard(self) -> str:
        page = lxml.html.document_fromstring(self.operator.get("/admin/").text)
        [health] = page.cssselect(".health")
        return " ".join("".join(map(str, health.itertext())).split())

    def _send_while(self, step: str, reply: str, addresses: list[str]) -> None:
        self.sink.answer = lambda at, address: reply if at == step and address in addresses else OK
        make_all_due()
        self._until_settled()

    def _repair(self) -> None:
        self.sink.answer = lambda step, address: OK

    def _press(self, path: str, **fields: str) -> None:
        if self.operator.post(path, fields).status_code != 302:
            raise AssertionError(f"{path} was refused")
        self._until_settled()

    def _until_settled(self) -> None:
        """Until nothing is due, or sending has paused."""

        def is_settled() -> bool:
            if Round(timezone.now()).readers().exists():
                return False
            is_due = send_queue.due().exists() and not pausing.current()
            return not is_due and not Delivery.objects.filter(state=Delivery.State.SENDING).exists()

        self._wake_workers()
        eventually(is_settled)

    def _wake_workers(self) -> None:
        """Sooner than beat would."""
        if settings.REDIS_URL:
            from digest import tasks

            tasks.rank.delay()
            tasks.mail.delay()

    def _until_said(self, *phrases: str) -> None:
        def is_said() -> bool:
            said = self.dashboard()
            return all(phrase in said for phrase in phrases)

        eventually(is_said, seconds=60, every=0.3)

    def _require_honest_form(self) -> None:
        """A database may still have room in a file that it has already."""
        answer = self.operator.post("/sign-in", {"email": "nobody@example.org"})
        if answer.status_code != 302 and "disk is full" not in answer.text:
            raise AssertionError(f"A form was answered with {answer.status_code}")

    def _require_mail_to(self, addresses: list[str]) -> None:
        if self.sink.copies() != Counter(addresses):
            raise AssertionError(f"Mail went to {dict(self.sink.copies())}, and should have gone to {addresses}")
