"""These only read settings. Nothing connects to the hosts that they name."""

import os
import runpy

import pytest

from digest.errors import OperatorError
from tests.support.oauth import CLIENT_ID, SECRET, TENANT
from tests.support.processes import ROOT

APP = {"MAIL_OAUTH_TENANT": TENANT, "MAIL_OAUTH_CLIENT_ID": CLIENT_ID, "MAIL_OAUTH_CLIENT_SECRET": SECRET}
MAILBOX_URL = "smtp+tls://papers@example.edu@smtp.office365.com:587"


@pytest.fixture
def read_settings(monkeypatch, tmp_path):
    def read(**given):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(os, "environ", {"DIGEST_DATA_DIR": str(tmp_path), "SECRET_KEY": "key", **given})
        try:
            return runpy.run_path(str(ROOT / "digest/settings.py"))
        finally:
            monkeypatch.undo()

    return read


@pytest.mark.parametrize("user", ["papers@example.edu", "papers%40example.edu", "papers@example.edu:"])
def test_three_settings_are_enough_for_microsoft(read_settings, user):
    read = read_settings(**APP, EMAIL_URL=f"smtp+tls://{user}@smtp.office365.com:587")
    assert (read["EMAIL_HOST_USER"], read["EMAIL_HOST"]) == ("papers@example.edu", "smtp.office365.com")
    assert read["MAIL_OAUTH"].token_url == f"https://login.microsoftonline.com/{TENANT}/oauth2/v2.0/token"
    assert read["MAIL_OAUTH"].scope == "https://outlook.office365.com/.default"


def test_another_token_server_needs_no_tenant(read_settings):
    own = {"MAIL_OAUTH_TOKEN_URL": "https://id.example.edu/token", "MAIL_OAUTH_CLIENT_ID": "papers"}
    app = read_settings(**own, MAIL_OAUTH_CLIENT_SECRET=SECRET, EMAIL_URL="smtp+ssl://papers@mail.example.edu")
    assert (app["MAIL_OAUTH"].token_url, app["MAIL_OAUTH"].scope) == ("https://id.example.edu/token", "")
    assert (app["SEND_RATE"], app["MAIL_ALLOWANCE"].company) == (30, "")


@pytest.mark.parametrize(
    ("url", "more", "limits"),
    [
        ("papers@example.edu@mail.example.edu", APP, (30, 10_000, 3)),
        ("papers@example.edu:pw@SMTP.office365.com", {}, (30, 10_000, 3)),
        ("papers@example.edu@smtp.office365.com", APP | {"SEND_RATE": "90", "SEND_CONNECTIONS": "1"}, (90, 10_000, 1)),
        ("papers@example.edu:pw@smtp.gmail.com", {}, (None, 2_000, None)),
        ("papers@Gmail.com:pw@smtp.gmail.com", {}, (None, 500, None)),
        ("smtp-relay.gmail.com", {}, (None, 10_000, None)),
        # The token is then only for the bounce mailbox.
        ("papers:pw@relay.example.edu", APP, (None, None, None)),
    ],
)
def test_a_mailbox_brings_its_limits_unless_they_are_set(read_settings, url, more, limits):
    read = read_settings(**more, EMAIL_URL=f"smtp+tls://{url}:587")
    assert (read["SEND_RATE"], read["DAILY_CAP"], read["SEND_CONNECTIONS"]) == limits


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"MAIL_OAUTH_CLIENT_SECRET": ""}, "Also set MAIL_OAUTH_CLIENT_SECRET."),
        ({"MAIL_OAUTH_TENANT": "", "MAIL_OAUTH_CLIENT_ID": ""}, "set MAIL_OAUTH_TENANT and MAIL_OAUTH_CLIENT_ID."),
        ({"MAIL_OAUTH_TENANT": "common"}, "Directory (tenant) ID"),
        ({"MAIL_OAUTH_CLIENT_ID": SECRET}, "Application (client) ID"),
        ({"MAIL_OAUTH_CLIENT_SECRET": SECRET * 50}, "at most 1,000"),
        ({"MAIL_OAUTH_TOKEN_URL": "http://id.example.edu/token"}, "must be an https address"),
        ({"MAIL_OAUTH_TOKEN_URL": "http://127.0.0.1/token", "HTTP_PROXY": "http://127.0.0.1:9"}, "NO_PROXY"),
        ({"EMAIL_URL": MAILBOX_URL.replace("+tls", "")}, "EMAIL_URL would send the OAuth token unencrypted"),
        ({"BOUNCE_MAILBOX_URL": "imap://papers@example.edu@mail.example.edu"}, "BOUNCE_MAILBOX_URL would send"),
        ({"EMAIL_URL": "smtp+tls://papers@example.edu"}, "whole address and the host"),
        ({"BOUNCE_MAILBOX_URL": "imaps://a%01@example.edu@mail.example.edu"}, "whole address and the host"),
    ],
)
def test_a_wrong_setting_is_named_and_never_quoted(read_settings, changes, words):
    with pytest.raises(OperatorError) as raised:
        read_settings(**APP | {"EMAIL_URL": MAILBOX_URL} | changes)
    assert (words in str(raised.value), SECRET in str(raised.value)) == (True, False)
