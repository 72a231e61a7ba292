"""Against a server on loopback that answers as Zotero does."""

import json
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connection

from digest.feedback.models import Vote
from digest.feedback.votes import cast_vote
from digest.jobs.mailing import WRITERS
from digest.jobs.monitoring.status import collect_status
from digest.library import zotero
from digest.library.models import KeyTrial, Upload, ZoteroLink
from digest.library.reading_uploads import read_next_batch
from digest.library.zotero import SYNCING
from digest.library.zotero_access import asking_zotero
from digest.outbox.sender import drain
from digest.references.zotero_api import _change
from digest.sources.http import Http
from tests.support.factories import add_to_library, make_paper, make_reader
from tests.support.readers import sign_in
from tests.support.web_server import Reply

KEY = "Abcdefghijklmnopqrstuvwx"


class Library:
    def __init__(self):
        self.version = 0
        self.items = {}
        self.deleted = {}
        self.access = {"user": {"library": True}}
        self.collections = [{"key": "TOP", "name": "Thesis"}, {"key": "SUB", "name": "Part", "parentCollection": "TOP"}]
        self.user_id = 7
        self.fault = None
        self.headers = {}

    def put(self, key, title, **fields):
        self.version += 1
        self.items[key] = {"key": key, "version": self.version, "itemType": "journalArticle", "title": title, **fields}

    def delete(self, key):
        self.version += 1
        self.deleted[self.items.pop(key)["key"]] = self.version

    def answer(self, request):
        if self.fault or request.headers["Authorization"] != f"Bearer {KEY}":
            return self.fault or Reply("Forbidden", 403)
        since, start = (int(request.query.get(name, 0)) for name in ("since", "start"))
        body = {
            "/keys/current": {"userID": self.user_id, "access": self.access},
            "/users/7/collections": [{"data": one} for one in self.collections],
            "/users/7/items/top": [{"data": one} for one in self.items.values() if one["version"] > since][start:][
                :100
            ],
            "/users/7/deleted": {"items": [key for key, version in self.deleted.items() if version > since]},
        }[request.path]
        return Reply(json.dumps(body), headers={"Last-Modified-Version": str(self.version), **self.headers})


@pytest.fixture
def library(db, clock, settings, source_server, client):
    settings.ZOTERO_URL = source_server.url
    library = Library()
    source_server.answer = library.answer
    library.reader = make_reader()
    sign_in(client, library.reader)
    return library


def connect(client, *collections):
    page = client.post("/me/zotero", {"key": f" {KEY} "}, follow=True)
    client.post("/me/zotero/collections", {"collections": collections})
    return page.text


def likes_after_a_day(clock):
    clock.shift(timedelta(days=1, seconds=1))
    while SYNCING.take_turn() | read_next_batch():
        continue
    return set(Vote.objects.values_list("title", flat=True))


def test_new_items_become_likes_and_removed_ones_go_and_only_changes_are_fetched(library, client, clock, source_server):
    for number in range(150):
        library.put(f"K{number}", f"Knots, part {number}")
    library.put("FILE", "A scan", itemType="attachment")
    add_to_library(library.reader, "Knots, part 2")
    connect(client)
    assert len(before := likes_after_a_day(clock)) == 150
    library.delete("K0")
    library.put("K1", "Knots, part 1", deleted=1)
    library.delete("K2")
    library.put("NEW", "On ropes")
    assert likes_after_a_day(clock) ^ before == {"Knots, part 0", "Knots, part 1", "On ropes"}
    assert [request.query["since"] for request in source_server.requests[-2:]] == ["151", "151"]


def test_only_chosen_collections_and_those_inside_them_count(library, client, clock):
    library.put("A", "On knots", collections=["SUB"])
    library.put("B", "On ropes")
    connect(client, "TOP")
    assert likes_after_a_day(clock) == {"On knots"}
    library.put("A", "On knots")
    library.put("B", "On ropes", collections=["TOP"])
    assert likes_after_a_day(clock) == {"On ropes"}
    client.post("/me/zotero/collections")
    assert likes_after_a_day(clock) == {"On knots", "On ropes"}


