"""The site and the schedule in one process."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn
from urllib.parse import urlsplit

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from rich.console import Console
from waitress.server import create_server

from digest import environment
from digest.errors import OperatorError
from digest.jobs import stages
from digest.jobs.progress_bars import embed_with_progress, fetch_with_progress
from digest.outbox import pausing
from digest.papers.catalogue import recent_papers, why_not_ready
from digest.papers.fetching import fetch_due
from digest.plumbing.memory import share_freed_memory
from digest.references.reading import MAX_BYTES

WEB_THREADS = 8

log = logging.getLogger(__name__)


def listen(host: str, port: int | None) -> socket.socket:
    """Take the port before any link is made, so that without a SITE_URL the links lead to it."""
    site = urlsplit(settings.SITE_URL)
    if port is None:
        port = (site.port if site.scheme == "http" else None) or environment.DEFAULT_PORT
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise OperatorError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
    if not environment.text("SITE_URL"):
        settings.SITE_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
    return listener


def serve(listener: socket.socket, work: Sequence[stages.Stage]) -> NoReturn:
    """Run until Ctrl-C or SIGTERM. Each stage has a thread, so a confirmation never waits behind a fetch."""
    share_freed_memory()
    stopping = threading.Event()
    threads = {}
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=WEB_THREADS,
        # Below this, the site itself refuses what is too large, and says why.
        max_request_body_size=5 * MAX_BYTES,
        # TRUSTED_PROXIES decides whom to believe.
        clear_untrusted_proxy_headers=False,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        for stage in (*work, stages.WARM):
            threads[stage.name] = stage.start(stopping)
        server.run()
    stopping.set()
    if stages.MAIL.name in threads:
        threads[stages.MAIL.name].join()
    Console(stderr=True).show_cursor()
    sys.stdout.flush()
    # The other stages resume from the database, and Python's own exit would abort a thread that is inside torch.
    os._exit(0)


def whole_schedule() -> list[stages.Stage]:
    """Fetching and ranking take turns, which keeps the peak of memory low and the terminal readable."""
    # A restart is how a repaired setting arrives.
    pausing.bring_trial_forward()
    catch_up = stages.Stage("first fetch", _catch_up)
    has_caught_up = False

    def fetch_and_rank(should_stop: stages.ShouldStop) -> bool:
        nonlocal has_caught_up
        if not has_caught_up:
            has_caught_up = True
            catch_up.run(should_stop)
        return stages.FETCH.run(should_stop) | stages.RANK.run(should_stop)

    papers = stages.Stage("papers", fetch_and_rank, ("fetch", "rank"))
    return [papers, stages.LIBRARY, stages.SERVICES, stages.MAIL, stages.BOUNCES, stages.UPKEEP, stages.RETENTION]


def _catch_up(_: stages.ShouldStop) -> bool:
    if not why_not_ready():
        return False
    for report in fetch_with_progress(fetch_due):
        log.info("%s", report)
    embed_with_progress(only_recent=True, between_batches=stages.COMPOSE.run)
    if reason := why_not_ready():
        log.warning("Digests wait because %s.", reason)
    else:
        log.info("Ready, with %s papers from the last seven days.", f"{recent_papers().count():,}")
    return True
