import json

import pytest
import schemathesis
from django.core.cache import cache
from django.core.wsgi import get_wsgi_application
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from digest.api.root import api
from digest.membership.api_tokens import make_api_token
from digest.membership.models import ApiToken
from digest.papers.models import Paper
from digest.web import limits
from tests.support.factories import make_delivery, make_paper, make_reader
from tests.support.readers import sign_in

SCHEMA = schemathesis.openapi.from_dict(dict(api.get_openapi_schema()))


def caller(email="reader@example.org", may_write=True):
    client = Client(headers={"Authorization": f"Bearer {make_api_token(make_reader(email), 'Test', may_write)}"})
    return lambda method, path, **body: client.generic(method, f"/api/v1{path}", json.dumps(body), "application/json")


def own_paths():
    return [
        (method.upper(), path)
        for path, own in api.get_openapi_schema()["paths"].items()
        for method in own
        if "/me/" in path
    ]


def test_anyone_can_page_through_papers_search_and_look_one_up(sample_papers, client):
    pages = [client.get("/api/v1/papers", {"by": "month", "page": number}).json() for number in (1, 2, 3, 4)]
    assert [page["next_page"] for page in pages] == [2, 3, None, None]
    assert len({paper["id"] for page in pages for paper in page["items"]}) == Paper.objects.count()
    top = client.get("/api/v1/trending").json()["items"][0]
    assert top["upvotes"] == max(Paper.objects.values_list("upvotes", flat=True))
    assert client.get("/api/v1/search", {"q": top["title"]}).json()["items"][0] == top
    make_paper("10.1000/a/b", "By a DOI")
    assert client.get("/api/v1/papers/10.1000/a/b").json()["title"] == "By a DOI"
    assert client.get("/api/v1/papers/2603.99999").status_code == 404


def test_a_reader_can_do_what_the_pages_do(sample_papers):
    call = caller()
    assert call("PATCH", "/me/interests", mutes=["survey"]).json() == {
        "interests": ["galaxy formation"],
        "topics": [],
        "mutes": ["survey"],
    }
    pick = call("GET", "/me/picks").json()["items"][0]
    key = pick["paper"]["id"]
    assert (pick["reason"], call("PUT", f"/me/votes/{key}", liked=False).status_code) == ("interest", 204)
    assert [one["paper"]["id"] for one in call("GET", "/me/votes?liked=false").json()["items"]] == [key]
    assert key not in [one["paper"]["id"] for one in call("GET", "/me/picks").json()["items"]]
    assert call("GET", f"/me/why?q={key}").json()["paper"]["id"] == key
    assert call("PUT", f"/me/reading-list/{key}", note="Later").json()["note"] == "Later"
    watch = call("POST", "/me/watches", kind="author", text="Ada Lovelace").json()
    assert call("PATCH", f"/me/watches/{watch['id']}", is_same_day=True).json()["is_same_day"]
    assert call("POST", "/me/watches", kind="draft", text="Short").status_code == 400


def test_no_token_reaches_another_readers_things(sample_papers):
    owner, other = caller(), caller("other@example.org")
    key = Paper.objects.first().key
    owner("PUT", f"/me/votes/{key}", liked=True)
    owner("PUT", f"/me/reading-list/{key}", note="Mine")
    watch = owner("POST", "/me/watches", kind="search", text="mine").json()["id"]
    collection = owner("POST", "/me/collections", name="Mine").json()["id"]
    owner("POST", f"/me/collections/{collection}/papers", paper_ids=[key])
    lists = ("/me/votes", "/me/watches", "/me/reading-list", "/me/papers", "/me/collections")
    before = [owner("GET", path).json() for path in lists]
    assert [other("GET", path).json()["count"] for path in lists] == [0] * len(lists)
    for method, path in own_paths():
        path = path.removeprefix("/api/v1").format(
            paper_id=key, watch_id=watch, key=f"search-{watch}", lab_id=1, collection_id=collection
        )
        status = other(
            method, path, liked=False, is_same_day=True, note="Theirs", name="Theirs", paper_ids=[key]
        ).status_code
        assert status == 404 or not any(own in path for own in ("watches/", "search-", "collections/", "labs/"))
    assert [owner("GET", path).json() for path in lists] == before


def test_without_a_token_it_is_401_and_a_read_only_one_changes_nothing(db, client):
    reads = caller(may_write=False)
    sign_in(client, make_reader("cookie@example.org"))
    for method, path in own_paths():
        path = path.format(paper_id="2603.00001", watch_id=1, key="search-1", lab_id=1, collection_id=1)
        assert client.generic(method, path).status_code == 401
        assert (reads(method, path.removeprefix("/api/v1")).status_code == 403) == (method != "GET")


def test_a_token_is_shown_once_stored_hashed_limited_and_revoked(db, clock, client, monkeypatch):
    made = sign_in(client, make_reader()).post("/me/tokens", {"name": "Script"}).text
    secret = made.partition('<pre id="token">')[2].partition("<")[0]
    assert secret not in client.get("/me/tokens").text + client.get("/me/data.json").text + repr(
        ApiToken.objects.values()
    )
    monkeypatch.setitem(limits.A_MINUTE, "api", 2)

    def ask(source="10.0.0.1"):
        return Client(REMOTE_ADDR=source).get("/api/v1/me/interests", headers={"Authorization": f"Bearer {secret}"})

    assert [ask(f"10.0.0.{number}").status_code for number in range(3)] == [200, 200, 429]
    client.post("/me/tokens", {"revoke": ApiToken.objects.get().pk})
    assert ask().status_code == 401


@pytest.fixture
def token(sample_papers):
    return make_api_token(make_reader(), "Test", may_write=True)


# Without a parameter of pytest's own, schemathesis gives the tests of all operations one id.
@pytest.mark.parametrize("host", ["localhost"])
@SCHEMA.parametrize()
@hypothesis_settings(max_examples=8, suppress_health_check=list(HealthCheck), deadline=None)
def test_every_answer_is_as_the_description_says(token, host, case, monkeypatch):
    cache.clear()
    # The test's own transaction must outlast each request.
    monkeypatch.setattr(
        "django.db.backends.base.base.BaseDatabaseWrapper.close_if_unusable_or_obsolete", lambda _: None
    )
    response = case.call(app=get_wsgi_application(), headers={"Authorization": f"Bearer {token}", "Host": host})
    wanted = [not_a_server_error, checks.response_schema_conformance]
    case.validate_response(response, checks=wanted + [checks.status_code_conformance] * (response.status_code != 405))


def test_metrics_are_off_without_a_token_and_closed_to_strangers(db, clock, client, settings):
    assert client.get("/metrics").status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert client.get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 401
    make_delivery(make_reader())
    clock.shift(600)
    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    figures = {(one.name.removeprefix("inbox_papers_"), *one.labels.values()): one.value for one in samples}
    assert (figures["queue_depth", "mail"], figures["deliveries", "queued"]) == (1, 1)
    assert (round(figures["oldest_due_digest_seconds",], -1), figures["source_age_seconds", "arxiv"]) == (
        600,
        float("inf"),
    )
