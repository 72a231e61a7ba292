"""The places of My page, and which of them an address belongs to."""

from dataclasses import dataclass
from typing import NamedTuple

from django.urls import reverse


class Link(NamedTuple):
    label: str
    path: str
    is_current: bool


@dataclass(frozen=True)
class _Page:
    label: str
    route: str
    # Beside its own, the routes whose addresses, and all that begin like them, belong to it.
    others: tuple[str, ...] = ()

    def fit(self, path: str) -> int:
        """How much of the path one of its routes accounts for."""
        starts = map(reverse, (self.route, *self.others))
        return max((len(start) for start in starts if path.startswith(start)), default=0)


_PLACES = {
    "For you": [_Page("For you", "my-page")],
    "Following": [_Page("Following", "my-following", ("my-watches",))],
    "Papers": [
        _Page("All", "my-reading-list", ("my-votes",)),
        _Page("Collections", "my-collections"),
        _Page("Import", "my-library"),
        _Page("Written by me", "my-papers"),
    ],
}
_SETTINGS = [
    _Page("Digest", "my-settings"),
    _Page("Account", "my-account", ("pause", "change-address")),
    _Page("Tokens", "my-tokens"),
]


def navigation(path: str, has_lab: bool) -> tuple[list[Link], list[Link]]:
    """The links to the places, and to the pages of the place that the path is in, if it has several."""
    if has_lab:
        places = _PLACES | {"Lab": [_Page("Lab", "my-labs")], "Settings": _SETTINGS}
    else:
        places = _PLACES | {"Settings": [*_SETTINGS, _Page("Start a lab", "my-labs")]}
    current = max((one for pages in places.values() for one in pages), key=lambda one: one.fit(path))
    siblings = next(pages for pages in places.values() if current in pages)
    return (
        [Link(label, reverse(pages[0].route), pages is siblings) for label, pages in places.items()],
        [Link(one.label, reverse(one.route), one is current) for one in siblings] if len(siblings) > 1 else [],
    )
