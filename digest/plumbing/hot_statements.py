"""Statements that run so often that writing and planning them would cost more than their work."""

import hashlib
import re
from datetime import datetime
from functools import cache
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from django.db import connections

_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


def update(statement: str, *values: str | int | datetime | None) -> bool:
    """Run an UPDATE, and return whether it changed any row. PostgreSQL plans it once for each connection."""
    database = connections["default"]
    adapt = database.ops.adapt_datetimefield_value
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            prepare, statement = _prepare_and_execute_sql(statement)
            if prepare not in (known := _prepared.setdefault(database.connection, set())):
                cursor.execute(prepare)
                known.add(prepare)
        cursor.execute(statement, [adapt(value) if isinstance(value, datetime) else value for value in values])
        return bool(cursor.rowcount)


@cache
def _prepare_and_execute_sql(statement: str) -> tuple[str, str]:
    name = f"hot_{hashlib.sha256(statement.encode()).hexdigest()[:16]}"
    numbers = count(1)
    numbered, total = re.subn("%s", lambda _: f"${next(numbers)}", statement)
    return f"PREPARE {name} AS {numbered}", f"EXECUTE {name} ({', '.join(['%s'] * total)})"
