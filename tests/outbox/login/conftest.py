"""The servers start once, and each test finds them reset."""

import pytest

from digest.outbox.login import tokens
from tests.support.oauth import MAILBOX, OAuthMailServer, Tenant


@pytest.fixture(scope="session")
def running_tenant():
    with Tenant() as tenant:
        yield tenant


@pytest.fixture(scope="session")
def running_exchange(running_tenant):
    with OAuthMailServer(running_tenant) as server:
        yield server


@pytest.fixture
def tenant(running_tenant, settings, monkeypatch, certificate):
    # A file of one certificate also loads much faster than the usual ones.
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(tokens, "holder", tokens.TokenHolder())
    running_tenant.reset()
    settings.MAIL_OAUTH = running_tenant.app()
    return running_tenant


@pytest.fixture
def exchange(running_exchange, tenant, settings, db, clock):
    running_exchange.reset()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", running_exchange.port
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = MAILBOX, ""
    return running_exchange
