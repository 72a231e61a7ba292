import os
from datetime import UTC, datetime

import pytest

# A Wednesday.
NOW = datetime(2026, 3, 25, 12, tzinfo=UTC)


def missing(reason):
    if os.environ.get("REQUIRE_REAL_PARTS"):
        pytest.fail(reason)
    pytest.skip(reason)