def test_the_key_is_never_shown_stored_plainly_or_exported(library, client, clock, caplog):
    seen = [connect(client), client.get("/me/data.json").text, repr(ZoteroLink.objects.values())]
    library.fault = Reply(f"Bad request for {KEY}", 400)
    likes_after_a_day(clock)
    assert "The last reading failed: HTTP 400" in (page := client.get("/me/library").text)
    assert KEY not in "".join([*seen, page, caplog.text])


def test_a_revoked_key_is_told_once_and_loses_nothing(library, client, clock, mailoutbox):
    library.put("A", "On knots")
    connect(client)
    likes_after_a_day(clock)
    library.fault = Reply("Forbidden", 403)
    for _ in range(3):
        assert likes_after_a_day(clock) == {"On knots"}
        drain(WRITERS)
    assert [mail.subject for mail in mailoutbox] == ["Zotero no longer accepts your key"]
    library.fault = None
    library.put("B", "On ropes")
    client.post("/me/zotero", {"key": KEY})
    assert likes_after_a_day(clock) == {"On knots", "On ropes"}


def test_a_request_to_back_off_is_obeyed(library, client, clock, source_server):
    connect(client)
    library.fault = Reply("[]", headers={"Backoff": "20000"})
    likes_after_a_day(clock)
    clock.shift(timedelta(hours=5))
    assert not SYNCING.take_turn()


def test_a_key_that_may_write_or_is_unknown_is_refused(library, client):
    library.access["user"]["write"] = True
    assert "no write access, and give us that one" in connect(client)
    assert "does not accept that key" in client.post("/me/zotero", {"key": "A" * 24}, follow=True).text
    assert not ZoteroLink.objects.exists()


def test_a_recorded_reply_is_read(shared):
    rows = json.loads((shared / "data/replies/zotero/items_doc.json").read_text())
    assert _change(rows[0]["data"]).entry.title == 'HowStuffWorks "How Earthquakes Work"'


def test_a_change_between_two_pages_hides_no_item(library, client, clock, source_server):
    for number in range(105):
        library.put(f"K{number}", f"Knots, part {number}")

    def answer(request):
        if request.query.get("start") == "100" and "K0" in library.items:
            library.delete("K0")
        return library.answer(request)

    source_server.answer = answer
    connect(client)
    assert likes_after_a_day(clock) == {f"Knots, part {number}" for number in range(1, 105)}


def test_a_library_that_never_holds_still_is_given_up_for_now(library, client, clock, source_server):
    connect(client)
    source_server.answer = lambda request: library.put("A", "On knots") or library.answer(request)
    assert likes_after_a_day(clock) == set()
    assert "kept changing" in client.get("/me/library").text


def test_a_reading_has_one_deadline_for_all_its_pages(library, client, clock, monkeypatch):
    connect(client)
    library.fault = Reply(json.dumps([{"data": {"key": "A"}}] * 100), delay=0.1)
    monkeypatch.setattr(zotero, "SECONDS_TO_SYNC", 0.5)
    likes_after_a_day(clock)
    assert "took too long" in ZoteroLink.objects.get().error


def test_an_edit_replaces_the_like_but_not_a_vote_and_a_new_tag_changes_nothing(library, client, clock):
    rated = make_paper("2603.00001", "On hitches")
    for key, title in {"A": "scan_0042.pdf", "B": "On hitches", "C": "On ropes"}.items():
        library.put(key, title)
    connect(client)
    likes_after_a_day(clock)
    cast_vote(library.reader.pk, rated, "less")
    ropes = Vote.objects.get(title="On ropes")
    library.put("A", "On bends")
    library.put("B", "On hitches", date="2026")
    library.put("C", "On ropes", tags=[{"tag": "read"}])
    assert likes_after_a_day(clock) == {"On bends", "On hitches", "On ropes"}
    assert (Vote.objects.get(paper=rated).liked, Vote.objects.get(title="On ropes")) == (False, ropes)


