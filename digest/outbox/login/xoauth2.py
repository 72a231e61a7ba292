"""What SMTP and IMAP have in common when they log in with a token."""

import base64
import re
from contextlib import suppress

from digest.outbox.login.token_server import Token, json_object
from digest.outbox.set_up_faults import Door, Fault

MECHANISM = "XOAUTH2"


def credentials(user: str, token: Token) -> bytes:
    return f"user={user}\x01auth=Bearer {token.value}\x01\x01".encode()


def without_token(said: str, user: str, token: Token) -> str:
    """The server's words, less the token. A server may quote a line that it did not understand, or a part of it."""
    secrets = (token.value, base64.b64encode(credentials(user, token)).decode())
    for secret in secrets:
        said = said.replace(secret, "[token]")
    return re.sub(r"[\w+/=.~-]{16,}", lambda run: "[token]" if any(run[0] in one for one in secrets) else run[0], said)


def why_refused(token: Token, door: Door) -> Fault:
    """Microsoft refuses in the same words whatever is missing, but its token lists what has been consented to."""
    claims = _claims(token)
    # The tenant's id, which only Microsoft's tokens have.
    if "tid" not in claims:
        return door.token_refused
    roles = claims.get("roles")
    return door.no_service_principal if isinstance(roles, list) and door.permission in roles else door.no_consent


def _claims(token: Token) -> dict[str, object]:
    """What the token says of itself, if it is a JWT. The signature is not checked, since this only chooses advice."""
    with suppress(IndexError, ValueError):
        return json_object(base64.urlsafe_b64decode(token.value.split(".")[1] + "=="))
    return {}
