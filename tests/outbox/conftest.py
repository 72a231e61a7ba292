import pytest

from tests.support.outbox import queue_for


@pytest.fixture
def queue(db, clock):
    return queue_for("abc")
