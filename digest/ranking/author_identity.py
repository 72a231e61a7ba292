"""Tell a followed author from their namesakes, by co-authors and subject."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from digest.ranking.documents import LONG_AUTHOR_LIST, name_key
from digest.ranking.features import Features, concatenate, shared_columns, similarities

# A name on more papers than this, and on more than this share of all, is probably several people's.
COMMON_NAME_PAPERS = 3
COMMON_NAME_SHARE = 1 / 2_500
# Similarities to the paper that the author was followed from.
RELATED_SUBJECT = 0.06
SAME_SUBJECT = 0.2


@dataclass(frozen=True)
class Work:
    authors: Sequence[str]
    categories: Sequence[str]


class AuthorIndex:
    def __init__(self, works: Sequence[Work], features: Features) -> None:
        self.works = works
        self.features = features
        self.names = [set(map(name_key, work.authors)) for work in works]
        self.rows: dict[str, list[int]] = defaultdict(list)
        for row, names in enumerate(self.names):
            for name in names:
                self.rows[name].append(row)

    def has(self, name: str) -> bool:
        return name_key(name) in self.rows

    def papers_by(self, name: str, source: Work, sources: Features, place: int) -> list[int]:
        """Rows by the person of that name who wrote `source`, whose features are `sources[place]`; nearest first."""
        key = name_key(name)
        rows = self.rows.get(key, [])
        if not rows:
            return []
        device = sources.terms.device
        pairs = concatenate(
            [
                sources[torch.full((len(rows), 1), place, device=device)],
                self.features[torch.tensor(rows, device=device)[:, None]],
            ],
            dim=1,
        )
        closeness = dict(zip(rows, similarities(pairs, shared_columns(pairs))[:, 0, 1].tolist(), strict=True))
        coauthors = set(map(name_key, source.authors)) - {key}
        own = [row for row in rows if self._is_same_person(key, source, coauthors, row, closeness[row])]
        return sorted(own, key=lambda row: -closeness[row])

    def _is_same_person(self, key: str, source: Work, coauthors: set[str], row: int, closeness: float) -> bool:
        shared = coauthors & self.names[row]
        shares_category = bool(set(source.categories) & set(self.works[row].categories))
        is_related = closeness >= RELATED_SUBJECT
        if self._is_rare(key):
            return bool(shared) or closeness >= SAME_SUBJECT or (shares_category and is_related)
        if any(self._is_rare(name) for name in shared):
            return True
        by_chance = max(len(coauthors), len(self.names[row])) // LONG_AUTHOR_LIST
        return len(shared) - by_chance >= (1 if is_related else 2)

    def _is_rare(self, key: str) -> bool:
        return len(self.rows[key]) <= max(COMMON_NAME_PAPERS, COMMON_NAME_SHARE * len(self.works))
