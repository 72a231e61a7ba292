"""The memory of `serve` on a new site: through its first week of papers, when idle, and around a foreign interest.

It fetches from the sources that the environment names, so point those at a replay.

It begins as `benchmarks.first_digest` does, with a welcome and a library of 10,000 entries. It then waits until the
week is embedded, previews an interest in Spanish, and leaves the site alone.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import django
import httpx

from benchmarks.first_digest import INTERESTS, LIBRARY, empty_site, post, upload_library, welcome
from benchmarks.pages import serving
from benchmarks.servers import eventually, peak_megabytes, resident_megabytes
from benchmarks.tasks import load_papers
from digest.sources.records import PaperRecord

FOREIGN = "ondas gravitacionales de agujeros negros"
# Longer than a model is kept when nobody uses it.
IDLE_SECONDS = 330


def peak_during_upload(client: httpx.Client, pid: int, library: list[PaperRecord]) -> float:
    """A child process reads the file, so this counts both."""
    peak = 0.0
    with ThreadPoolExecutor(1) as aside:
        upload = aside.submit(upload_library, client, library)
        while not upload.done():
            peak = max(peak, resident_megabytes(pid))
            time.sleep(0.2)
    upload.result()
    return peak


def wait_until_idle(client: httpx.Client) -> None:
    from digest.papers.catalogue import why_not_ready
    from digest.papers.models import FittedSpace

    eventually(lambda: not why_not_ready() and FittedSpace.objects.exists(), seconds=3_600, every=2)
    post(client, "/preview", interests=INTERESTS).raise_for_status()
    time.sleep(30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="real papers, of which the first make the library")
    library = list(load_papers(parser.parse_args().stream).values())[:LIBRARY]
    with empty_site() as sink, serving() as (client, pid):

        def report(moment: str) -> None:
            print(f"{moment:40}{resident_megabytes(pid):6,.0f} MB, peak {peak_megabytes(pid):6,.0f} MB", flush=True)

        welcome(client, sink, time.monotonic())
        report("After the welcome digest")
        django.setup()
        print(f"The upload's peak, with its child process: {peak_during_upload(client, pid, library):,.0f} MB")
        report("After the library")
        wait_until_idle(client)
        report("Idle, with the week embedded")
        post(client, "/preview", interests=FOREIGN).raise_for_status()
        report("After an interest in Spanish")
        time.sleep(IDLE_SECONDS)
        report(f"{IDLE_SECONDS} s later")


if __name__ == "__main__":
    main()
