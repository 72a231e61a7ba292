from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, connections
from django.test import Client

from accounts.models import Subscriber, Topic
from benchmarks.input_finder import Asker, find_inputs
from benchmarks.inputs import send
from digest.dashboard.topic_admin import TopicForm
from digest.library import uploads
from digest.library.models import Upload
from digest.library.reading_uploads import read_next_batch
from digest.outbox.letters import unsubscribe_link
from digest.outbox.models import Delivery
from digest.plumbing import shared_work
from digest.plumbing.quotas import Quota
from digest.web import forms, limits
from digest.web.input_limits import LONG_FIELDS
from digest.web.repeats import once_a_form
from tests.support.factories import make_reader
from tests.support.pages import press, texts
from tests.support.readers import sign_in

HUGE = "7" * 30


def test_a_text_that_is_too_long_comes_back_unread_and_can_be_corrected(db, client, monkeypatch):
    typed = {"email": "ada@example.org", "interests": "just <b> " * 3_000, "hour": "17"}
    with monkeypatch.context() as patch:
        patch.setattr(forms, "site_parser", None)
        refused = client.post("/subscribe", typed)
    assert (refused.status_code, texts(refused, "textarea")) == (400, [typed["interests"].strip()])
    assert "may have 20,040 characters, and has 27,000" in refused.text
    press(client, refused, "Send it again", interests="knots")
    choices = Delivery.objects.get().confirmation.choices
    assert (choices["interests"], choices["hour"]) == (["knots"], 17)


def test_invalid_sign_ups_count_by_their_size_and_past_the_rate_are_kept_but_not_read(db, clock, client, monkeypatch):
    typed = {"email": "nobody", "interests": "knots " * 3_300}
    monkeypatch.setitem(limits.A_MINUTE, "form", 20)
    assert [client.post("/subscribe", typed).status_code for _ in range(3)] == [400, 400, 429]
    monkeypatch.setattr(forms, "site_parser", None)
    refused = client.post("/subscribe", typed)
    assert (refused["Retry-After"], texts(refused, "textarea")) == ("60", [typed["interests"].strip()])


def test_a_refused_form_gives_no_token_to_a_stranger_and_shows_no_secret(reader, client):
    assert "csrfmiddlewaretoken" not in client.post("/me/delete", {"x": "x" * 1_001}).text.partition("<main")[2]
    assert "hunter2" not in client.post("/admin/login/", {"username": "x" * 1_001, "password": "hunter2"}).text


@pytest.mark.parametrize("header", ["CONTENT_TYPE", "HTTP_COOKIE", "HTTP_X_FORWARDED_FOR"])
def test_a_long_header_is_dropped_before_django_reads_it(db, client, header):
    response = client.get("/", **{header: 'a/b; c="' + ";" * 8_000})
    assert (response.status_code, header in response.wsgi_request.META) == (431, False)


def test_htmx_is_told_the_cause_and_leaves_the_page_alone(db, client):
    refused = client.post("/preview", {"mutes": "x" * 40_000}, headers={"HX-Request": "true"})
    assert (refused["HX-Reswap"], refused.text[:17]) == ("none", "The field “mutes”")


def test_a_neighbour_uses_up_nothing_of_a_reader_or_of_unsubscribing(reader, client, monkeypatch, settings):
    for kind in limits.A_MINUTE:
        monkeypatch.setitem(limits.A_MINUTE, kind, 1)
    for neighbour in Client(), sign_in(Client(), make_reader("next-door@example.org")):
        assert [neighbour.get("/search?q=knots").status_code for _ in range(2)] == [200, 429]
        assert [neighbour.post("/sign-in").status_code for _ in range(2)] == [400, 429]
    assert client.get("/search?q=knots").status_code == 200
    assert Client().post(unsubscribe_link(reader.pk).removeprefix(settings.SITE_URL)).status_code == 200


def test_waiting_for_what_all_share_is_charged_to_nobody(db, clock, rf, monkeypatch):
    now = [0]
    monkeypatch.setattr(shared_work.time, "monotonic", lambda: now[0])
    monkeypatch.setitem(limits.A_MINUTE, "preview", 3)
    with limits.charging_for_time(rf.get("/"), "preview"):
        now[0] += 1
        with shared_work.shared_work(), shared_work.shared_work():
            now[0] += 90
    assert [limits.is_over_limit(rf.get("/"), "preview") for _ in range(2)] == [False, True]


def test_every_input_is_found_and_no_id_is_too_large_to_be_answered(sample_papers):
    asker = Asker()
    inputs = find_inputs(asker)
    assert {one.name for one in inputs} >= LONG_FIELDS.keys()
    ids = [one for one in inputs if one.name.endswith(("_id", "topics", "_of")) and one.name != "object_id"]
    assert [str(one) for one in ids if send(asker, one, "", [HUGE]).status >= 500] == []


