"""From `serve` on an empty folder to a welcome digest, beside plainly embedding the week. Then a large library.

It fetches from the sources that the environment names, so point those at a replay.

The time for plain sentence-transformers is worked out from a sample of the week. Much of the wait for the welcome goes
on embedding, and on the three seconds that arXiv asks for between requests.
"""

import argparse
import email
import email.policy
import json
import os
import random
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import django
import httpx
import numpy as np

from benchmarks.pages import serving
from benchmarks.servers import eventually, peak_megabytes
from benchmarks.sink import Sink
from benchmarks.tasks import load_papers, open_cache
from digest import environment
from digest.ranking.encoder import DEFAULT_MODEL, Encoder
from digest.ranking.vector_cache import VectorCache
from digest.references.bibtex_export import to_bibtex
from digest.references.entries import Reference
from digest.sources.records import PaperRecord

SOURCE_SETTINGS = ("HF_PAPERS_URL", "ARXIV_OAI_URL", "ARXIV_API_URL")
INTERESTS = "diffusion models for video, quantum error correction"
LIBRARY = 10_000
EMBEDDED_PLAINLY = 600
READERS = 60


@contextmanager
def empty_site() -> Iterator[Sink]:
    sources = {name: os.environ[name] for name in SOURCE_SETTINGS}
    with tempfile.TemporaryDirectory() as folder, Sink() as sink:
        environment.isolate(Path(folder))
        os.environ.update(sources, DJANGO_SETTINGS_MODULE="digest.settings", EMAIL_URL=f"smtp://127.0.0.1:{sink.port}")
        yield sink


def post(client: httpx.Client, path: str, files: Any = None, **form: str) -> httpx.Response:
    headers = {"X-CSRFToken": client.cookies["csrftoken"], **({"HX-Request": "true"} if path == "/preview" else {})}
    return client.post(path, data=form, files=files, headers=headers)


def text_of(sink: Sink) -> str:
    body = email.message_from_bytes(sink.latest, policy=email.policy.default).get_body(("plain",))
    return str(body.get_content()) if body else ""


def welcome(client: httpx.Client, sink: Sink, start: float) -> float:
    post(client, "/subscribe", email="reader@example.org", interests=INTERESTS)
    eventually(lambda: sink.taken)
    post(client, re.findall(r"/confirm/\S+", text_of(sink))[0])
    eventually(lambda: sink.taken[1:], seconds=900)
    return time.monotonic() - start


def upload_library(client: httpx.Client, records: Sequence[PaperRecord]) -> None:
    from digest.feedback.models import Vote

    entries = (to_bibtex([Reference(title=one.title, authors=one.authors[:5])]) for one in records)
    abstracts = (re.sub(r"[{}\\]", "", one.abstract) for one in records)
    text = "".join(f"{entry[:-2]}abstract = {{{words}}}}}\n" for entry, words in zip(entries, abstracts, strict=True))
    start = time.monotonic()
    post(client, "/me/library", files={"file": ("library.bib", text)})
    eventually(Vote.objects.exists, every=0.5)
    eventually(lambda: "you liked" in client.get("/me").text.lower(), every=2)
    print(f"A library of {len(records):,} changes the picks after {time.monotonic() - start:.0f} s", flush=True)
    eventually(lambda: Vote.objects.count() > 256, every=0.5)
    print(f"  All the likes that count are in after {time.monotonic() - start:.0f} s", flush=True)
    eventually(lambda: Vote.objects.count() > 0.98 * len(records), seconds=1_800, every=1)
    print(f"  The rest after {time.monotonic() - start:.0f} s", flush=True)


def plain_seconds() -> float:
    from sentence_transformers import SentenceTransformer

    from digest.papers.models import Paper

    texts = [paper.document.text for paper in Paper.objects.all()]
    model = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    start = time.monotonic()
    model.encode(random.Random(0).sample(texts, EMBEDDED_PLAINLY))
    return (time.monotonic() - start) * len(texts) / EMBEDDED_PLAINLY


def compare_picks(cache: VectorCache, typed: list[str]) -> None:
    """For the one real welcome, and for made-up readers, each of whom is the first on the site."""
    from accounts.models import Topic
    from digest.papers.embedding import embed_all_papers
    from digest.papers.models import Paper
    from digest.recommend import Profile, recommend
    from digest.told.models import Pick

    chance = random.Random(0)
    topics = list(Topic.objects.filter(needs_source=""))
    profiles = [Profile(interests=chance.sample(typed, chance.randint(1, 3))) for _ in range(READERS // 2)]
    profiles += [Profile(topics=chance.sample(topics, chance.randint(1, 3))) for _ in range(READERS // 2)]
    papers = {paper.key: paper.document for paper in Paper.objects.all()}
    known = dict(zip((document.text for document in papers.values()), cache.vectors(papers), strict=True))
    encode = Encoder.encode

    def from_cache(encoder: Encoder, texts: Sequence[str], short: bool = False) -> Any:
        return np.stack([known[text] if text in known else encode(encoder, [text])[0] for text in texts])

    with patch.object(Encoder, "encode", from_cache):
        # A shortlist is ranked by itself, whatever else has been embedded before.
        early = [{one.paper.pk for one in recommend([profile], early=True)[0]} for profile in profiles]
        embed_all_papers()
        full = recommend([replace(profiles[0], interests=INTERESTS.split(", ")), *profiles])
    sent = set(Pick.objects.values_list("paper", flat=True))
    [own, *others] = [{one.paper.pk for one in picks} for picks in full]
    print(f"The welcome has {len(sent & own)} of the {len(own)} picks of the fully embedded site")
    shares = [len(got & wanted) / len(wanted) for got, wanted in zip(early, others, strict=True) if wanted]
    print(
        f"{len(shares)} made-up readers: {fmean(shares):.0%} of the picks; {sum(one >= 0.8 for one in shares)} have 80%"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="real papers, of which the first make the library")
    parser.add_argument("--typed", type=Path, required=True, help="lines of JSON, each with an interest as `typed`")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    arguments = parser.parse_args()
    library = list(load_papers(arguments.stream).values())[:LIBRARY]
    typed = [json.loads(line)["typed"] for line in arguments.typed.read_text().splitlines()]
    with empty_site() as sink:
        start = time.monotonic()
        with serving() as (client, pid):
            seconds = welcome(client, sink, start)
            print(f"The welcome digest came {seconds:.0f} s after the start", flush=True)
            django.setup()
            upload_library(client, library)
            print(f"Peak memory: {peak_megabytes(pid):,.0f} MB")
        plainly = plain_seconds()
        print(f"Plainly embedding the week takes {plainly:.0f} s, which is {plainly / seconds:.1f} times as long")
        compare_picks(open_cache(arguments.vectors), [text for text in typed if text.isascii() and len(text) < 100])


if __name__ == "__main__":
    main()
