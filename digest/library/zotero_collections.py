"""Which of a reader's Zotero collections count, which of those are gone, and how each is named."""

from collections import Counter
from collections.abc import Collection, Sequence

from digest.papers.text import plain_line

# A key, a name and the parent's key.
Rows = Sequence[Sequence[str]]
LEVELS_SHOWN = 5


def with_their_children(chosen: Collection[str], collections: Rows) -> set[str]:
    found = set(chosen)
    while children := {key for key, _, parent in collections if parent in found} - found:
        found |= children
    return found


def lost_collections(chosen: Collection[str], before: Rows, lost_before: dict[str, str], now: Rows) -> dict[str, str]:
    """The labels, by key, of collections that counted since the reader last chose, and are now trashed or erased."""
    labels = labels_of(before) | lost_before
    gone = (with_their_children(chosen, before) | lost_before.keys()) - {key for key, _, _ in now}
    return {key: labels.get(key, key) for key in sorted(gone)}


def labels_of(collections: Rows) -> dict[str, str]:
    """The collections' labels by key, sorted. Each has its parents' names, and Zotero's key if that is not enough."""
    rows = {key: (plain_line(name), parent) for key, name, parent in collections}

    def path_to(key: str) -> str:
        names: list[str] = []
        while key in rows and len(names) < LEVELS_SHOWN:
            name, key = rows[key]
            names.insert(0, name)
        return " › ".join(names)

    paths = {plain_line(key): path_to(key) for key in rows}
    uses = Counter(paths.values())
    labels = {key: path if uses[path] == 1 else f"{path} ({key})" for key, path in paths.items()}
    return dict(sorted(labels.items(), key=lambda pair: pair[1].casefold()))
