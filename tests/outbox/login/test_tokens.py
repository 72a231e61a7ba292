import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from digest.outbox import set_up_faults as faults
from digest.outbox.login import tokens
from digest.outbox.login.token_server import fetch_token
from digest.outbox.transport import LoginError
from tests.support.oauth import CLIENT_ID, EXPIRED, SECRET, entra_error
from tests.support.web_server import Reply


def test_a_token_is_kept_until_shortly_before_it_expires(tenant, clock):
    for minutes, issued in [(0, 1), (54, 1), (1, 2)]:
        clock.shift(timedelta(minutes=minutes))
        assert (tokens.holder.get()[0].value, len(tenant.issued)) == (tenant.issued[-1], issued)


def test_threads_ask_once_and_replace_a_refused_token_once(tenant):
    def replace(_):
        tokens.holder.forget(refused)
        return tokens.holder.get()[0]

    with ThreadPoolExecutor(8) as threads:
        [refused] = set(threads.map(lambda _: tokens.holder.get()[0], range(8)))
        [newer] = set(threads.map(replace, range(8)))
    assert tenant.issued == [refused.value, newer.value]
    assert (newer.value in repr(newer), SECRET in repr(tenant.app())) == (False, False)


def test_a_token_outlasts_a_short_outage_but_is_not_used_to_its_last_minute(tenant, clock):
    token = tokens.holder.get()[0]
    tenant.reply = Reply("Busy", 503)
    clock.shift(timedelta(minutes=56))
    assert ([tokens.holder.get()[0] for _ in range(3)], len(tenant.requests)) == ([token] * 3, 2)
    clock.shift(timedelta(minutes=3))
    with pytest.raises(LoginError, match="not answering properly"):
        tokens.holder.get()


@pytest.mark.parametrize(("said", "seconds"), [("600", 600), (None, 3_600), (-5, 3_600), (10**8, 86_400)])
def test_odd_lifetimes(tenant, said, seconds):
    tenant.reply = json.dumps({"access_token": "abc", "expires_in": said})
    token = fetch_token(tenant.app())
    assert token.expires_at - token.issued_at == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("reply", "changes", "fault"),
    [
        (EXPIRED, {}, faults.SECRET_EXPIRED),
        (None, {"secret": "mistyped"}, faults.WRONG_SECRET),
        (None, {"secret": CLIENT_ID}, faults.SECRET_IS_AN_ID),
        (None, {"scope": "SMTP.Send"}, faults.WRONG_SCOPE),
        (entra_error(700016, "Application was not found", "unauthorized_client", 400), {}, faults.UNKNOWN_APP),
        (entra_error(90002, "Tenant 'example.edu' not found", "invalid_request", 400), {}, faults.UNKNOWN_TENANT),
        (entra_error(7000112, f"Disabled, with {SECRET}"), {}, faults.APP_REFUSED),
        (Reply('{"error": "slow_down"}', 429), {}, faults.TOKEN_SERVER_DOWN),
        (Reply("x" * 200_000), {}, faults.TOKEN_SERVER_DOWN),
        (Reply("<h1>Welcome</h1>"), {}, faults.NOT_A_TOKEN_SERVER),
        (Reply("[" * 50_000), {}, faults.NOT_A_TOKEN_SERVER),
        (Reply('{"access_token": "two\\r\\nlines"}'), {}, faults.NOT_A_TOKEN_SERVER),
        (Reply("", 307, {"Location": "/token"}), {}, faults.NOT_A_TOKEN_SERVER),
    ],
)
def test_each_refusal_of_the_token_server_is_told_apart(tenant, reply, changes, fault):
    tenant.reply = reply
    with pytest.raises(LoginError) as raised:
        fetch_token(tenant.app(**changes))
    assert (raised.value.fault, len(tenant.requests)) == (fault, 1)
    assert [word for word in (SECRET, "Trace ID") if word in str(raised.value)] == []


def test_no_cause_can_be_taken_for_another():
    causes = [fault.cause for fault in faults.OF_SENDING]
    assert [cause for cause in causes if sum(other.startswith(cause) for other in causes) > 1] == []
