"""Send and fetch many thousands of values, which as parameters or rows of their own would be slow or refused."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray


def among_numbers(values: Iterable[int]) -> RawSQL:
    """For a filter's `__in`."""
    return _among(list(values), "bigint")


def among_texts(values: Iterable[str]) -> RawSQL:
    """The texts must have no control characters."""
    return _among(list(values), "text")


def numbers_in(rows: QuerySet[Any], column: str) -> NDArray[np.int64]:
    """One column of numbers. The database joins them into one text, since a Python row for each is far slower."""
    sql, values = rows.order_by().values_list(column).query.sql_with_params()
    joined = "string_agg(number::text, ',')" if connection.vendor == "postgresql" else "group_concat(number)"
    with connection.cursor() as cursor:
        cursor.execute(f"WITH found (number) AS ({sql}) SELECT {joined} FROM found", values)
        return np.fromstring(cursor.fetchone()[0] or "", np.int64, sep=",")


def _among(values: list[int] | list[str], kind: str) -> RawSQL:
    listed = json.dumps(values, ensure_ascii=False)
    if connection.vendor == "postgresql":
        # An array's text is JSON's in other brackets, and is written several times as fast as the driver would.
        return RawSQL(f"SELECT unnest(%s::{kind}[])", [f"{{{listed[1:-1]}}}"])
    return RawSQL("SELECT value FROM json_each(%s)", [listed])
