"""Making the tables, and checking that the database belongs with the signing key."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils.crypto import salted_hmac

from accounts.models import Subscriber
from digest import environment
from digest.plumbing.locks import lock
from digest.plumbing.models import KeyPrint


def migrate() -> None:
    with lock("migrate"):
        call_command("migrate", interactive=False, verbosity=0)


def key_print() -> str:
    return salted_hmac("inbox-papers.key-print", "", algorithm="sha256").hexdigest()


def require_own_key() -> None:
    """A database outside the data folder may outlast the key in it. Setting SECRET_KEY is the operator's own choice."""
    if KeyPrint._meta.db_table not in connection.introspection.table_names():
        return
    keyed_hash = key_print()
    known = KeyPrint.objects.values_list("keyed_hash", flat=True).first()
    if known == keyed_hash:
        return
    if known and not environment.text("SECRET_KEY") and Subscriber.objects.exists():
        raise environment.lost_key(settings.DIGEST_DATA_DIR)
    KeyPrint.objects.update_or_create(pk=1, defaults={"keyed_hash": keyed_hash})
