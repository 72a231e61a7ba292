"""Whom a request is counted against. A campus shares one address, so a reader is counted alone."""

from django.http import HttpRequest

from digest.membership.api_tokens import find_api_token
from digest.membership.models import ApiToken
from digest.web.proxies import client_of
from digest.web.reader_cookie import reader_of
from digest.web.refusals import is_for_the_api


def asker_of(request: HttpRequest, by_token: bool = False) -> str:
    if is_for_the_api(request) and (token := api_token_of(request)):
        return f"token-{token.pk}" if by_token else f"reader-{token.subscriber_id}"
    if reader := reader_of(request):
        return f"reader-{reader.pk}"
    return client_of(request)


def api_token_of(request: HttpRequest) -> ApiToken | None:
    known = vars(request)
    if "api_token" not in known:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        known["api_token"] = find_api_token(secret) if scheme.lower() == "bearer" else None
    token: ApiToken | None = known["api_token"]
    return token
