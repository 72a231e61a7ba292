"""The MAIL_OAUTH_ settings, checked at the start. No message quotes one, since a secret may be in the wrong place."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from digest.environment import LOCAL_HOSTS
from digest.errors import OperatorError

MICROSOFT_TOKEN_URL = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
EXAMPLES = {
    "EMAIL_URL": "smtp+tls://papers@example.edu@smtp.office365.com:587",
    "BOUNCE_MAILBOX_URL": "imaps://papers@example.edu@outlook.office365.com",
}
LONGEST_SETTING = 1_000
LONGEST_USER = 254
GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_DOMAIN = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+", re.IGNORECASE)


@dataclass(frozen=True)
class OAuthApp:
    token_url: str
    client_id: str
    secret: str = field(repr=False)
    scope: str = ""
    # Empty unless the app is Microsoft's.
    tenant: str = ""


def read_app(*, tenant: str, client_id: str, secret: str, token_url: str, scope: str) -> OAuthApp | None:
    """The app that the settings describe, or None if they are all unset."""
    needed = {"TENANT": tenant or token_url, "CLIENT_ID": client_id, "CLIENT_SECRET": secret}
    given = needed | {"TENANT": tenant, "TOKEN_URL": token_url, "SCOPE": scope}
    if not any(given.values()):
        return None
    if missing := [f"MAIL_OAUTH_{name}" for name, value in needed.items() if not value]:
        raise OperatorError(f"OAuth for mail is only partly set up. Also set {' and '.join(missing)}.")
    for name, value in given.items():
        if not _is_plain(value, LONGEST_SETTING):
            raise OperatorError(f"MAIL_OAUTH_{name} must be one line of at most {LONGEST_SETTING:,} ASCII characters.")
    if tenant and not (GUID.fullmatch(tenant) or _DOMAIN.fullmatch(tenant)):
        raise OperatorError("MAIL_OAUTH_TENANT must be the Directory (tenant) ID, or a domain such as example.edu")
    if tenant and not GUID.fullmatch(client_id):
        raise OperatorError(
            "MAIL_OAUTH_CLIENT_ID must be the Application (client) ID, like 00001111-aaaa-2222-bbbb-3333cccc4444"
        )
    if token_url:
        _check_token_url(token_url)
    token_url = token_url or MICROSOFT_TOKEN_URL.format(tenant=tenant)
    return OAuthApp(token_url, client_id, secret, scope or (MICROSOFT_SCOPE if tenant else ""), tenant)


def uses_token(app: OAuthApp | None, user: str | None, password: str | None) -> bool:
    """Whether this login is made with a token. One with a password keeps it, so a relay and a mailbox can differ."""
    return bool(app and user and not password)


def sends_with_token(app: OAuthApp | None, mail: Mapping[str, Any]) -> bool:
    """`mail` holds the settings of Django's that EMAIL_URL stands for."""
    return uses_token(app, mail.get("EMAIL_HOST_USER"), mail.get("EMAIL_HOST_PASSWORD"))


def check_logins(app: OAuthApp | None, mail: Mapping[str, Any], mailbox_url: str) -> None:
    """Refuse an address to which the token must not go."""
    if app and sends_with_token(app, mail):
        is_encrypted = bool(mail.get("EMAIL_USE_TLS") or mail.get("EMAIL_USE_SSL"))
        _check_login(app, "EMAIL_URL", mail["EMAIL_HOST_USER"], mail.get("EMAIL_HOST"), is_encrypted)
    url = urlsplit(mailbox_url)
    if app and uses_token(app, url.username, url.password):
        _check_login(app, "BOUNCE_MAILBOX_URL", unquote(url.username or ""), url.hostname, url.scheme != "imap")


def _check_login(app: OAuthApp, setting: str, user: str, host: str | None, is_encrypted: bool) -> None:
    example = EXAMPLES[setting]
    # With the host left out, the mailbox's domain would be taken for it, and would be handed the token.
    if not (host and _is_plain(user, LONGEST_USER)) or (app.tenant and "@" not in user):
        raise OperatorError(f"With OAuth, {setting} must name the mailbox's whole address and the host, like {example}")
    if not (is_encrypted or host in LOCAL_HOSTS):
        raise OperatorError(f"{setting} would send the OAuth token unencrypted. Write it like {example}")


def _check_token_url(text: str) -> None:
    with suppress(ValueError):
        url = urlsplit(text)
        is_local = url.scheme == "http" and url.hostname in LOCAL_HOSTS
        if is_local and {"http", "all"} & getproxies().keys() and not proxy_bypass(url.hostname or ""):
            raise OperatorError(
                f"A proxy would get the OAuth secret unencrypted. Add {url.hostname} to NO_PROXY, or use https in "
                "MAIL_OAUTH_TOKEN_URL."
            )
        if (is_local or url.scheme == "https") and url.hostname and url.port != 0 and "@" not in url.netloc:
            return
    raise OperatorError("MAIL_OAUTH_TOKEN_URL must be an https address, with no user or password in it.")


def _is_plain(text: str, longest: int) -> bool:
    return len(text) <= longest and text.isascii() and text.isprintable()
