"""What must hold between processes, on both databases."""

import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks.servers import Redis, eventually
from tests.support.processes import installed
from tests.support.smtp import HANG


def subscribe(site, count):
    rows = "".join(f"reader{number}@example.org,galaxy formation\n" for number in range(count))
    site.run("import_subscribers", site.write("list.csv", f"email,interests\n{rows}"), "--confirmed")
    site.run("fetch_papers")


def test_two_jobs_at_once_send_each_reader_one_digest(any_site, smtp):
    subscribe(any_site, 60)
    jobs = [any_site.manage("send_digests", "--all") for _ in range(2)]
    assert [job.wait(200) for job in jobs] == [0, 0], any_site.log.read_text()
    assert len(smtp.raw) == len({mail["To"] for mail in smtp.messages}) == 60


def test_a_kill_leaves_one_message_in_doubt_and_a_rerun_sends_the_rest(any_site, smtp):
    subscribe(any_site, 10)
    smtp.after_body["reader4@example.org"] = HANG
    job = any_site.manage("send_digests", "--all")
    assert smtp.is_hanging.wait(200)
    job.kill()
    job.wait()
    any_site.run("send_digests", "--all")
    assert len(smtp.raw) == len({mail["To"] for mail in smtp.messages}) == 10
    assert {state: count for state, count in any_site.status()["deliveries"].items() if count} == {
        "sent": 9,
        "unknown": 1,
    }


def test_arxiv_is_asked_once_in_three_seconds_by_all_processes_together(any_site, source_server):
    request = f"arxiv_http().get('{source_server.url}/oai', {{}}, bytes)"
    code = f"from digest.papers.configured_sources import arxiv_http; {request}"
    jobs = [any_site.manage("shell", "-c", code) for _ in range(3)]
    assert [job.wait(200) for job in jobs] == [0, 0, 0]
    assert min(later.at - earlier.at for earlier, later in pairwise(source_server.requests)) >= 3


def test_sigterm_finishes_the_message_in_hand_and_says_what_is_left(live_site, smtp):
    subscribe(live_site, 10)
    smtp.seconds_a_message = 2
    job = live_site.manage("send_digests", "--all")
    eventually(lambda: smtp.raw)
    job.terminate()
    assert job.wait(60) != 0
    deliveries = {state: count for state, count in live_site.status()["deliveries"].items() if count}
    assert deliveries == {"sent": len(smtp.raw), "queued": 10 - len(smtp.raw)}
    assert f"Stopped with {deliveries['queued']} waiting" in live_site.log.read_text()


def test_the_rate_the_cap_and_quotas_hold_for_all_processes_together(any_site, smtp):
    code = "from digest.membership.signup import *\nfor n in range(12): sign_up(f'a{n % 3}+{n}@example.org', Choices())"
    assert [job.wait(200) for job in [any_site.manage("shell", "-c", code) for _ in range(3)]] == [0] * 3
    any_site.env |= {"SEND_RATE": "300", "DAILY_CAP": "12"}
    assert [job.wait(200) for job in [any_site.manage("send_digests") for _ in range(3)]] == [0] * 3
    assert (len(smtp.raw), any_site.status()["deliveries"]["queued"]) == (12, 3 * 5 - 12)
    code = "print(*(one.attempted_at.timestamp() for one in Delivery.objects.exclude(attempted_at=None)))"
    turns = sorted(map(float, any_site.run("shell", "-v0", "-c", code).split()))
    assert min(later - earlier for earlier, later in pairwise(turns)) >= 0.2


@pytest.mark.longest
def test_the_fault_drill(site, postgres):
    installed(Redis, site.folder)
    # PostgreSQL may run as another user, who cannot enter the test's own folder.
    site.env["TMPDIR"] = tempfile.gettempdir()
    drill = subprocess.run(
        [sys.executable, "-m", "benchmarks.drill", "--readers", "400", "--composers", "2"],
        env=site.env,
        capture_output=True,
        text=True,
    )
    assert drill.returncode == 0, drill.stdout + drill.stderr
    assert "yes nobody got two" in drill.stdout


@pytest.mark.parametrize("options", ["--sqlite --readers 40", "--readers 4"], ids=["sqlite", "postgresql-and-celery"])
@pytest.mark.longest
def test_the_drill_on_small_sites(site, options):
    installed(Redis, site.folder)
    command = [sys.executable, "-m", "benchmarks.small_drill", *options.split()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        site.env["TMPDIR"] = folder
        # A small disk that only this process sees, where the system lets us mount one.
        mounted = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=800m tmpfs "$TMPDIR" && exec "$@"', "-"]
        if shutil.which("unshare") and subprocess.run([*mounted, "true"], env=site.env).returncode == 0:
            command = [*mounted, *command, "--fill-disk"]
        drill = subprocess.run(command, env=site.env, capture_output=True, text=True)
    assert drill.returncode == 0, drill.stdout + drill.stderr
    assert f"yes {options.split()[-1]} readers: a raising reader" in drill.stdout
