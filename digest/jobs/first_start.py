"""What a first start sets up: the tables and the operator's account."""

import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from digest.errors import OperatorError
from digest.outbox import local_mailbox
from digest.plumbing.locks import lock
from digest.plumbing.schema import migrate, require_own_key

ADMIN_NAME = "admin"


def require_schema() -> None:
    """An empty database is set up; changing one that holds data is left to the operator."""
    with lock("migrate"):
        executor = MigrationExecutor(connection)
        is_behind = bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
    if is_behind and executor.loader.applied_migrations:
        raise OperatorError("The database is from an older version. Back it up, then run: inbox-papers migrate")
    if is_behind:
        migrate()
    require_own_key()


def admin_instructions() -> str:
    """Make the operator's account if there is none. Its password is shown this once."""
    with lock("migrate"):
        if operator := User.objects.filter(is_superuser=True).order_by("pk").first():
            return f"user {operator.username} (new password: inbox-papers changepassword {operator.username})"
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser(ADMIN_NAME, password=password)
    return f"user {ADMIN_NAME}, password {password} (shown only now)"


def welcome_lines() -> list[str]:
    lines = [f"Site:    {settings.SITE_URL}/", f"Admin:   {settings.SITE_URL}/admin/  {admin_instructions()}"]
    if local_mailbox.is_in_use():
        lines.append(f"Mailbox: {settings.SITE_URL}/admin/mailbox/  (mail stays here until EMAIL_URL is set)")
    return [*lines, f"Data:    {settings.DIGEST_DATA_DIR}"]
