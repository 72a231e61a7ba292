"""The filters of a list, as its address gives them."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import Http404, HttpRequest
from django.utils.http import urlencode

from accounts.models import Subscriber
from digest.papers.text import plain_line
from digest.reading_list.listing import USUAL_KINDS, Filters, Kind
from digest.reading_list.models import Collection
from digest.rendering.links import path_of


def filters_in(request: HttpRequest, reader: Subscriber, usual: frozenset[Kind] = USUAL_KINDS) -> Filters:
    """`usual` are the kinds for an address that names none."""
    asked = request.GET
    return Filters(
        kinds=frozenset(kind for kind in Kind if kind in asked.getlist("kind")) or usual,
        is_read=asked["read"] != "0" if "read" in asked else None,
        has_note="noted" in asked,
        collection=collection_or_404(reader, asked["collection"]) if asked.get("collection") else None,
        search=plain_line(asked.get("q", "")),
    )


def collection_or_404(reader: Subscriber, collection_id: object) -> Collection:
    if collection := reader.collections.filter(pk__in=numbers_among([str(collection_id)])).first():
        return collection
    raise Http404


def numbers_among(texts: list[str]) -> list[int]:
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) <= 18]


@dataclass(frozen=True)
class Chip:
    label: str
    path: str
    is_on: bool


@dataclass(frozen=True)
class Addresses:
    """Where the controls of a list with these filters lead."""

    filters: Filters

    @property
    def start(self) -> str:
        collection = self.filters.collection
        return path_of("collection", collection.pk) if collection else path_of("my-reading-list")

    @property
    def fields(self) -> list[tuple[str, str]]:
        """All the filters but the collection, which is in the path."""
        filters = self.filters
        fields = [] if filters.kinds == USUAL_KINDS else [("kind", kind.value) for kind in sorted(filters.kinds)]
        fields += [("read", str(int(filters.is_read)))] if filters.is_read is not None else []
        fields += [("noted", "1")] if filters.has_note else []
        return fields + ([("q", filters.search)] if filters.search else [])

    def changed(self, **changes: Any) -> str:
        other = Addresses(replace(self.filters, **changes))
        return f"{other.start}?{urlencode(other.fields)}".removesuffix("?")

    def page(self, number: int) -> str:
        return f"{self.start}?{urlencode([*self.fields, ('page', number)])}"

    def export(self, suffix: str) -> str:
        filters = self.filters
        if filters.collection:
            path, fields = path_of("export-collection", filters.collection.pk, suffix), self.fields
        else:
            # Without kinds, the address is that of the saved papers alone.
            usual = [("kind", kind.value) for kind in sorted(filters.kinds) if filters.kinds == USUAL_KINDS]
            path, fields = path_of("export-reading-list", suffix), usual + self.fields
        return f"{path}?{urlencode(fields)}".removesuffix("?")

    @property
    def chips(self) -> list[Chip]:
        """Each turns one filter on, or off again."""
        filters = self.filters
        chips = [
            self._chip("To read", filters.is_read is False, "is_read", False),
            self._chip("Read", filters.is_read is True, "is_read", True),
            self._chip("With a note", filters.has_note, "has_note", True),
        ]
        for kind in Kind:
            is_on = filters.kinds != USUAL_KINDS and kind in filters.kinds
            if is_on or not filters.collection:
                chips.append(self._chip(kind.capitalize(), is_on, "kinds", frozenset({kind})))
        return chips

    def _chip(self, label: str, is_on: bool, name: str, value: object) -> Chip:
        return Chip(label, self.changed(**{name: getattr(Filters(), name) if is_on else value}), is_on)
