"""Against a server on loopback that the operator has listed."""

import html
import json
import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError

from benchmarks.servers import free_port
from digest.labs import posting
from digest.labs.chats import Line, body_for, service_of
from digest.labs.members import start_lab
from digest.labs.models import Lab, Post
from digest.labs.posting import PICKING_FOR_CHATS, POSTING
from digest.labs.webhooks import hand_over
from digest.outbox import pausing
from digest.sources.http import TemporaryError
from tests.support.factories import make_paper, make_reader
from tests.support.raw_server import dripping, raw_server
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
    while PICKING_FOR_CHATS.take_turn() | POSTING.take_turn():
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


def test_the_page_says_when_nothing_matched_and_when_a_post_was_refused(chat, client):
    assert "is being picked" in client.get(chat.page).text
    Lab.objects.update(interests=['"quokkas"'])
    assert (run(), "No new paper has matched yet" in client.get(chat.page).text) == ([], True)
    chat.script(Reply("", 404))
    client.post(chat.page, {"interests": "knots", "webhook": f"{chat.url}/hooks/other"})
    assert (run(), 'role="alert">The last post did not arrive' in client.get(chat.page).text) == (["failed"], True)


def test_a_post_whose_sender_died_is_not_sent_again(chat):
    PICKING_FOR_CHATS.take_turn()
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


LINES = [Line("On knots", "https://example.org/1", "They hold.")]


@pytest.mark.parametrize(
    "text",
    [
        "Knots on [0, 1) for $5 or $6 when n < 3 and <b>m</b> > 2",
        "R&amp;D :smile: #ropes ~town `a_b` *c* | \\d <https://example.com|here>",
        "1. See www.example.org/a_b",
        "- Knots",
    ],
)
def test_mattermost_is_given_no_markup_and_shows_the_text_as_it_is(text):
    about = body_for("Mattermost", "Lab", [Line("T", "https://example.org/1", text)])["text"].splitlines()[-1]
    assert html.unescape(about) == text
    assert not re.search(r"[][\\`*_~|<>#$]|:\S|^-|^1\.", re.sub(r"&#\d+;", "x", about))


def test_mattermost_is_given_common_titles_as_they_are():
    line = Line("3D Knots: Q&A (again!)", "https://example.org/1", "")
    assert "[3D Knots: Q&A (again!)](https://example.org/1)" in body_for("Mattermost", "Lab", [line])["text"]


def test_in_teams_a_title_is_a_container_that_opens_the_paper():
    title = body_for("Teams", "Lab", LINES)["attachments"][0]["content"]["body"][1]
    assert (title["type"], title["selectAction"]["url"]) == ("Container", "https://example.org/1")
    assert title["items"][0]["inlines"][0]["text"] == "On knots"


def test_discord_is_asked_to_confirm_and_a_thread_in_the_address_stays(source_server):
    source_server.script(Reply('{"code": 50035}', 400))
    assert hand_over("Discord", f"{source_server.url}/x?thread_id=5&wait=false", "Lab", LINES, 5)[0] == "failed"
    assert [request.query for request in source_server.requests] == [{"thread_id": "5", "wait": "true"}]


def test_a_forum_in_discord_gets_a_thread(source_server):
    source_server.script(Reply('{"code": 220001}', 400), Reply('{"id": "1"}'))
    assert hand_over("Discord", source_server.url, "L" * 120, LINES, 5)[0] == "sent"
    assert [json.loads(request.body).get("thread_name") for request in source_server.requests] == [None, "L" * 100]


@pytest.mark.parametrize(
    ("start", "state"), [(b"HTTP/1.1 200 OK\r\nX: ", "unknown"), (b"HTTP/1.1 200 OK\r\n\r\n", "sent")]
)
def test_a_chat_that_drips_is_left(start, state):
    with raw_server(lambda: dripping(start)) as server:
        assert hand_over("Slack", server.url, "Lab", LINES, 1)[0] == state


def test_a_post_that_surely_was_not_taken_carries_the_wait(source_server):
    source_server.script(Reply("", 429, {"Retry-After": "1.5"}))
    for address, wait in ((source_server.url, 1.5), (f"http://127.0.0.1:{free_port()}", 0)):
        with pytest.raises(TemporaryError) as failure:
            hand_over("Slack", address, "Lab", LINES, 5)
        assert failure.value.retry_after == wait
