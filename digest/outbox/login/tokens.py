"""The one token of this process, which SMTP and IMAP share. It is kept only in memory."""

import threading
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from digest.outbox.login.oauth_app import OAuthApp
from digest.outbox.login.token_server import Token, fetch_token
from digest.outbox.transport import LoginError

RENEWED_AHEAD = timedelta(minutes=5)
BETWEEN_FAILED_RENEWALS = timedelta(seconds=30)
# A message may take so long to hand over, and its token should outlast it.
LEAST_LEFT = timedelta(minutes=1)

Result = TypeVar("Result")


class TokenRefusedError(LoginError):
    """A mail server refused the token, and might take a newer one."""


class TokenHolder:
    def __init__(self) -> None:
        # Held during a request, so that threads which all need a token ask for it once.
        self._lock = threading.Lock()
        self._app: OAuthApp | None = None
        self._token: Token | None = None
        self._renew_at = timezone.now()

    def get(self) -> tuple[Token, bool]:
        """A token that is not about to expire, and whether it was fetched just now. Raises LoginError."""
        app = settings.MAIL_OAUTH
        assert app
        with self._lock:
            held = self._token if self._app == app else None
            if held and timezone.now() < self._renew_at:
                return held, False
            try:
                token = fetch_token(app)
            except LoginError:
                # A short outage of the token server need not stop the mail.
                if not held or held.expires_at - timezone.now() < LEAST_LEFT + BETWEEN_FAILED_RENEWALS:
                    raise
                self._renew_at = timezone.now() + BETWEEN_FAILED_RENEWALS
                return held, False
            self._app, self._token = app, token
            self._renew_at = token.expires_at - min(RENEWED_AHEAD, (token.expires_at - token.issued_at) / 2)
            return token, True

    def forget(self, refused: Token) -> None:
        """Drop the token, unless another thread has already replaced it."""
        with self._lock:
            if self._token is refused:
                self._token = None


holder = TokenHolder()


def with_token(log_in: Callable[[Token], Result]) -> Result:
    """Log in with the token. If one that we had kept is refused, try once more with a new one.

    A kept token may have been revoked, or may date from before an administrator gave consent.
    """
    token, is_new = holder.get()
    try:
        return log_in(token)
    except TokenRefusedError:
        if is_new:
            raise
        holder.forget(token)
    return log_in(holder.get()[0])
