"""Ask the token server for a token, with the client credentials grant (RFC 6749, section 4.4)."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from django.conf import settings
from django.utils import timezone

from digest.outbox import set_up_faults as faults
from digest.outbox import smtp_replies
from digest.outbox.login.oauth_app import GUID, OAuthApp
from digest.outbox.transport import LoginError
from digest.sources import http_client

MOST_SECONDS = 20
LARGEST_REPLY = 100_000
# Encoded, it still fits the 12,288 bytes that RFC 4954 allows for a line of a login.
LONGEST_TOKEN = 8_000
LONGEST_QUOTE = 200
USUAL_LIFE = timedelta(hours=1)
LONGEST_LIFE = timedelta(days=1)

# By Microsoft's AADSTS number, or else by the standard name of the error.
_FAULTS = {
    "7000222": faults.SECRET_EXPIRED,
    "7000215": faults.WRONG_SECRET,
    "700016": faults.UNKNOWN_APP,
    **dict.fromkeys(("90002", "900021", "900023"), faults.UNKNOWN_TENANT),
    **dict.fromkeys(("70011", "500011", "1002012", "invalid_scope"), faults.WRONG_SCOPE),
    **dict.fromkeys(("temporarily_unavailable", "server_error"), faults.TOKEN_SERVER_DOWN),
}


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    issued_at: datetime
    expires_at: datetime


def fetch_token(app: OAuthApp) -> Token:
    """A new token. Raises LoginError."""
    host = urlsplit(app.token_url).hostname
    asked_at = timezone.now()
    try:
        reply = http_client.send(_request(app))
    except http_client.CallError as error:
        raise LoginError(faults.TOKEN_SERVER_DOWN, f"{host}: {_quotable(str(error), app)}") from error
    answer = json_object(reply.body)
    value = answer.get("access_token")
    if reply.is_success and isinstance(value, str) and re.fullmatch(rf"[!-~]{{1,{LONGEST_TOKEN}}}", value):
        return Token(value, asked_at, asked_at + _life(answer.get("expires_in")))
    if error_name := answer.get("error"):
        said = _quotable(str(answer.get("error_description") or error_name), app)
        if fault := _fault_named(said, str(error_name), reply.status, app):
            raise LoginError(fault, said)
    fault = faults.TOKEN_SERVER_DOWN if _is_outage(reply.status) else faults.NOT_A_TOKEN_SERVER
    raise LoginError(fault, f"{host} answered with HTTP {reply.status}")


def json_object(raw: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(raw), dict):
            return parsed
    return {}


def _request(app: OAuthApp) -> http_client.Call:
    form = {"grant_type": "client_credentials", "client_id": app.client_id, "client_secret": app.secret}
    # It follows no redirect, which would take the secret elsewhere.
    return http_client.Call(
        "POST",
        app.token_url,
        seconds=min(settings.EMAIL_TIMEOUT or MOST_SECONDS, MOST_SECONDS),
        max_bytes=LARGEST_REPLY,
        headers={"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"},
        content=urlencode(form | ({"scope": app.scope} if app.scope else {})),
    )


def _life(expires_in: object) -> timedelta:
    # Some servers send the number as a string, and some send none.
    seconds = re.fullmatch(r"([1-9][0-9]{0,8})(\.[0-9]*)?", str(expires_in))
    return min(timedelta(seconds=int(seconds[1])), LONGEST_LIFE) if seconds else USUAL_LIFE


def _is_outage(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def _fault_named(said: str, error_name: str, status: int, app: OAuthApp) -> faults.Fault | None:
    number = re.search(r"AADSTS([0-9]+)", said)
    fault = _FAULTS.get(number[1] if number else "") or _FAULTS.get(error_name)
    if fault == faults.WRONG_SECRET and GUID.fullmatch(app.secret):
        return faults.SECRET_IS_AN_ID
    return fault or (None if _is_outage(status) else faults.APP_REFUSED)


def _quotable(words: str, app: OAuthApp) -> str:
    """The first sentence of the server's words, without the secret. Microsoft goes on with advice and trace ids."""
    for spelling in (app.secret, quote_plus(app.secret)):
        words = words.replace(spelling, "[secret]")
    return smtp_replies.tidy(words).partition(". ")[0][:LONGEST_QUOTE].rstrip(".")
