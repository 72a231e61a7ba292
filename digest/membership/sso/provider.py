"""Calls to the provider, and its description and keys, which are kept for an hour."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.cache import cache

from digest.environment import LOCAL_HOSTS
from digest.membership.sso.configuration import is_safe_address
from digest.sources.http_client import Call, CallError, send

SECONDS_A_CALL = 10
MAX_REPLY_BYTES = 500_000
SECONDS_KEPT = 3_600
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class SignOnError(Exception):
    """Signing in did not work. Its text is for the operator, and holds no secret."""


class ProviderDownError(SignOnError):
    pass


def description(is_fresh: bool = False) -> dict[str, Any]:
    """The provider's discovery document. Raises SignOnError."""
    issuer = settings.OIDC_ISSUER.rstrip("/")
    key = f"sso-description/{hash(issuer)}"
    found: dict[str, Any] | None = None if is_fresh else cache.get(key)
    if found is None:
        found = ask(f"{issuer}/.well-known/openid-configuration", "its description")
        if str(found.get("issuer")).rstrip("/") != issuer:
            raise SignOnError(f"it calls itself {found.get('issuer')!r:.200}, which is not OIDC_ISSUER")
        if unusable := [name for name in _ENDPOINTS if not is_endpoint(found.get(name))]:
            raise SignOnError(f"its description has no https address for {unusable[0]}")
        cache.set(key, found, SECONDS_KEPT)
    return found


def signing_keys(is_fresh: bool = False) -> dict[str, Any]:
    """The provider's public keys. Raises SignOnError."""
    address = description()["jwks_uri"]
    key = f"sso-keys/{hash(address)}"
    found: dict[str, Any] | None = None if is_fresh else cache.get(key)
    if found is None:
        found = ask(address, "its keys")
        if not (isinstance(found.get("keys"), list) and found["keys"]):
            raise SignOnError("it lists no keys")
        cache.set(key, found, SECONDS_KEPT)
    return found


def is_endpoint(address: object) -> bool:
    is_local = urlsplit(settings.OIDC_ISSUER).hostname in LOCAL_HOSTS
    return isinstance(address, str) and is_safe_address(address, may_be_local=is_local)


def ask(address: str, wanted: str, headers: Mapping[str, str] | None = None, form: str = "") -> dict[str, Any]:
    """GET a JSON object, or POST the form for one. `wanted` names it in errors. Raises SignOnError."""
    sent = {"Accept": "application/json", **(headers or {})}
    if form:
        sent["Content-Type"] = "application/x-www-form-urlencoded"
    call = Call("POST" if form else "GET", address, SECONDS_A_CALL, MAX_REPLY_BYTES, headers=sent, content=form or None)
    try:
        reply = send(call)
    except CallError as error:
        raise ProviderDownError(f"asking for {wanted} failed: {error}") from error
    try:
        answer = json.loads(reply.body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict) or reply.status >= 500 or reply.status == 429:
        raise ProviderDownError(f"asking for {wanted} gave status {reply.status} and no usable answer")
    if not reply.is_success:
        raise SignOnError(f"asking for {wanted} gave status {reply.status} and {error_code(answer.get('error'))}")
    return answer


def error_code(given: object) -> str:
    """An OAuth error's code, fit for a log."""
    return given if isinstance(given, str) and re.fullmatch(r"\w{1,60}", given, re.ASCII) else "an unnamed error"
