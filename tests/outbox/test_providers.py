"""django-anymail's own Postmark backend and webhook, against a server on loopback that answers as Postmark does."""

import json
from base64 import b64encode

import pytest

from accounts.models import Subscriber
from benchmarks.servers import free_port
from digest import environment
from digest.outbox import pausing
from digest.outbox.models import Delivery, Report
from digest.outbox.sender import drain
from tests.support.outbox import WRITERS, queue_for, states
from tests.support.raw_server import dripping, raw_server
from tests.support.web_server import Reply

SECRET = "hook:secret"


def accept(request):
    address = json.loads(request.body)["To"]
    return Reply(json.dumps({"ErrorCode": 0, "Message": "OK", "MessageID": f"id-{address}", "To": address}))


def refusal(status, code, message):
    return Reply(json.dumps({"ErrorCode": code, "Message": message}), status)


@pytest.fixture
def provider(source_server, settings, monkeypatch):
    own = {"POSTMARK_SERVER_TOKEN": "token", "POSTMARK_API_URL": source_server.url, "WEBHOOK_SECRET": SECRET}
    for name, value in {"EMAIL_URL": "anymail://postmark", "EMAIL_TIMEOUT": "2", "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    for name, value in own.items():
        monkeypatch.setenv(f"ANYMAIL_{name}", value)
    for name, value in {**environment.mail_settings(), "MAIL_PROVIDER": environment.mail_provider()}.items():
        setattr(settings, name, value)
    source_server.answer = accept
    return source_server


@pytest.fixture
def tell(queue, provider, client):
    drain(WRITERS)

    def tell(event, secret=SECRET, name="postmark"):
        known = {"RecordType": "Bounce", "MessageID": "id-b@example.org", "Email": "b@example.org"}
        headers = {"Authorization": f"Basic {b64encode(secret.encode()).decode()}"} if secret else {}
        content = known | event if isinstance(event, dict) else event
        return client.post(f"/anymail/{name}/tracking/", content, "application/json", headers=headers).status_code

    return tell


def reader_b():
    return Subscriber.objects.get(email="b@example.org").state


def test_a_message_goes_with_its_headers_and_its_id(queue, provider):
    assert drain(WRITERS) == {"sent": 3}
    posted = json.loads(provider.requests[0].body)
    assert (posted["TextBody"], posted["Metadata"]) == ("Text", {"delivery": queue[0].uid.hex})
    assert {"Name": "List-Unsubscribe-Post", "Value": "List-Unsubscribe=One-Click"} in posted["Headers"]


@pytest.mark.parametrize(
    ("reply", "delivery", "reader"),
    [
        (refusal(422, 300, "Invalid 'To' address: 'b@example.org'."), "failed", "bounced"),
        (refusal(422, 300, "Invalid metadata content."), "failed", "active"),
        (Reply("Slow down", 429), "deferred", "active"),
        (Reply("Gateway", 504), "unknown", "active"),
        (Reply("<html>"), "unknown", "active"),
        (Reply("{}", delay=3), "unknown", "active"),
        (Reply(b" " * 2_000_000), "unknown", "active"),
    ],
)
def test_one_bad_answer_stops_no_other_message(queue, provider, reply, delivery, reader):
    provider.answer = lambda request: reply if b"b@example" in request.body else accept(request)
    drain(WRITERS)
    assert (states(), reader_b()) == (["sent", delivery, "sent"], reader)


@pytest.mark.parametrize("fault", ["wrong key", "no key", "no stream", "down"])
def test_a_fault_of_the_account_pauses_and_leaves_nothing_in_doubt(db, provider, settings, fault):
    queue_for("abcdef")
    provider.script(refusal(422, 1235, "No such stream") if fault == "no stream" else refusal(401, 10, "Bad token"))
    if fault == "no key":
        del settings.ANYMAIL["POSTMARK_SERVER_TOKEN"]
    if fault == "down":
        settings.ANYMAIL["POSTMARK_API_URL"] = f"http://127.0.0.1:{free_port()}"
    drain(WRITERS)
    assert (bool(pausing.current()), set(states()) <= {"queued", "deferred"}) == (True, True)


@pytest.mark.parametrize(
    ("event", "delivery", "reader"),
    [
        ({"Type": "HardBounce"}, "failed", "bounced"),
        ({"Type": "HardBounce", "Details": "550 5.7.1 Blocked"}, "failed", "active"),
        ({"Type": "SoftBounce", "Details": "Over quota"}, "failed", "active"),
        ({"Type": "SpamComplaint", "RecordType": "SpamComplaint"}, "sent", "unsubscribed"),
        ({"Type": "AutoResponder"}, "sent", "active"),
        ({"Type": "HardBounce", "MessageID": "someone-elses"}, "sent", "active"),
        ({"Type": "HardBounce", "MessageID": "id-a@example.org"}, "sent", "active"),
    ],
)
def test_an_event_acts_once(tell, event, delivery, reader):
    assert [tell(event), tell(event)] == [200, 200]
    assert (states(), reader_b()) == (["sent", delivery, "sent"], reader)
    assert Report.objects.count() == ((delivery, reader) != ("sent", "active"))


def test_word_of_delivery_settles_a_doubt(tell, queue):
    Delivery.objects.update(state="unknown", provider_id=None, sent_at=None)
    tell({"RecordType": "Delivery", "Metadata": {"delivery": queue[1].uid.hex}})
    assert states() == ["unknown", "sent", "unknown"]


def test_the_webhook_is_closed_to_strangers_and_refuses_nonsense(tell, settings):
    bounce = {"Type": "HardBounce"}
    assert [tell(bounce, secret=""), tell(bounce, secret="hook:guess"), tell(bounce, name="mailgun")] == [401, 401, 404]
    assert {tell(nonsense) for nonsense in ("", "[]", "{", "[" * 100_000)} == {400}
    del settings.ANYMAIL["WEBHOOK_SECRET"]
    assert (tell(bounce, secret=""), reader_b()) == (404, "active")


def test_an_error_of_ours_is_logged_as_ours(tell, client, monkeypatch, caplog):
    client.raise_request_exception = False
    monkeypatch.setattr("digest.web.webhooks.act_on", lambda event: len(None))
    assert tell({"Type": "HardBounce"}) == 500
    assert "TypeError" in caplog.text


@pytest.fixture
def amazon(provider, settings, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    settings.MAIL_PROVIDER = "amazon_ses"
    settings.EMAIL_BACKEND = "anymail.backends.amazon_ses.EmailBackend"
    login = {"aws_access_key_id": "id", "aws_secret_access_key": "secret", "region_name": "eu-west-1"}
    settings.ANYMAIL["AMAZON_SES_CLIENT_PARAMS"] |= {"endpoint_url": provider.url, **login}
    return provider


@pytest.mark.parametrize(
    ("reply", "state"),
    [(Reply('{"MessageId": "m"}'), "sent"), (Reply("{}", 429), "deferred"), (Reply("{}"), "unknown")],
)
def test_amazon_gets_one_signed_request(db, amazon, reply, state):
    queue_for("a")
    amazon.script(reply)
    drain(WRITERS)
    [request] = amazon.requests
    assert (states(), json.loads(request.body)["Destination"]) == ([state], {"ToAddresses": ["a@example.org"]})
    assert request.headers["Authorization"].startswith("AWS4-HMAC-SHA256")


@pytest.mark.parametrize("name", ["provider", "amazon"])
def test_an_answer_that_drips_leaves_its_message_in_doubt(db, request, settings, name):
    request.getfixturevalue(name)
    queue_for("a")
    with raw_server(lambda: dripping(b"HTTP/1.1 200 OK\r\nX: ")) as server:
        settings.ANYMAIL |= {"POSTMARK_API_URL": server.url, "REQUESTS_TIMEOUT": 1}
        settings.ANYMAIL["AMAZON_SES_CLIENT_PARAMS"]["endpoint_url"] = server.url
        drain(WRITERS)
    assert (states(), "took too long" in Delivery.objects.get().reply) == (["unknown"], True)
