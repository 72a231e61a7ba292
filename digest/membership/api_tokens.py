"""Making and finding the tokens with which programs act for a reader."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.admission import is_admitted
from accounts.models import Subscriber
from accounts.validation import clean_line
from digest.membership.models import ApiToken

MAX_TOKENS = 20
MAX_TOKEN_NAME = 80
# So that logs and secret scanners know one.
PREFIX = "ipt_"
SHOWN_AGAIN_FOR = timedelta(minutes=5)


@transaction.atomic
def make_api_token(reader: Subscriber, name: str, may_write: bool, form_key: str = "") -> str:
    """Make a token and return its secret, which is not stored. Raises ValidationError.

    The secret follows from `form_key`, a random value of the form, so that a double tap is shown the same one.
    """
    reader.refresh_from_db(from_queryset=Subscriber.objects.select_for_update())
    own = ApiToken.objects.filter(subscriber=reader)
    if not 0 < len(name := clean_line(name)) <= MAX_TOKEN_NAME:
        raise ValidationError(f"Give the token a name of up to {MAX_TOKEN_NAME} characters.")
    token = own.filter(name=name).first() or ApiToken(subscriber=reader, name=name, may_write=may_write)
    seed = repr((reader.pk, name, may_write, token.created_at.timestamp(), form_key or secrets.token_hex()))
    secret = PREFIX + salted_hmac("inbox-papers.api-token", seed, algorithm="sha256").hexdigest()
    if token.hashed == _hash(secret) and timezone.now() - token.created_at < SHOWN_AGAIN_FOR:
        return secret
    if token.pk:
        raise ValidationError("You have a token of that name. If you did not copy it, revoke it and make another.")
    if own.count() >= MAX_TOKENS:
        raise ValidationError(f"A reader may have {MAX_TOKENS} tokens. Revoke one first.")
    token.hashed = _hash(secret)
    token.save()
    return secret


def find_api_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("subscriber").filter(hashed=_hash(secret)).first()
    if token is None or not is_admitted(token.subscriber):
        return None
    if token.used_on != (today := timezone.now().date()):
        ApiToken.objects.filter(pk=token.pk).update(used_on=today)
    return token


def revoke_api_token(reader: Subscriber, token_id: int) -> None:
    ApiToken.objects.filter(subscriber=reader, pk=token_id).delete()


def _hash(secret: str) -> str:
    """The hash under which a token is stored. A fast one will do, since the secret is random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
