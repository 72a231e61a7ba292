"""Inserting many rows, several times as fast as `bulk_create`."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, connections, models


def insert_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert the rows into the table. The values must be as the database's driver takes them."""
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", rows)  # type: ignore[arg-type]
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def insert_objects(objects: Sequence[models.Model]) -> None:
    """Insert unsaved objects of one model. They do not learn their ids."""
    fields = _fields(objects[0])
    database = connections["default"]
    rows = ([_prepared(field, getattr(one, field.attname), database) for field in fields] for one in objects)
    insert_rows(objects[0]._meta.db_table, [field.column for field in fields], rows)


def insert_like(pattern: models.Model, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert a copy of the unsaved `pattern` for each row, with that row's values in `columns`."""
    others = [field for field in _fields(pattern) if field.column not in columns]
    same = [_prepared(field, getattr(pattern, field.attname), connections["default"]) for field in others]
    insert_rows(pattern._meta.db_table, [*columns, *(one.column for one in others)], ([*row, *same] for row in rows))


def _fields(row: models.Model) -> list[Any]:
    return [field for field in row._meta.concrete_fields if not field.primary_key]


def _prepared(field: Any, value: Any, database: Any) -> Any:
    if isinstance(value, str):
        # A choice is a str of another class, which PostgreSQL's driver would write by its name.
        return str(value)
    return value if value is None or isinstance(value, int) else field.get_db_prep_save(value, database)