@pytest.mark.parametrize(("chosen", "is_erased"), [("SUB", False), ("SUB", True), ("TOP", True)])
def test_a_collection_that_goes_is_told_once_and_takes_no_like_unasked(
    library, client, clock, mailoutbox, chosen, is_erased
):
    library.put("A", "On knots", collections=["SUB"])
    library.put("B", "On bends", collections=["SUB"])
    library.put("C", "On ropes")
    connect(client, chosen)
    likes_after_a_day(clock)
    library.collections[1]["deleted"] = True
    if is_erased:
        library.collections.pop()
        library.put("A", "On knots")
    library.delete("B")
    for _ in range(2):
        assert likes_after_a_day(clock) == {"On knots"}
        drain(WRITERS)
    assert [mail.subject for mail in mailoutbox] == ["A collection that you chose is gone from Zotero"]
    assert "erased in Zotero: “Thesis › Part”" in client.get("/me/library").text
    assert "no longer in Zotero" in client.post("/me/zotero/collections", {"collections": "SUB"}, follow=True).text
    client.post("/me/zotero/collections", {"collections": "TOP"})
    assert likes_after_a_day(clock) == set()
    assert "erased in Zotero" not in client.get("/me/library").text


def test_a_collection_that_is_restored_counts_as_before(library, client, clock):
    library.put("A", "On knots", collections=["SUB"])
    connect(client, "SUB")
    likes_after_a_day(clock)
    library.collections[1]["deleted"] = True
    library.put("A", "On knots")
    assert likes_after_a_day(clock) == {"On knots"}
    library.collections[1]["deleted"] = False
    assert (likes_after_a_day(clock), ZoteroLink.objects.get().lost) == (set(), {})


def test_collections_of_one_name_are_told_apart(library, client):
    library.collections += [{"key": "ONE", "name": "Part"}, {"key": "TWO", "name": "Part", "parentCollection": False}]
    library.collections += [{"key": "RING", "name": "Loop", "parentCollection": "RING"}]
    page = connect(client)
    assert all(f"> {label}</label>" in page for label in ("Thesis › Part", "Part (ONE)", "Part (TWO)"))


@pytest.mark.parametrize("goes_meanwhile", [["A"], ["A", "B"]])
def test_removals_work_after_connecting_again(library, client, clock, goes_meanwhile):
    library.put("A", "On knots")
    library.put("B", "On ropes")
    connect(client)
    likes_after_a_day(clock)
    client.post("/me/zotero/disconnect")
    for key in goes_meanwhile:
        library.delete(key)
    connect(client)
    assert likes_after_a_day(clock) == {item["title"] for item in library.items.values()}
    library.put("B", "On ropes", deleted=1)
    assert (likes_after_a_day(clock), Upload.objects.count()) == (set(), 1)


def test_another_library_leaves_the_likes_of_a_disconnected_one(library, client, clock):
    library.put("A", "On knots")
    connect(client)
    likes_after_a_day(clock)
    client.post("/me/zotero/disconnect")
    library.items.clear()
    library.put("B", "On ropes")
    connect(client)
    assert likes_after_a_day(clock) == {"On knots", "On ropes"}


def refusal_of(reader, key):
    with pytest.raises(ValidationError) as refusal:
        zotero.connect(reader, key)
    return refusal.value.message


def test_bad_keys_stay_below_zoteros_limit_and_stop_no_daily_reading(library, client, clock, source_server):
    others = [make_reader(f"reader{number}@example.org") for number in range(4)]
    assert "several of your keys). Try again in 6 minutes" in [refusal_of(others[0], "B" * 24) for _ in range(8)][-1]
    assert "Zotero is connected" in connect(client)
    for reader in others[1:] * 2:
        refusal_of(reader, "B" * 24)
    assert sum(KEY not in request.headers["Authorization"] for request in source_server.requests) == 4
    assert (SYNCING.take_turn(), ZoteroLink.objects.get().error) == (True, "")
    clock.shift(timedelta(minutes=7))
    assert zotero.connect(others[0], KEY).user_id == 7


