"""A reader's library at zotero.org, read with their own key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from digest.references.entries import Entry, make_entry
from digest.sources.http import Http, RefusedError, Reply, TemporaryError, read_json
from digest.sources.records import SourceError

A_PAGE = 100
MAX_ITEMS = 30_000
MAX_COLLECTIONS = 2_000
MAX_BYTES = 20_000_000
KEY = re.compile(r"[A-Za-z0-9]{10,64}")
_NOT_PAPERS = ("attachment", "note", "annotation")


class KeyRefusedError(SourceError):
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
    # The library's, as the first reply that named one gave it.
    version: int = 0

    def account(self) -> tuple[int, bool, bool]:
        """The user's id, and whether the key may read their library, and may write anything."""
        about = self._get("keys/current", {}, dict)
        try:
            access = about.get("access") or {}
            own = access.get("user") or {}
            may_write = any(one.get("write") for one in (own, *(access.get("groups") or {}).values()))
            return int(about["userID"]), bool(own.get("library")), may_write
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise SourceError("the reply does not say whose key it is") from error

    def collections(self, user_id: int) -> list[Collection]:
        return [
            Collection(str(row["key"])[:20], str(row.get("name"))[:100], str(row.get("parentCollection") or ""))
            for row in self._rows(f"users/{user_id}/collections", {}, MAX_COLLECTIONS)
            if not row.get("deleted")
        ]

    def changes(self, user_id: int, since: int) -> list[Change]:
        """What was added, edited, trashed or deleted after that version."""
        # By the day on which they were added, so that an edit during the reading moves none to another page.
        query: dict[str, str | int] = {"since": since, "includeTrashed": 1, "sort": "dateAdded", "direction": "asc"}
        changes = list(map(_change, self._rows(f"users/{user_id}/items/top", query, MAX_ITEMS)))
        if since and self.version != since:
            deleted = self._get(f"users/{user_id}/deleted", {"since": since}, dict).get("items") or ()
            changes += [Change(str(key)) for key in deleted]
        return changes

    def _rows(self, path: str, query: dict[str, str | int], most: int) -> Iterator[dict[str, Any]]:
        for start in range(0, most + 1, A_PAGE):
            page = self._get(path, query | {"limit": A_PAGE, "start": start}, list)
            if start == most and page:
                raise SourceError(f"the library has more than {most:,} of them")
            yield from (row["data"] for row in page if _is_row(row))
            if len(page) < A_PAGE:
                return

    def _get(self, path: str, query: dict[str, str | int], kind: type[Any]) -> Any:
        def parse(reply: Reply) -> Any:
            version, pause = (reply.headers.get(name, "") for name in ("Last-Modified-Version", "Backoff"))
            found = read_json(reply.body, kind)
            self.version = self.version or (int(version[:15]) if version.isdecimal() else 0)
            if pause.isdecimal() and int(pause[:6]) > self.http.longest_wait:
                raise TemporaryError("Zotero asks to be left alone for a while", int(pause[:6]))
            if pause.isdecimal():
                self.http.sleep(int(pause[:6]))
            return found

        # As Authorization, which a redirect to another host does not get.
        headers = {"Authorization": f"Bearer {self.key}", "Zotero-API-Version": "3"}
        try:
            return replace(self.http, headers=headers, max_bytes=MAX_BYTES).get_reply(
                f"{self.url.rstrip('/')}/{path}", query, parse
            )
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
