import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from digest.jobs.progress_bars import progress_bar
from digest.management.base import ProductCommand
from digest.ranking.vector_cache import VectorCache
from digest.recommend.from_files import rank_files

MAX_TOP = 1_000


class Command(ProductCommand):
    help = "Rank candidates for the readers in a file, with no database. Prints JSON Lines."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--library", type=Path, required=True, metavar="F", help="the papers that likes point to")
        parser.add_argument("--candidates", type=Path, required=True, metavar="F", help="the papers to rank")
        parser.add_argument(
            "--readers",
            type=Path,
            required=True,
            metavar="F",
            help="id, typed, interests, liked, disliked; or id, draft",
        )
        parser.add_argument("--top", type=int, default=10, metavar="N", help="papers a reader (default: %(default)s)")
        parser.add_argument("--digest", action="store_true", help="print only the papers that a digest would hold")
        parser.add_argument("--vectors", type=Path, metavar="F", help="an .npz cache to create or extend")

    def handle(self, *args: Any, top: int, vectors: Path | None, **options: Any) -> None:
        if not 1 <= top <= MAX_TOP:
            raise CommandError(f"--top must be from 1 to {MAX_TOP:,}.")
        with progress_bar("Ranking") as update:
            cache = VectorCache(
                vectors,
                settings.DIGEST_MODEL,
                settings.DIGEST_DEVICE,
                lambda done, total: update(f"Embedding papers: {done:,} of {total:,}", done, total),
            )
            files = options["library"], options["candidates"], options["readers"]
            ranked = 0
            found = rank_files(
                *files, top, cache, self.stderr.write, options["digest"], settings.DIGEST_MULTILINGUAL_MODEL
            )
            for reader, papers in found:
                self.stdout.write(json.dumps({"id": reader.id, "papers": papers}))
                ranked += 1
        if not ranked:
            raise CommandError(f"{options['readers']} has no readers. Write a JSON object with an id on each line.")
