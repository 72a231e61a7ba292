from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.models import Subscriber
from digest.jobs.progress_bars import progress_bar
from digest.library.reading_uploads import read_to_the_end
from digest.library.uploads import accept_file
from digest.management.base import ProductCommand


class Command(ProductCommand):
    help = "Add a reference manager's or a database's export, or a list of arXiv links or titles, to a reader's likes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, email: str, file: Path, **options: Any) -> None:
        reader = Subscriber.objects.filter(email=email.strip().lower()).first()
        if reader is None:
            raise CommandError(f"{email} is not a subscriber. Have them sign up, or use import_subscribers.")
        upload = accept_file(reader, file)
        with progress_bar(f"Reading {file}") as update:
            read_to_the_end(
                upload, lambda now: update(f"Reading: {now.handled:,} of {now.total:,}", now.handled, now.total)
            )
        for problem in upload.problems:
            self.stderr.write(problem)
        if upload.error:
            raise CommandError(f"{file}: {upload.error}")
        self.stdout.write(upload.report)
        if not upload.added + upload.repeated:
            raise CommandError("No entry could be used. Correct those above and import again.")
