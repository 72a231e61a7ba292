"""What all commands share: a failure prints its cause and the remedy, with no traceback."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, InterfaceError

from digest.errors import OperatorError
from digest.jobs.first_start import require_schema
from digest.plumbing import disk


class ProductCommand(BaseCommand):
    needs_schema = True
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def say(self, line: str) -> None:
        """Print a line and flush it, since a signal may end the process next."""
        self.stdout.write(line)
        self.stdout.flush()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_schema:
                require_schema()
            return super().execute(*args, **options)
        except OperatorError as error:
            raise CommandError(error) from error
        except (DatabaseError, InterfaceError) as error:
            if disk.is_from_a_full_disk(error):
                raise CommandError(f"The database's disk is full. {disk.REMEDY}") from error
            cause = " ".join(str(error).split())
            raise CommandError(f"The database failed: {cause}. Check DATABASE_URL or DIGEST_DATA_DIR.") from error
        except OSError as error:
            raise CommandError(f"{error}. Check the path, its permissions and the free space.") from error
