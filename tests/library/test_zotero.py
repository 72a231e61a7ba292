"""Against a server on loopback that answers as Zotero does."""

import json
from datetime import timedelta

import pytest

from digest.feedback.models import Vote
from digest.jobs.mailing import WRITERS
from digest.library.models import ZoteroLink
from digest.library.reading_uploads import read_next_batch
from digest.library.zotero import sync_next_library
from digest.outbox.sender import drain
from digest.references.zotero_api import _change
from tests.support.factories import add_to_library, make_reader
from tests.support.readers import sign_in
from tests.support.web_server import Reply

KEY = "Abcdefghijklmnopqrstuvwx"


class Library:
    def __init__(self):
        self.version = 0
        self.items = {}
        self.deleted = {}
        self.access = {"user": {"library": True}}
        self.fault = None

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
        collections = [{"key": "TOP", "name": "Thesis"}, {"key": "SUB", "name": "Part", "parentCollection": "TOP"}]
        body = {
            "/keys/current": {"userID": 7, "access": self.access},
            "/users/7/collections": [{"data": one} for one in collections],
            "/users/7/items/top": [{"data": one} for one in self.items.values() if one["version"] > since][start:][
                :100
            ],
            "/users/7/deleted": {"items": [key for key, version in self.deleted.items() if version > since]},
        }[request.path]
        return Reply(json.dumps(body), headers={"Last-Modified-Version": str(self.version)})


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
    while sync_next_library() | read_next_batch():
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
    assert not sync_next_library()


def test_a_key_that_may_write_or_is_unknown_is_refused(library, client):
    library.access["user"]["write"] = True
    assert "no write access, and give us that one" in connect(client)
    assert "does not accept that key" in client.post("/me/zotero", {"key": "A" * 24}, follow=True).text
    assert not ZoteroLink.objects.exists()


def test_a_recorded_reply_is_read(shared):
    rows = json.loads((shared / "data/replies/zotero/items_doc.json").read_text())
    assert _change(rows[0]["data"]).entry.title == 'HowStuffWorks "How Earthquakes Work"'
