"""The papers of collections as the matcher takes them. They are read each time, so no row is out of date."""

import zlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models.functions import Coalesce

from digest.matching.wishes import CollectedPapers
from digest.papers.embedding import corpus_of, embed_rows, give_vectors, process_encoder
from digest.papers.models import DOCUMENT_FIELDS, Embedded, Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.reading_list.models import Collected, Copy

# Of a larger collection, a sample of this size shows its subjects nearly as well, and is quick to read.
MOST_READ = 100
_COLUMNS = "title", "abstract", "categories", "vector", "vector_model"


@dataclass
class Contents:
    """What one collection holds, apart from hidden papers."""

    count: int = 0
    # Of those that the catalogue has.
    paper_ids: set[int] = field(default_factory=set)
    title_hashes: set[int] = field(default_factory=set)
    # Papers and copies, each with its vector, the latest addition first.
    read: list[Embedded] = field(default_factory=list)

    @property
    def papers(self) -> CollectedPapers:
        return CollectedPapers(corpus_of(self.read), frozenset(self.title_hashes))


def contents_of(collection_ids: Collection[int]) -> dict[int, Contents]:
    """By the collection's id. It takes three queries at most, however many, and embeds the papers that need it."""
    if not collection_ids:
        return {}
    found = {pk: Contents() for pk in collection_ids}
    places = Collected.objects.filter(collection__in=collection_ids).exclude(saved__paper__in=hidden_ids())
    title_hash = Coalesce("saved__paper__title_hash", "saved__copy__title_hash")
    columns = places.values_list("collection", "pk", "saved__paper", "saved__copy", title_hash)
    entries = defaultdict(list)
    for collection_id, pk, paper_id, copy_id, own_hash in columns:
        own = found[collection_id]
        own.count += 1
        own.title_hashes.add(own_hash)
        if paper_id:
            own.paper_ids.add(paper_id)
        entries[collection_id].append((pk, paper_id, copy_id))
    samples = {pk: _sample(own) for pk, own in entries.items()}
    sampled = [entry for own in samples.values() for entry in own]
    papers = Paper.objects.only("key", *DOCUMENT_FIELDS, *_COLUMNS).in_bulk(
        {paper_id for _, paper_id, _ in sampled if paper_id}
    )
    copies = Copy.objects.only(*_COLUMNS).in_bulk({copy_id for _, paper_id, copy_id in sampled if not paper_id})
    _embed(list(papers.values()), list(copies.values()))
    for pk, sample in samples.items():
        rows = (papers.get(paper_id) or copies.get(copy_id) for _, paper_id, copy_id in sample)
        found[pk].read = [row for row in rows if row]
    return found


def _sample(entries: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """By a fixed shuffle of their ids, so that one more paper changes the sample by one at most."""
    shuffled = sorted(entries, key=lambda entry: zlib.crc32(str(entry[0]).encode()))
    return sorted(shuffled[:MOST_READ], reverse=True)


def _embed(papers: list[Paper], copies: list[Copy]) -> None:
    """Only the job that embeds the catalogue stores a paper's vector, since it numbers them for the search index."""
    if papers or copies:
        encoder = process_encoder()
        give_vectors(papers, encoder)
        embed_rows(copies, encoder)
