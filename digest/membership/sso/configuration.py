"""The OIDC settings. The settings module calls this one, so it imports no models."""

from urllib.parse import urlsplit

from django.conf import settings

from digest.environment import LOCAL_HOSTS
from digest.errors import OperatorError

MAX_SETTING = 500
ENTRA_HOSTS = ("login.microsoftonline.com", "login.microsoftonline.us", "login.partner.microsoftonline.cn")
_SHARED_TENANTS = ("common", "organizations", "consumers", "{tenantid}")


def check_sso_settings(issuer: str, client_id: str, client_secret: str) -> None:
    """Raise OperatorError unless the three are all empty, or all usable."""
    given = {"OIDC_ISSUER": issuer, "OIDC_CLIENT_ID": client_id, "OIDC_CLIENT_SECRET": client_secret}
    if not any(given.values()):
        return
    if missing := [name for name, value in given.items() if not value]:
        raise OperatorError(f"Single sign-on also needs {' and '.join(missing)}.")
    for name, value in given.items():
        if len(value) > MAX_SETTING or not value.isprintable():
            raise OperatorError(f"{name} must be one line of at most {MAX_SETTING} characters.")
    if not is_safe_address(issuer, may_be_local=True) or any(mark in issuer for mark in "?#@ "):
        raise OperatorError("OIDC_ISSUER must be a plain https address, such as https://accounts.google.com")
    if "/.well-known/" in issuer:
        raise OperatorError("OIDC_ISSUER must end before /.well-known/.")
    parts = urlsplit(issuer.lower())
    if parts.hostname in ENTRA_HOSTS and parts.path.strip("/").partition("/")[0] in _SHARED_TENANTS:
        raise OperatorError(f"OIDC_ISSUER must name one tenant: https://{parts.hostname}/TENANT_ID/v2.0")


def is_safe_address(address: str, may_be_local: bool) -> bool:
    """Whether secrets may be sent there: by https, or to this very machine."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    is_local = may_be_local and parts.scheme == "http" and parts.hostname in LOCAL_HOSTS
    return address.isprintable() and bool(parts.hostname) and (parts.scheme == "https" or is_local)


def provider_name() -> str:
    """What pages call the provider. Empty if single sign-on is off."""
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""