def test_many_revoked_keys_are_tried_a_few_at_a_time(library, clock, source_server):
    for number in range(7):
        zotero.choose_collections(zotero.connect(make_reader(f"reader{number}@example.org"), KEY), [])
    library.fault = Reply("Invalid key", 403)
    for left in (2, 0):
        while SYNCING.take_turn():
            continue
        assert ZoteroLink.objects.exclude(sealed_key="").count() == left
        clock.shift(timedelta(minutes=7))


@pytest.mark.parametrize(
    ("fault", "headers"),
    [
        (Reply("", 429, {"Retry-After": "240"}), {}),
        (Reply("", 429), {}),
        (Reply("", 503, {"Backoff": "240"}), {}),
        (None, {"Backoff": "240"}),
    ],
)
def test_a_wait_that_zotero_asks_for_holds_for_every_reader(library, client, clock, source_server, fault, headers):
    connect(client)
    other = make_reader("other@example.org")
    library.fault, library.headers = fault, headers
    before = len(source_server.requests)
    assert "minutes" in refusal_of(other, KEY)
    clock.shift(timedelta(minutes=3))
    assert "has asked this site to wait" in refusal_of(other, KEY)
    assert (SYNCING.take_turn(), len(source_server.requests)) == (False, before + 1)
    library.fault, library.headers = None, {}
    clock.shift(timedelta(minutes=3))
    assert SYNCING.take_turn()


@pytest.mark.parametrize("user_id", [10**30, float("inf"), float("nan"), -1, 7.5, True, None])
def test_an_impossible_user_id_is_refused(library, client, user_id):
    library.user_id = user_id
    assert "does not say whose key it is" in connect(client)


def test_what_is_no_text_is_dropped_from_names_and_keys(library, client, clock):
    library.collections = [{"key": "T\0OP\udc00", "name": "The\ud800sis\0"}]
    library.put("A\ud800\0", "On\0 knots\udfff", collections=["T\0OP\udc00"])
    assert "> Thesis</label>" in connect(client, "TOP")
    assert likes_after_a_day(clock) == {"On knots"}
    library.delete("A\ud800\0")
    assert likes_after_a_day(clock) == set()


def test_names_that_were_stored_with_what_is_no_text_are_mended(library, client):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite stores them")
    connect(client)
    ZoteroLink.objects.update(collections=[["A\ud800", "The\ud800sis\0", ""]], chosen=["A\ud800"])
    assert "> Thesis</label>" in client.get("/me/library").text
    migration = import_module("digest.library.migrations.0004_edits_and_key_trials")
    migration.drop_what_is_no_text(apps, SimpleNamespace(connection=connection))
    assert ZoteroLink.objects.values_list("collections", "chosen").get() == ([["A", "Thesis", ""]], ["A"])


def test_a_key_that_zotero_has_accepted_no_longer_counts_as_one_that_it_may_refuse(library):
    with asking_zotero(library.reader.pk, KEY, Http(attempts=1)) as api:
        assert KeyTrial.objects.count() == 1
        api.account()
        assert KeyTrial.objects.count() == 0


def test_a_wait_that_zotero_asks_of_the_site_is_shown_to_readers_and_the_operator(library, client, clock):
    connect(client)
    library.fault = Reply("Slow down", 429, {"Retry-After": "7200"})
    likes_after_a_day(clock)
    page = client.post("/me/zotero/collections", follow=True).text
    assert ("once Zotero lets us" in page, "Zotero has asked this site to wait" in page) == (True, True)
    assert "Zotero cannot be asked: it has asked this site to wait" in " ".join(collect_status()["problems"])
