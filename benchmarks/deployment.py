"""A whole deployment on this machine: PostgreSQL, Redis, a mail sink, and the workers as compose.yaml starts them."""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import django
import yaml

from benchmarks.servers import Postgres, Program, Redis
from benchmarks.sink import Sink
from digest import environment

ROOT = Path(__file__).resolve().parent.parent
PAPERS_A_WEEK = 5_000


@dataclass
class Deployment:
    postgres: Postgres
    redis: Redis
    sink: Sink
    log: Path
    running: ExitStack

    def start(self, *command: str) -> Program:
        program = Program([Path(sys.executable).parent / command[0], *command[1:]], self.log, cwd=self.log.parent)
        return self.running.enter_context(program)

    def start_service(self, name: str, *more_arguments: str) -> Program:
        services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
        return self.start(*shlex.split(services[name]["command"]), *more_arguments)

    def start_composer(self, number: int) -> Program:
        """One of several `rank` workers, each with one thread."""
        with patch.dict(os.environ, OMP_NUM_THREADS="1"):
            composer = self.start_service("rank", "--hostname", f"rank{number}@%h")
            composer.options["env"] = dict(os.environ)
        return composer


def add_paper_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stream", type=Path, help="real papers; without them, the demo's are ranked by words alone")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")


@contextmanager
def deployed(arguments: argparse.Namespace, on_sqlite: bool = False) -> Iterator[Deployment]:
    """With Django set up on it and a week of papers stored, but no worker started."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inbox-papers-benchmark-")))
        postgres = Postgres()
        redis = Redis(folder)
        sink = Sink()
        for server in (postgres, redis, sink):
            stack.enter_context(server)
        environment.isolate(folder)
        os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", PYTHONPATH=str(ROOT), DIGEST_SOURCES="none")
        os.environ["EMAIL_URL"] = f"smtp://127.0.0.1:{sink.port}"
        if not on_sqlite:
            os.environ.update(DATABASE_URL=postgres.url, REDIS_URL=redis.url)
        os.environ.update(SECRET_KEY="for this benchmark", SITE_URL="https://papers.example.org")
        os.environ["DIGEST_MODEL"] = "" if arguments.stream else "none"
        django.setup()
        store_papers(arguments.stream, arguments.vectors)
        yield Deployment(postgres, redis, sink, folder / "log", stack)


def store_papers(stream: Path | None, vectors: Path | None) -> None:
    from digest.demo.sample_papers import load_samples
    from digest.papers.embedding import embed_all_papers
    from digest.plumbing.schema import migrate

    migrate()
    if stream is None:
        load_samples()
        embed_all_papers()
        return
    from benchmarks.catalogue import fill
    from benchmarks.tasks import documents, load_papers, open_cache

    records = dict(list(load_papers(stream).items())[-PAPERS_A_WEEK:])
    fill(list(records.values()), open_cache(vectors).vectors(documents(records)), len(records), days=7)
