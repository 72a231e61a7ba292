"""What must hold between processes, on both databases."""

from itertools import pairwise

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
    any_site.status()
    request = f"arxiv_http().get('{source_server.url}/oai', {{}}, bytes)"
    code = f"from digest.papers.configured_sources import arxiv_http; {request}"
    jobs = [any_site.manage("shell", "-c", code) for _ in range(3)]
    assert [job.wait(200) for job in jobs] == [0, 0, 0]
    assert min(later.at - earlier.at for earlier, later in pairwise(source_server.requests)) >= 3
