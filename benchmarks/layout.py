"""How tall and how large digests of ten real papers are on a phone.

Four papers in ten have a made-up figure. None has a line on what it cites, which would add about 40 px. The height
depends on the fonts. Liberation Sans and Gelasio are as wide as Arial and Georgia, and a Linux machine without any of
those uses DejaVu.
"""

import argparse
import random
import statistics
import sys
import tempfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image
from playwright.sync_api import Route, sync_playwright

from benchmarks.inputs import open_site

if TYPE_CHECKING:
    from digest.outbox.letters import Letter

PHONE_WIDTH = 390
AIM = 3_000
PAPERS = 10


def letters_for(count: int) -> list["Letter"]:
    """Each reader has two to four topics, and every other one has liked five papers."""
    from django.utils import timezone

    from accounts.models import Subscriber, Topic
    from benchmarks.catalogue import give_figures
    from digest.editions.composing import compose_all
    from digest.editions.mail import digest_writer
    from digest.feedback.votes import record_vote
    from digest.outbox.models import Delivery
    from digest.papers.models import Paper

    chance = random.Random(0)
    topics, papers = list(Topic.objects.filter(needs_source="")), list(Paper.objects.order_by("pk"))
    for number in range(count):
        reader = Subscriber.objects.create(
            email=f"reader{number}@example.org", state=Subscriber.State.ACTIVE, next_due_at=timezone.now()
        )
        reader.topics.set(chance.sample(topics, chance.randint(2, 4)))
        for paper in chance.sample(papers, number % 2 * 5):
            record_vote(reader.pk, paper, liked=True)
    give_figures()
    compose_all()
    deliveries = list(Delivery.objects.select_related("subscriber"))
    return [letter for letter in map(digest_writer(deliveries), deliveries) if letter.html.count("<h3") == PAPERS]


def heights_of(letters: Sequence["Letter"], browser_path: str, has_images: bool) -> list[int]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": PHONE_WIDTH, "height": 800})
        page.route("**/*", _serve_blank_figure if has_images else lambda route: route.abort())
        heights = []
        for letter in letters:
            page.set_content(letter.html)
            if page.evaluate("document.documentElement.scrollWidth") > PHONE_WIDTH:
                sys.exit(f"This digest is wider than a phone: {letter.subject}")
            heights.append(page.evaluate("document.documentElement.scrollHeight"))
    return heights


def _serve_blank_figure(route: Route) -> None:
    width, height = map(int, Path(route.request.url).stem.split("x"))
    Image.new("L", (width, height)).save(drawn := BytesIO(), "PNG")
    route.fulfill(body=drawn.getvalue(), content_type="image/png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--papers", type=int, default=5_000)
    parser.add_argument("--readers", type=int, default=200)
    parser.add_argument("--browser", default="/usr/bin/chromium")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        open_site(arguments, Path(folder))
        letters = letters_for(arguments.readers)
    print(f"{len(letters)} digests; the largest has {max(one.encoded_size for one in letters) / 1_000:.0f} kB")
    for has_images in (True, False):
        heights = heights_of(letters, arguments.browser, has_images)
        print(
            f"Images {'on' if has_images else 'off'}: median {statistics.median(heights):,.0f} px, "
            f"tallest {max(heights):,} px, {sum(one <= AIM for one in heights) / len(heights):.0%} within {AIM:,}"
        )


if __name__ == "__main__":
    main()
