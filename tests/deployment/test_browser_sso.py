"""A private site with single sign-on, in Chromium, against a provider that others wrote."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.db import connection

from digest.jobs.mailing import WRITERS
from digest.outbox.sender import drain
from tests.support import missing
from tests.support.browsing import ADDRESS, press
from tests.support.smtp import link_in

# The provider uses older parts of Authlib.
pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")


@pytest.fixture
def site_url(site_url, settings):
    settings.PRIVATE_SITE, settings.SIGNUP_DOMAINS = True, ["example.org"]
    return site_url


@pytest.fixture
def provider(site_url, settings, monkeypatch):
    """It is at localhost and the site at 127.0.0.1, so the browser takes them for two sites."""
    try:
        from oidc_provider_mock import run_server_in_thread
    except ImportError:
        missing("oidc-provider-mock is not installed")
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    with run_server_in_thread(require_client_registration=True, require_nonce=True) as server:
        settings.OIDC_ISSUER, settings.OIDC_NAME = f"http://localhost:{server.server_port}", "Example University"
        with httpx.Client(base_url=settings.OIDC_ISSUER) as provider:
            client = provider.post("/oauth2/clients", json={"redirect_uris": [f"{site_url}/sso/return"]}).json()
            provider.put("/users/grace", json={"email": "grace@example.org", "email_verified": True})
            provider.put("/users/ada", json={"email": ADDRESS})
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = client["client_id"], client["client_secret"]
        yield


def send_mail():
    """In a thread, since Django refuses queries beside Playwright's event loop."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(drain, WRITERS).result()
        thread.submit(lambda: connection.close()).result()


def sign_on(page, subject):
    page.get_by_role("link", name="Sign in with Example University").click()
    page.get_by_placeholder("sub").fill(subject)
    press(page, "Authorize")


def sign_out(page, site_url):
    page.goto(f"{site_url}/me/account")
    press(page, "Sign out")
    page.get_by_text("This browser is signed out").wait_for()


def test_signing_on_to_a_private_site(site_url, provider, smtp, page):
    # The provider's page asks a CDN for its style.
    page.context.route(re.compile(r"^(?!http://(127\.0\.0\.1|localhost):)"), lambda one: one.abort())
    page.goto(site_url)
    page.get_by_role("link", name="Sign in with Example University").click()
    press(page, "Deny")
    page.get_by_text("was cancelled or refused").wait_for()

    # A verified address, from a deep link.
    page.goto(f"{site_url}/me/saved?page=1")
    sign_on(page, "grace")
    press(page, "Continue as grace@example.org")
    page.wait_for_url(f"{site_url}/me/saved?page=1")
    page.go_back()
    page.get_by_text("You are signed in already").wait_for()
    page.get_by_text("You are not subscribed").wait_for()
    sign_out(page, site_url)

    # An address that the provider does not vouch for.
    sign_on(page, "ada")
    press(page, "Send me a link")
    page.get_by_text("Check your inbox").wait_for()
    send_mail()
    page.goto(link_in(smtp.to(ADDRESS)[0], "sso/confirm"))
    press(page, "Link and sign in")
    page.get_by_text("You are not subscribed").wait_for()
    sign_out(page, site_url)

    sign_on(page, "ada")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name=f"Remove {ADDRESS}").wait_for()
    send_mail()
    assert len(smtp.raw) == 1
