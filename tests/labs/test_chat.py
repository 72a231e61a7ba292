"""Against a server on loopback that the operator has listed."""

import json
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError

from digest.labs import posting
from digest.labs.chats import Line, body_for, service_of
from digest.labs.members import start_lab
from digest.labs.models import Lab, Post
from digest.labs.posting import compose_next_post, send_next_post
from digest.outbox import pausing
from tests.support.factories import make_paper, make_reader
from tests.support.readers import sign_in
from tests.support.web_server import Reply


@pytest.fixture
def chat(db, clock, client, settings, source_server):
    settings.CHAT_HOSTS = [source_server.url.removeprefix("http://")]
    source_server.script("ok")
    make_paper("2603.00001", "Knots for @everyone")
    member = start_lab(make_reader(), "Knot Lab")
    form = {"interests": "knots", "webhook": f"{source_server.url}/hooks/SECRET"}
    source_server.page = f"/me/labs/{member.lab_id}/chat"
    assert sign_in(client, member.subscriber).post(source_server.page, form).status_code == 302
    return source_server


def run():
    while compose_next_post() | send_next_post():
        continue
    return list(Post.objects.order_by("pk").values_list("state", flat=True))


def test_picks_are_posted_on_the_schedule_and_never_twice(chat, clock):
    assert run() == run() == ["sent"]
    make_paper("2603.00002", "More knots")
    assert run() == ["sent"]
    clock.shift(timedelta(days=6))
    assert run() == ["sent", "sent"]
    texts = [json.loads(request.body)["text"] for request in chat.requests]
    assert [("everyone" in text, "More knots" in text) for text in texts] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("reply", "first", "later"),
    [
        (Reply("", 429), "deferred", "sent"),
        (Reply("No hook SECRET", 404), "failed", "failed"),
        (Reply("", 500), "unknown", "unknown"),
        (Reply("", delay=1), "unknown", "unknown"),
        (Reply("", 307, {"Location": "/elsewhere"}), "failed", "failed"),
    ],
)
def test_a_failing_chat_pauses_no_mail_and_its_address_is_never_shown(
    chat, clock, client, monkeypatch, caplog, reply, first, later
):
    monkeypatch.setattr(posting, "SECONDS_TO_ANSWER", 0.5)
    chat.script(reply, "ok")
    assert run() == [first]
    clock.shift(timedelta(minutes=6))
    assert (run(), len(chat.requests), pausing.current()) == ([later], 1 + (later == "sent"), None)
    seen = [client.get(chat.page).text, client.get("/me/data.json").text, repr(Lab.objects.values()), caplog.text]
    assert "SECRET" not in "".join(seen)


def test_a_post_whose_sender_died_is_not_sent_again(chat):
    compose_next_post()
    Post.objects.update(state="sending")
    assert (run(), chat.requests) == (["unknown"], [])


def test_a_host_that_is_no_longer_listed_gets_nothing(chat, settings):
    settings.CHAT_HOSTS = []
    assert (run(), chat.requests) == (["failed"], [])


@pytest.mark.parametrize(
    ("address", "service"),
    [
        ("https://hooks.slack.com/services/T/B/x", "Slack"),
        ("https://discord.com/api/webhooks/1/x", "Discord"),
        ("https://prod-1.westus.logic.azure.com:443/workflows/x?sig=y", "Teams"),
        ("http://hooks.slack.com/services/T/B/x", None),
        ("https://hooks.slack.com.example.org/services/x", None),
        ("https://hooks.slack.com@example.org/services/x", None),
        ("https://discord.com:8443/api/webhooks/1/x", None),
        ("https://chat.example.org/hooks/x", None),
        ("not an address", None),
    ],
)
def test_only_the_services_own_hosts_are_taken(address, service):
    if service:
        assert service_of(address)[0] == service
    else:
        with pytest.raises(ValidationError):
            service_of(address)


@pytest.mark.parametrize("service", ["Slack", "Discord", "Mattermost", "Teams"])
def test_a_title_stays_text(service):
    title = "@everyone [click](https://example.com) *now*"
    body = json.dumps(
        body_for(service, "<!channel>", [Line(title, "https://example.org/1", "@here")]), ensure_ascii=False
    )
    assert ("@everyone" in body, "@here" in body) == (False, False)
    # Slack and Teams have fields without markup.
    assert ("[click](" in body) == (service in ("Slack", "Teams"))
