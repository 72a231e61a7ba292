"""Making and finding the tokens with which programs act for a reader."""

import hashlib
import secrets

from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.models import Subscriber
from accounts.validation import clean_line
from digest.membership.models import ApiToken

MAX_TOKENS = 20
MAX_TOKEN_NAME = 80
# So that logs and secret scanners know one.
PREFIX = "ipt_"


def make_api_token(reader: Subscriber, name: str, may_write: bool) -> str:
    """Make a token and return its secret, which can be seen only this once. Raises ValidationError."""
    own = ApiToken.objects.filter(subscriber=reader)
    if not 0 < len(name := clean_line(name)) <= MAX_TOKEN_NAME:
        raise ValidationError(f"Give the token a name of up to {MAX_TOKEN_NAME} characters.")
    if own.filter(name=name).exists():
        raise ValidationError("You have a token of that name. If you did not copy it, revoke it and make another.")
    if own.count() >= MAX_TOKENS:
        raise ValidationError(f"A reader may have {MAX_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    own.create(subscriber=reader, name=name, hashed=_hash(secret), may_write=may_write)
    return secret


def find_api_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("subscriber").filter(hashed=_hash(secret)).first()
    if token and token.used_on != (today := timezone.now().date()):
        ApiToken.objects.filter(pk=token.pk).update(used_on=today)
    return token


def revoke_api_token(reader: Subscriber, token_id: int) -> None:
    ApiToken.objects.filter(subscriber=reader, pk=token_id).delete()


def _hash(secret: str) -> str:
    """The hash under which a token is stored. A fast one will do, since the secret is random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
