"""What the search page was asked, and the addresses that ask it again with a change."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse

from accounts.validation import clean_line
from digest.papers.configured_sources import offered_topics
from digest.papers.pasted_abstracts import is_long
from digest.papers.search import MAX_QUERY
from digest.papers.search_filters import FilterError, Filters, read_filters
from digest.web.forms import by_field
from digest.web.pages import page

FILTERS = ("field", "since", "until", "with_code")
# Each says how one text is to be read, and so is dropped when the text changes.
CORRECTIONS = ("subject", "of", "as")
# The values of `as`, which corrects the guess about a long text.
AS_ABSTRACT, AS_SEARCH = "abstract", "search"


@dataclass(frozen=True)
class Asked:
    text: str
    # By name, those of the filters, the corrections and `exact` that are set.
    options: dict[str, str]
    # That of a long text, which stands for it in every address.
    key: str = ""

    @classmethod
    def read(cls, given: QueryDict, text: str, key: str = "") -> "Asked":
        options = {name: clean_line(given.get(name, "")) for name in ("exact", *FILTERS, *CORRECTIONS)}
        return cls(text, {name: value for name, value in options.items() if value}, key)

    @property
    def fingerprint(self) -> str:
        """The form sends it back, to tell whether the text in the box is still this one."""
        return hashlib.sha256(clean_line(self.text).encode(errors="replace")).hexdigest()[:8]

    @property
    def may_be_a_search(self) -> bool:
        return len(clean_line(self.text)) <= MAX_QUERY

    @property
    def is_long(self) -> bool:
        return is_long(self.text)

    @property
    def wants_code(self) -> bool:
        return self.options.get("with_code", "0") not in ("0", "false")

    @property
    def filters_in_words(self) -> list[str]:
        field, since, until = (self.options.get(name, "") for name in ("field", "since", "until"))
        days = " ".join(filter(None, [since and f"from {since}", until and f"to {until}"]))
        return list(filter(None, [field, days, "with code" if self.wants_code else ""]))

    @property
    def has_filters(self) -> bool:
        return bool(self.filters_in_words)

    def filters(self) -> Filters:
        """Raises FilterError."""
        field, since, until = (self.options.get(name, "") for name in ("field", "since", "until"))
        return read_filters(since, until, field, self.wants_code)

    def without(self, *names: str) -> "Asked":
        return replace(self, options={name: value for name, value in self.options.items() if name not in names})

    def link(self, page: int = 1, **changes: str) -> str:
        query = self.options | changes | ({"page": str(page)} if page > 1 else {})
        if self.key:
            return reverse("held-search", args=[self.key], query=query)
        return reverse("search", query={"q": self.text, **query})

    def unfiltered_link(self) -> str:
        return self.without(*FILTERS).link()


def search_page(request: HttpRequest, asked: Asked, template: str, status: int = 200, **context: Any) -> HttpResponse:
    """A page that begins with the box and the filters."""
    shared = {"asked": asked, "topics": by_field(offered_topics()), "refusal": "", "bad_filter": ""}
    return page(request, f"search/{template}", status, **shared | context)


def refuse_search(request: HttpRequest, asked: Asked, why: str, status: int = 400) -> HttpResponse:
    return search_page(request, asked, "layout", status, refusal=why)


def refuse_filter(request: HttpRequest, asked: Asked, error: FilterError) -> HttpResponse:
    return search_page(request, asked, "layout", 400, refusal=str(error), bad_filter=error.name)
