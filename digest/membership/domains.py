"""SIGNUP_DOMAINS: who may sign themselves up. The operator's imports are not held to it."""

from django.conf import settings
from django.core.exceptions import ValidationError


def require_allowed(address: str) -> str:
    """For a cleaned address; raises ValidationError. A domain admits those below it, as departments often are."""
    own = f".{address.rpartition('@')[2]}"
    if settings.SIGNUP_DOMAINS and not any(own.endswith(f".{domain}") for domain in settings.SIGNUP_DOMAINS):
        raise ValidationError(f"Use an address at {' or '.join(settings.SIGNUP_DOMAINS)}.")
    return address


def describe_domains() -> str:
    return f"This site is for addresses at {' or '.join(settings.SIGNUP_DOMAINS)}." if settings.SIGNUP_DOMAINS else ""
