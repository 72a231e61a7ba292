"""What a backup holds: a zip of a manifest, the signing key, and each table as a JSON array a row.

`manifest.json` names the migrations that were applied and each table's columns, `secret_key` is the key as text, and
`tables/NAME.jsonl` is one table.
"""

import base64
from collections.abc import Iterable
from datetime import date
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from digest.rendering.wording import counted

FORMAT = 1
MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"
# The largest row is a reader's upload, or the ranker's fitted arrays.
MAX_ROW_BYTES = 200_000_000
# They are about the processes of the moment.
_LEFT_OUT = {"dashboard_pulse", "dashboard_listupload", "editions_claim"}
# Links, cookies and picks name rows of these by their ids.
NAMED_IN_LINKS = (
    "accounts_subscriber",
    "editions_edition",
    "membership_confirmation",
    "membership_onetimelink",
    "labs_member",
    "labs_invitation",
    "labs_share",
    "watches_watch",
    "editions_label",
)

Migration = tuple[str, str]


def member_of(table: str) -> str:
    return f"tables/{table}.jsonl"


def tables_at(migrations: Iterable[Migration]) -> dict[str, Any]:
    """The models as they were with those migrations applied, so that a new version can back up an old database."""
    apps = MigrationLoader(connection).project_state(list(migrations)).apps
    return {
        model._meta.db_table: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table not in _LEFT_OUT and not model._meta.proxy
    }


def encode(value: object) -> str:
    """The text for a value that JSON has no form of. Django's own encoder would round times to the millisecond."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, date | UUID):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no form in a backup")


def needs_decoding(field: models.Field) -> bool:
    return isinstance(field, models.DateField | models.UUIDField | models.BinaryField | models.JSONField)


def describe_rows(rows: dict[str, int]) -> str:
    counts = {"subscriber": "accounts_subscriber", "paper": "papers_paper", "edition": "editions_edition"}
    return ", ".join(counted(rows.get(table, 0), noun) for noun, table in counts.items())
