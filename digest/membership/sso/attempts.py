"""One trip to the provider and back."""

import secrets
import time
from dataclasses import dataclass, field
from datetime import timedelta

from digest.rendering.links import site_link

ATTEMPT_LIFE = timedelta(minutes=30)


@dataclass(frozen=True)
class Attempt:
    # The page that the person was going to.
    destination: str = ""
    state: str = field(default_factory=lambda: secrets.token_hex(16))
    nonce: str = field(default_factory=lambda: secrets.token_hex(16))
    # PKCE's secret.
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    started_at: float = field(default_factory=lambda: time.time())


def redirect_uri() -> str:
    return site_link("sso-return")
