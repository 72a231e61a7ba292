"""What the drill does to a deployment while a wave of digests is going out. Django must be set up first."""

import os
import random
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing

import redis
from django.db import connection
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import unsubscribe
from benchmarks.deployment import Deployment
from benchmarks.servers import Program, eventually
from benchmarks.sink import DROP, OK
from digest import tasks
from digest.outbox import pausing
from digest.outbox.models import Delivery

Wave = Sequence[int]


class Faults:
    """Each fault makes a wave of readers due, strikes at a seeded moment, and repairs what an init system would."""

    def __init__(self, site: Deployment, chance: random.Random, composers: int) -> None:
        self.site = site
        self.chance = chance
        self.beats = [site.start_service("beat") for _ in range(2)]
        self.composers = [site.start_composer(number) for number in range(composers)]
        self.mail = site.start_service("mail")
        self.connections_killed = 0
        self.leavers: set[str] = set()
        self.reply_to_all = {"MAIL": OK, "RCPT": OK}

    def all(self) -> list[Callable[[Wave], None]]:
        return [
            *(self.kill_the_composer_in_its_transaction, self.kill_the_mail_worker, self.kill_one_sender),
            *(self.terminate_the_mail_worker, self.kill_a_beat, self.deliver_tasks_twice, self.flush_redis),
            *(self.stop_redis, self.restart_postgresql, self.crash_postgresql, self.run_two_jobs_and_kill_one),
            *(self.leave_after_being_queued, self.refuse_the_sender, self.drop_every_connection),
            self.kill_composers_at_random,
        ]

    def kill_the_composer_in_its_transaction(self, wave: Wave) -> None:
        with closing(connection.copy()) as other, other.cursor() as cursor:
            cursor.execute("BEGIN; LOCK editions_pick IN SHARE MODE")
            _make_due(wave)
            blocked = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'editions_pick'::regclass"
            eventually(lambda: cursor.execute(blocked).fetchone(), seconds=300)
            for composer in self.composers:
                composer.stop()
        for composer in self.composers:
            composer.start()

    def kill_composers_at_random(self, wave: Wave) -> None:
        """The wave falls due in parts, so that several hold a claim at once."""
        for place, composer in enumerate(self.chance.sample(self.composers, len(self.composers))):
            _make_due(wave[place :: len(self.composers)])
            for _ in self.composers:
                tasks.rank.delay()
            time.sleep(self.chance.uniform(0, 1))
            _restart(composer, signal.SIGKILL)

    def kill_the_mail_worker(self, wave: Wave) -> None:
        self._well_into(wave)
        self.connections_killed += len(self.mail.children())
        _restart(self.mail, signal.SIGKILL)

    def kill_one_sender(self, wave: Wave) -> None:
        self._well_into(wave)
        self.connections_killed += 1
        os.kill(self.chance.choice(self.mail.children()), signal.SIGKILL)

    def terminate_the_mail_worker(self, wave: Wave) -> None:
        self._well_into(wave)
        self.mail.stop(signal.SIGTERM)
        if Delivery.objects.filter(subscriber__in=wave, state=Delivery.State.SENDING).exists():
            raise AssertionError("SIGTERM left a message in doubt")
        self.mail.start()

    def kill_a_beat(self, wave: Wave) -> None:
        self._well_into(wave)
        _restart(self.beats[0], signal.SIGKILL)

    def deliver_tasks_twice(self, wave: Wave) -> None:
        _make_due(wave)
        for task in (tasks.rank, tasks.mail) * 5:
            for _ in range(2):
                task.apply_async(task_id=f"{task.name}-again")

    def flush_redis(self, wave: Wave) -> None:
        self._well_into(wave)
        redis.Redis.from_url(self.site.redis.url).flushall()

    def stop_redis(self, wave: Wave) -> None:
        self._well_into(wave)
        _restart(self.site.redis, signal.SIGKILL, down_for=2)
        if any(program.process.poll() is not None for program in (*self.beats, *self.composers, self.mail)):
            raise AssertionError("A worker or beat died with Redis")

    def restart_postgresql(self, wave: Wave, how: signal.Signals = signal.SIGINT) -> None:
        self._well_into(wave)
        # A claim may be committed and its answer lost.
        self.connections_killed += len(self.mail.children())
        _restart(self.site.postgres, how, down_for=1)
        connection.close()

    def crash_postgresql(self, wave: Wave) -> None:
        self.restart_postgresql(wave, signal.SIGQUIT)

    def run_two_jobs_and_kill_one(self, wave: Wave) -> None:
        self.mail.stop(signal.SIGTERM)
        self._composed(wave)
        jobs = [self.site.start("inbox-papers", "send_digests") for _ in range(2)]
        self._well_into(wave)
        self.connections_killed += 1
        jobs[0].stop()
        jobs[1].process.wait()
        self.mail.start()

    def leave_after_being_queued(self, wave: Wave) -> None:
        pausing.pause_until_resumed()
        self._composed(wave)
        for reader in Subscriber.objects.filter(pk__in=self.chance.sample(wave, len(wave) // 5)):
            unsubscribe(reader.pk)
            self.leavers.add(reader.email)
        pausing.resume()

    def refuse_the_sender(self, wave: Wave) -> None:
        self._until_paused(wave, "MAIL", "550 5.7.1 This sender is not allowed")

    def drop_every_connection(self, wave: Wave) -> None:
        self._until_paused(wave, "RCPT", DROP)
        pausing.resume()

    def _until_paused(self, wave: Wave, step: str, reply: str) -> None:
        self.reply_to_all[step] = reply
        _make_due(wave)
        eventually(pausing.current)
        self.reply_to_all[step] = OK

    def _composed(self, wave: Wave) -> None:
        _make_due(wave)
        eventually(lambda: not Subscriber.objects.filter(pk__in=wave, last_sequence=0).exists(), seconds=300)

    def _well_into(self, wave: Wave) -> None:
        _make_due(wave)
        enough = self.chance.randint(1, len(wave) // 4)
        sent = Delivery.objects.filter(subscriber__in=wave, state="sent")
        eventually(lambda: sent.count() >= enough, seconds=300)


def _make_due(wave: Wave) -> None:
    Subscriber.objects.filter(pk__in=wave, last_sequence=0).update(next_due_at=timezone.now())


def _restart(program: Program, how: signal.Signals, down_for: float = 0) -> None:
    program.stop(how)
    time.sleep(down_for)
    program.start()
