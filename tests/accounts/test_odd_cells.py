"""Cells that no mailing service means to export."""

import pytest
from django.core.exceptions import ValidationError

from accounts.csv_rows import read_subscriber


def test_a_time_with_endless_hours_is_no_date():
    with pytest.raises(ValidationError, match="is not a date"):
        read_subscriber({"email": "ada@example.org", "confirmedat": f"2026 {'7' * 40}h"}, {})
