"""A reader's library at zotero.org, read with their own key."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from digest.references.entries import Entry, make_entry
from digest.sources.http import BusyError, Http, RefusedError, Reply, TemporaryError, read_json
from digest.sources.records import SourceError

A_PAGE = 100
MAX_ITEMS = 30_000
MAX_COLLECTIONS = 2_000
MAX_BYTES = 20_000_000
MAX_STARTS = 3
# If it names no time: that for which it refuses an address.
SECONDS_AFTER_A_LIMIT = 300
KEY = re.compile(r"[A-Za-z0-9]{10,64}")
_NOT_PAPERS = ("attachment", "note", "annotation")
_NUMBER = re.compile(r"[0-9]{1,18}")

Read = TypeVar("Read")


class KeyRefusedError(SourceError):
    pass


class LibraryChangedError(SourceError):
    pass


@dataclass(frozen=True)
class Collection:
    key: str
    name: str
    parent: str


@dataclass(frozen=True)
class Change:
    key: str
    collections: tuple[str, ...] = ()
    # None if it is in the trash, deleted, or no paper.
    entry: Entry | None = None


@dataclass
class Zotero:
    url: str
    http: Http
    key: str = field(repr=False)
    # Called after each reply that shows the key to be good.
    on_accepted: Callable[[], object] = lambda: None
    # The library's, in every reply of the present reading.
    version: int = 0
    # By the monotonic clock, how long Zotero has asked not to be called.
    _quiet_until: float = 0

    @property
    def requested_wait(self) -> float:
        return max(0, self._quiet_until - time.monotonic())

    def account(self) -> tuple[int, bool, bool]:
        """The user's id, and whether the key may read their library, and may write anything."""
        about = self._get("keys/current", {}, dict)[0]
        if not _NUMBER.fullmatch(str(about.get("userID"))):
            raise SourceError("the reply does not say whose key it is")
        try:
            access = about.get("access") or {}
            own = access.get("user") or {}
            may_write = any(one.get("write") for one in (own, *(access.get("groups") or {}).values()))
            return int(about["userID"]), bool(own.get("library")), may_write
        except AttributeError as error:
            raise SourceError("the reply does not say what the key allows") from error

    def at_one_version(self, read: Callable[[], Read]) -> Read:
        """Call `read`, and start it again if the library changes meanwhile.

        Pages go by offset, so a change between two of them can hide items.
        """
        for _ in range(MAX_STARTS):
            self.version = 0
            with suppress(LibraryChangedError):
                return read()
        raise SourceError("the library kept changing while it was read")

    def collections(self, user_id: int) -> list[Collection]:
        return [
            Collection(str(row["key"])[:20], str(row.get("name"))[:100], str(row.get("parentCollection") or "")[:20])
            for row in self._rows(f"users/{user_id}/collections", {}, MAX_COLLECTIONS)
            if not row.get("deleted")
        ]

    def changes(self, user_id: int, since: int) -> list[Change]:
        """What was added, edited, trashed or deleted after that version."""
        query: dict[str, str | int] = {"since": since, "includeTrashed": 1, "sort": "dateAdded", "direction": "asc"}
        changes = list(map(_change, self._rows(f"users/{user_id}/items/top", query, MAX_ITEMS)))
        if self.version != since:
            deleted = self._of_library(f"users/{user_id}/deleted", {"since": since}, dict).get("items")
            changes += [Change(str(key)[:20]) for key in (deleted if isinstance(deleted, list) else ())]
        return changes

    def _rows(self, path: str, query: dict[str, str | int], most: int) -> Iterator[dict[str, Any]]:
        for start in range(0, most + 1, A_PAGE):
            page = self._of_library(path, query | {"limit": A_PAGE, "start": start}, list)
            if start == most and page:
                raise SourceError(f"the library has more than {most:,} of them")
            yield from (row["data"] for row in page if _is_row(row))
            if len(page) < A_PAGE:
                return

    def _of_library(self, path: str, query: dict[str, str | int], kind: type[Any]) -> Any:
        found, reply = self._get(path, query, kind)
        if _NUMBER.fullmatch(version := reply.headers.get("Last-Modified-Version", "")):
            if self.version not in (0, int(version)):
                raise LibraryChangedError("the library changed while it was read")
            self.version = int(version)
        return found

    def _get(self, path: str, query: dict[str, str | int], kind: type[Any]) -> tuple[Any, Reply]:
        def parse(reply: Reply) -> tuple[Any, Reply]:
            self.on_accepted()
            self._quiet_until = time.monotonic() + reply.requested_wait
            return read_json(reply.body, kind), reply

        if wait := self.requested_wait:
            if not self.http.can_wait(wait):
                raise TemporaryError("it has asked this site to wait", wait)
            self.http.sleep(wait)
        # As Authorization, which a redirect to another host does not get.
        headers = {"Authorization": f"Bearer {self.key}", "Zotero-API-Version": "3"}
        http = replace(self.http, headers=headers, max_bytes=MAX_BYTES)
        try:
            return http.get_reply(f"{self.url.rstrip('/')}/{path}", query, parse)
        except BusyError as error:
            error.retry_after = error.retry_after or (SECONDS_AFTER_A_LIMIT if error.reply.status == 429 else 0)
            self._quiet_until = time.monotonic() + error.retry_after
            raise
        except RefusedError as error:
            if error.status in (401, 403) or (error.status == 404 and path == "keys/current"):
                raise KeyRefusedError("Zotero does not accept the key") from None
            raise SourceError(f"HTTP {error.status}") from None


def _is_row(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("data"), dict) and "key" in row["data"]


def _change(item: dict[str, Any]) -> Change:
    key = str(item["key"])[:20]
    if item.get("deleted") or item.get("itemType") in _NOT_PAPERS:
        return Change(key)

    def text(*names: str) -> str:
        return next((item[name] for name in names if item.get(name) and isinstance(item[name], str)), "")

    def listed(name: str) -> list[Any]:
        return item[name] if isinstance(item.get(name), list) else []

    people = [one for one in listed("creators") if isinstance(one, dict) and one.get("creatorType") == "author"]
    entry = make_entry(
        key,
        title=text("title"),
        abstract=text("abstractNote"),
        authors=(
            ", ".join(str(one[part]) for part in ("name", "lastName", "firstName") if one.get(part)) for one in people
        ),
        date=text("date"),
        venue=text("publicationTitle", "proceedingsTitle", "bookTitle"),
        ids=map(text, ("archiveID", "DOI", "url", "extra")),
    )
    return Change(key, tuple(map(str, listed("collections"))), entry)
