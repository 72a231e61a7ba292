"""What a browser holds while it signs in. Readers have no session, so it is all in short-lived signed cookies."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse

from digest.membership.sso.attempts import ATTEMPT_LIFE, Attempt
from digest.membership.sso.claims import Person

PATH = "/sso/"
# Each attempt has a cookie of its own, so that tabs do not disturb each other.
ATTEMPT = "sso-attempt-"
ARRIVAL = "sso-arrival"
ARRIVAL_LIFE = timedelta(hours=1)
# With these two, all the cookies together fit the limit on a header.
MAX_ATTEMPTS = 3
MAX_DESTINATION = 600


@dataclass(frozen=True)
class Arrival:
    """Someone whom the provider has vouched for, and who has no linked account yet."""

    person: Person
    destination: str


def keep_attempt(request: HttpRequest, response: HttpResponse, attempt: Attempt) -> None:
    states = [name.removeprefix(ATTEMPT) for name in request.COOKIES if name.startswith(ATTEMPT)]
    earlier = filter(None, (attempt_of(request, state) for state in states))
    for old in sorted(earlier, key=lambda one: one.started_at)[: 1 - MAX_ATTEMPTS]:
        forget_attempt(response, old)
    _keep(response, ATTEMPT + attempt.state, asdict(attempt), ATTEMPT_LIFE)


def attempt_of(request: HttpRequest, state: str) -> Attempt | None:
    """The attempt with this state, if this browser began it lately."""
    held = _read(request, ATTEMPT + state, ATTEMPT_LIFE)
    return Attempt(**held) if held else None


def forget_attempt(response: HttpResponse, attempt: Attempt) -> None:
    response.delete_cookie(ATTEMPT + attempt.state, PATH, samesite="Lax")


def keep_arrival(response: HttpResponse, arrival: Arrival) -> None:
    _keep(response, ARRIVAL, asdict(arrival), ARRIVAL_LIFE)


def arrival_of(request: HttpRequest) -> Arrival | None:
    held = _read(request, ARRIVAL, ARRIVAL_LIFE)
    return Arrival(Person(**held["person"]), held["destination"]) if held else None


def forget_arrival(response: HttpResponse) -> None:
    response.delete_cookie(ARRIVAL, PATH, samesite="Lax")


def _keep(response: HttpResponse, name: str, value: dict[str, Any], life: timedelta) -> None:
    signed = signing.dumps(value, salt=_salt(name), compress=True)
    # Lax, since the browser comes back from the provider's site, or from a mail.
    response.set_cookie(
        name, signed, life, path=PATH, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
    )


def _read(request: HttpRequest, name: str, life: timedelta) -> dict[str, Any] | None:
    try:
        held: dict[str, Any] = signing.loads(request.COOKIES.get(name, ""), salt=_salt(name), max_age=life)
    except signing.BadSignature:
        return None
    return held


def _salt(name: str) -> str:
    return f"inbox-papers.{name}.{settings.OIDC_ISSUER}"
