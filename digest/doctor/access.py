"""Who can get in: a private site, and single sign-on."""

from collections.abc import Iterator

from django.conf import settings

from accounts.admission import our_domains
from digest.doctor.findings import Finding, fault, ok, warning
from digest.membership.sso import provider
from digest.membership.sso.attempts import redirect_uri
from digest.site_details.details import letterhead


def check_access() -> Iterator[Finding]:
    if settings.PRIVATE_SITE:
        others = f" and addresses at {our_domains()}" if settings.SIGNUP_DOMAINS else ""
        yield ok(f"The site is private. Only invited people{others} can join.")
        if not letterhead().contact:
            yield warning("Visitors are not told whom to ask for a place. Write a contact in the dashboard.")
    if settings.OIDC_ISSUER:
        yield ok(f"Register this redirect URI with the provider of single sign-on: {redirect_uri()}")
        yield _check_provider()


def _check_provider() -> Finding:
    try:
        provider.description(is_fresh=True)
        provider.signing_keys(is_fresh=True)
    except provider.SignOnError as error:
        return fault(f"The provider cannot be used: {error}. Check OIDC_ISSUER.")
    return ok("The provider answers. Only a sign-in can test OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.")
