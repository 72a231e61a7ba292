"""Whether the site's address will serve its readers. `doctor` and the dashboard both ask."""

from urllib.parse import urlsplit

from django.conf import settings

from digest.environment import is_local


def is_address_local() -> bool:
    return is_local(urlsplit(settings.SITE_URL).hostname or "")


def doubt_about_address() -> str:
    """What is wrong with the address, and the remedy; empty if nothing is."""
    if is_address_local():
        text = f"Links in mail lead to {settings.SITE_URL}, and localhost is each reader's own machine."
        return f"{text} For real mail, set SITE_URL to the site's public address."
    if not settings.SITE_URL.startswith("https:"):
        return "SITE_URL is not https, so Gmail and Yahoo offer no one-click unsubscribe. Use an HTTPS proxy."
    if not settings.TRUSTED_PROXIES:
        return "All visitors share one rate limit. Put your proxy's address into TRUSTED_PROXIES."
    return ""
