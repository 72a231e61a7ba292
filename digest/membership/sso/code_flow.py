"""The authorization code flow. Only this module imports Authlib, and it is itself imported at the first sign-in."""

from base64 import b64encode
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from authlib.integrations.base_client import OpenIDMixin
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from django.conf import settings
from joserfc.errors import BadSignatureError, JoseError

from digest.membership.sso import provider
from digest.membership.sso.attempts import Attempt, redirect_uri
from digest.membership.sso.claims import GOOGLE, MAX_SUBJECT, Person, read_person
from digest.membership.sso.provider import SignOnError

SCOPE = "openid email profile"
SECONDS_OF_CLOCK_SKEW = 120
# Public-key signatures alone, whatever the provider offers: "none" and shared secrets are not among them.
ALGORITHMS = [*(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)), "EdDSA", "Ed25519"]


class _TokenChecker(OpenIDMixin):  # type: ignore[misc]
    """Authlib's check of an ID token, fed by our own HTTP client."""

    def __init__(self) -> None:
        self.client_id = settings.OIDC_CLIENT_ID

    def load_server_metadata(self) -> dict[str, Any]:
        return {"id_token_signing_alg_values_supported": ALGORITHMS}

    def fetch_jwk_set(self, force: bool = False) -> dict[str, Any]:
        return provider.signing_keys(is_fresh=force)


def authorization_address(attempt: Attempt) -> str:
    """Where to send the browser. Raises SignOnError."""
    address: str = prepare_grant_uri(
        provider.description()["authorization_endpoint"],
        settings.OIDC_CLIENT_ID,
        "code",
        redirect_uri(),
        SCOPE,
        attempt.state,
        nonce=attempt.nonce,
        code_challenge=create_s256_code_challenge(attempt.verifier),
        code_challenge_method="S256",
    )
    return address


def redeem(code: str, attempt: Attempt) -> Person:
    """Exchange the code for the person who signed in. No token is kept. Raises SignOnError."""
    described = provider.description()
    tokens = _tokens_for(code, attempt, described)
    claims = _checked_claims(tokens, attempt.nonce, described["issuer"])
    if not claims.get("email"):
        claims = _with_user_info(claims, tokens, described)
    return read_person(described["issuer"], claims)


def _tokens_for(code: str, attempt: Attempt, described: dict[str, Any]) -> dict[str, Any]:
    fields = {"code": code, "code_verifier": attempt.verifier}
    headers = {}
    methods = str(described.get("token_endpoint_auth_methods_supported"))
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        fields |= {"client_id": settings.OIDC_CLIENT_ID, "client_secret": settings.OIDC_CLIENT_SECRET}
    else:
        login = f"{quote(settings.OIDC_CLIENT_ID, safe='')}:{quote(settings.OIDC_CLIENT_SECRET, safe='')}"
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    form = prepare_token_request("authorization_code", redirect_uri=redirect_uri(), **fields)
    tokens = provider.ask(described["token_endpoint"], "the token", headers, form)
    if not all(isinstance(tokens.get(name), str) for name in ("id_token", "access_token")):
        raise SignOnError("its answer lacks the ID token or the access token")
    return tokens


def _checked_claims(tokens: dict[str, Any], nonce: str, issuer: str) -> dict[str, Any]:
    # Google writes its name in either way.
    names = [issuer, GOOGLE.removeprefix("https://")] if issuer == GOOGLE else [issuer]
    wanted = {"iss": {"values": names}, "aud": {"values": [settings.OIDC_CLIENT_ID]}}

    def check() -> dict[str, Any]:
        return dict(_TokenChecker().parse_id_token(tokens, nonce, wanted, CodeIDToken, SECONDS_OF_CLOCK_SKEW))

    try:
        try:
            claims = check()
        except BadSignatureError:
            # Authlib fetches the keys again for an unknown id, but a new key may have the old id, or none.
            provider.signing_keys(is_fresh=True)
            claims = check()
    except JoseError as error:
        raise SignOnError(f"its ID token was refused: {str(error)!r:.200}") from error
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise SignOnError("its ID token or its keys could not be read") from error
    subject = claims["sub"]
    if not (isinstance(subject, str) and 0 < len(subject) <= MAX_SUBJECT and subject.isprintable()):
        raise SignOnError("its ID token has no usable subject")
    return claims


def _with_user_info(claims: dict[str, Any], tokens: dict[str, Any], described: dict[str, Any]) -> dict[str, Any]:
    """Some providers give the address only here. If that fails, the person can still confirm one by mail."""
    if provider.is_endpoint(address := described.get("userinfo_endpoint", "")):
        with suppress(SignOnError):
            info = provider.ask(address, "the address", {"Authorization": f"Bearer {tokens['access_token']}"})
            if info.get("sub") == claims["sub"]:
                # An address and the word that it is verified must come from the same answer.
                return {"name": claims.get("name"), "preferred_username": claims.get("preferred_username")} | info
    return claims
