"""The site and the schedule in one process.

The server is waitress because it does not fork, so the site, the schedule and the model can share that process. The
Celery deployment uses gunicorn.
"""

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
from digest.jobs.progress_bars import show_catching_up
from digest.jobs.workers import Worker, finish_turns
from digest.outbox import pausing
from digest.outbox.bounces import imap_mailbox
from digest.plumbing.jobs import Queue
from digest.plumbing.memory import share_freed_memory
from digest.references.reading import MAX_BYTES

WEB_THREADS = 8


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


def serve(listener: socket.socket, work: Sequence[Worker]) -> NoReturn:
    """Run until Ctrl-C or SIGTERM. Each worker has a thread, so a confirmation never waits behind a digest."""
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
        for worker in (*work, Worker(Queue.WEB)):
            threads[worker.name] = worker.start(stopping)
        if Queue.RANK in threads:
            threading.Thread(target=show_catching_up, daemon=True).start()
        server.run()
    stopping.set()
    # The message or the post in hand is finished.
    if Queue.MAIL in threads:
        threads[Queue.MAIL].join()
    finish_turns()
    Console(stderr=True).show_cursor()
    sys.stdout.flush()
    # The other jobs resume from the database, and Python's own exit would abort a thread that is inside torch.
    os._exit(0)


def whole_schedule() -> list[Worker]:
    # A restart is how a repaired setting arrives.
    pausing.bring_trial_forward()
    imap_mailbox.retry_now()
    return [Worker(Queue.FETCH), Worker(Queue.RANK), Worker(Queue.MAIL)]
