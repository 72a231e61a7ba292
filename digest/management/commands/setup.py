from typing import Any

from digest.jobs.first_start import welcome_lines
from digest.management.base import ProductCommand
from digest.plumbing.schema import migrate


class Command(ProductCommand):
    help = "Migrate and make the operator's account, for a site that is not run by `serve`."
    needs_schema = False

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        self.stdout.write("\n".join(welcome_lines()))
