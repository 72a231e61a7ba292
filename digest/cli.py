"""The `inbox-papers` command, which `manage.py` also runs."""

import io
import os
import sys
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from django.core.management import execute_from_command_line

from digest.environment import isolate
from digest.errors import OperatorError
from digest.plumbing.memory import collect_garbage_seldom
from digest.version import VERSION


def main() -> None:
    collect_garbage_seldom()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "digest.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Titles hold characters that some terminals lack.
        sys.stdout.reconfigure(errors="replace")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command in ("version", "--version"):  # Django would give its own.
        print(VERSION)
        return
    with ExitStack() as cleanup:
        if command in ("help", "mcp", "rank") or {"-h", "--help", "--version"} & set(sys.argv):
            isolate(Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
        elif command == "demo":  # Its folder outlives it, with the saved digests.
            isolate(Path(tempfile.mkdtemp(prefix="inbox-papers-demo-")))
        try:
            import_module(os.environ["DJANGO_SETTINGS_MODULE"])
            execute_from_command_line(sys.argv)
        except OperatorError as error:
            sys.exit(str(error))
        except KeyboardInterrupt:
            sys.exit(130)
