import os
import socket
import time
from datetime import UTC, datetime

import pytest

# A Wednesday.
NOW = datetime(2026, 3, 25, 12, tzinfo=UTC)


def missing(reason):
    if os.environ.get("REQUIRE_REAL_PARTS"):
        pytest.fail(reason)
    pytest.skip(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