@pytest.mark.parametrize(
    ("method", "path", "size", "status"),
    [
        ("GET", "/api/v1/nothing", 0, 404),
        ("GET", "/api/v2/papers", 0, 404),
        ("POST", "/api/v1/topics", 0, 405),
        ("POST", "/api/v1/me/watches", 2_000_001, 413),
        ("GET", "/api/v1/papers/" + "a" * 1_000, 0, 414),
        ("GET", "/api/v1/search?q=" + "a" * 1_001, 0, 422),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_error_of_the_api_is_an_object(db, client, method, path, size, status):
    response = client.generic(method, path, b"x" * size)
    assert (response.status_code, list(response.json())) == (status, ["detail"])


def test_a_provider_may_put_many_events_in_one_field(db, client, settings):
    settings.MAIL_PROVIDER, settings.ANYMAIL = "mandrill", {"WEBHOOK_SECRET": "a:b"}
    assert client.post("/anymail/mandrill/tracking/", {"mandrill_events": "x" * 50_000}).status_code == 401


def test_a_link_that_has_no_rate_takes_only_a_small_body(db, client, settings):
    link = unsubscribe_link(make_reader().pk).removeprefix(settings.SITE_URL)
    assert client.post(link, {"next": "9" * 20_000}).status_code == 413
    assert Subscriber.objects.get().state == "active"
    assert client.post(link, {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert Subscriber.objects.get().state == "unsubscribed"


def test_only_monitors_may_use_any_host_name(db, client, settings):
    settings.METRICS_TOKEN = "secret"
    headers = {"Host": "web:8000", "Authorization": "Bearer secret"}
    assert client.get("/metrics", headers=headers).status_code == 200
    assert client.get("/healthz", headers=headers).text == client.get("/healthz").text
    assert [client.get(path, headers=headers).status_code for path in ("/", "/metrics/x")] == [400, 400]
    assert "detail" in client.get("/api/v1/topics", headers=headers).json()


def test_a_write_that_meets_a_lock_is_told_to_come_back(transactional_db, client, settings):
    reader = make_reader()
    link = unsubscribe_link(reader.pk).removeprefix(settings.SITE_URL)
    is_sqlite = connection.vendor == "sqlite"
    with closing(connections.create_connection("default")) as other, closing(connection):
        connection.cursor().execute("PRAGMA busy_timeout = 1" if is_sqlite else "SET lock_timeout = 1")
        other.cursor().execute("BEGIN")
        other.cursor().execute(f"UPDATE {Subscriber._meta.db_table} SET name = 'Held'")
        refused = client.post(link)
    assert (refused.status_code, refused["Retry-After"]) == (503, "10")
    assert (client.post(link).status_code, Subscriber.objects.get().state) == (200, "unsubscribed")


def test_taps_at_the_same_moment_act_once_and_in_no_transaction(transactional_db, rf):
    acts = []

    def tap(_):
        with closing(connection):
            request = rf.post("/", {"csrfmiddlewaretoken": "one"})
            return once_a_form(request, lambda: acts.append(connection.in_atomic_block))

    with ThreadPoolExecutor(4) as threads:
        assert (list(threads.map(tap, range(4))), acts) == ([True] * 4, [False])


def test_the_admin_reads_a_form_in_no_transaction(transactional_db, admin_client, monkeypatch):
    seen = []
    monkeypatch.setattr(TopicForm, "clean", lambda _: seen.append(connection.in_atomic_block))
    admin_client.post("/admin/accounts/topic/add/", {"name": "Knots", "field": "Rope", "description": "Knots"})
    assert (seen, Topic.objects.filter(name="Knots").count()) == ([False], 1)


def test_an_upload_is_read_later_and_counts_even_if_it_fails_and_is_removed(reader, client, monkeypatch):
    monkeypatch.setattr(uploads, "A_DAY", Quota("uploads", 1, uploads.A_DAY.period))
    client.post("/me/library", {"file": SimpleUploadedFile("a.xlsx", b"PK\3\4 and no more")})
    read_next_batch()
    assert "not an .xlsx workbook" in client.get("/me/library").text
    uploads.remove_upload(reader, Upload.objects.get().pk)
    refused = client.post("/me/library", {"pasted": "On Knots"})
    assert ("1 uploads a day" in refused.text, texts(refused, "#pasted")) == (True, ["On Knots"])


def test_a_paste_that_is_too_large_is_told_to_come_as_a_file(reader, client, caplog):
    refused = client.post("/me/library", {"pasted": "On knots\n" * 250_000})
    assert (refused.status_code, "Save it as a file" in refused.text, "Traceback" in caplog.text) == (413, True, False)
