"""Readers' lists as the matcher takes them: a wish for each row, and what is never to be shown."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from accounts.models import Subscriber
from digest.feedback.followed_authors import person_of
from digest.feedback.followed_list import merged_list, stored_rows
from digest.feedback.interest_vectors import vectors_of
from digest.feedback.models import Followed
from digest.interests.reading import Reading
from digest.language_model.answers import grades_for
from digest.matching.wishes import (
    Wish,
    give_papers,
    left_out_of_everything,
    wish_for_subject,
    wish_for_topic,
    wish_for_words,
)
from digest.papers.embedding import process_encoder
from digest.papers.topic_index import categories_and_keywords
from digest.ranking.drafts import Draft, as_document, embed_draft
from digest.recommend.collected_papers import contents_of
from digest.recommend.profiles import Profile, reader_profiles
from digest.recommend.readings import InterestParser, site_parser
from digest.text.queries import Query

Kind = Followed.Kind


@dataclass
class WishList:
    # Readers who have the same row share its wish.
    rows: list[tuple[Followed, Wish]] = field(default_factory=list)
    # The entries of "Never show me", by their text: mutes, and typed interests such as "not LLMs".
    mutes: dict[str, Reading] = field(default_factory=dict)
    exclusions: dict[str, Reading] = field(default_factory=dict)

    @property
    def never(self) -> tuple[Query, ...]:
        return left_out_of_everything([*self.mutes.values(), *self.exclusions.values()])

    @property
    def ranked(self) -> list[tuple[Followed, Wish]]:
        return [(row, wish) for row, wish in self.rows if row.is_ranked]

    def wish_for(self, key: str) -> Wish | None:
        return next((wish for row, wish in self.rows if row.key == key), None)


def wish_lists(profiles: Sequence[Profile], parser: InterestParser | None = None) -> list[WishList]:
    """One query, however many profiles. The wishes have no vectors until `embed_wishes` gives them."""
    parser = parser or site_parser()
    stored = stored_rows([profile.reader_id for profile in profiles if profile.reader_id is not None])
    shared: dict[Hashable, Wish] = {}
    lists = []
    for profile in profiles:
        own = WishList(mutes={text: parser.unwanted(text) for text in profile.mutes})
        rows = merged_list(profile.interests, profile.topics, [*stored[profile.reader_id or 0], *profile.more_rows])
        readings = iter(parser.read([row.text for row in rows if row.kind == Kind.INTEREST]))
        for row in rows:
            reading = next(readings) if row.kind == Kind.INTEREST else None
            if reading and reading.is_exclusion and row.is_in_column:
                own.exclusions[row.text] = reading
                continue
            likeness = row.kind, row.label, row.topic_id, row.is_every, reading, *row.without
            if row.kind in (Kind.AUTHOR, Kind.DRAFT, Kind.COLLECTION) or likeness not in shared:
                shared[likeness] = _wish_for(row, reading, parser)
            own.rows.append((row, shared[likeness]))
        lists.append(own)
    return lists


def lists_of_readers(reader_ids: Collection[int], parser: InterestParser | None = None) -> dict[int, WishList]:
    readers = list(Subscriber.objects.filter(pk__in=reader_ids))
    lists = wish_lists(reader_profiles(readers, [date.min] * len(readers)), parser)
    return {reader.pk: own for reader, own in zip(readers, lists, strict=True)}


def embed_wishes(rows: Sequence[tuple[Followed, Wish]], kept: Collection[Wish] = ()) -> None:
    """Give the wishes their vectors, those of collections their papers, and those of subjects any grades.

    The vectors of topics, and of the subjects in `kept`, are stored for next time.
    """
    collections = contents_of({row.collection_id for row, _ in rows if row.collection_id})
    texts = {}
    for row, wish in rows:
        if row.collection_id:
            if collections[row.collection_id].read:
                give_papers(wish, collections[row.collection_id].papers)
        elif wish.draft:
            wish.vector = draft_of(row).vector
        elif wish.example:
            is_stored = row.kind == Kind.TOPIC or (row.kind == Kind.INTEREST and wish in kept)
            texts[wish] = (wish.name if is_stored else ""), wish.example
    vectors = vectors_of(set(texts.values()), process_encoder())
    for wish, text in texts.items():
        wish.vector = vectors[text]
    judged = {wish for row, wish in rows if row.is_judged and wish.subject}
    grades = grades_for({wish.name for wish in judged})
    for wish in judged:
        wish.grades = grades.get(wish.name, {})


def draft_of(row: Followed) -> Draft:
    """The row's draft. It is embedded once for each model, and its vectors are kept with the row."""
    encoder = process_encoder()
    if row.vector_model != encoder.name:
        draft = embed_draft(row.text, encoder)
        row.vectors = np.concatenate([draft.whole, draft.vector]).astype("<f4").tobytes()
        row.vector_model = encoder.name
        if row.pk:
            Followed.objects.filter(pk=row.pk).update(vectors=row.vectors, vector_model=encoder.name)
    whole, vector = np.split(np.frombuffer(row.vectors, "<f4"), 2)
    return Draft(row.text, whole, vector)


def _wish_for(row: Followed, reading: Reading | None, parser: InterestParser) -> Wish:
    if reading:
        wish = wish_for_subject(row.text, reading)
    elif row.topic:
        wish = wish_for_topic(row.topic.name, row.topic.description, *categories_and_keywords(row.topic))
    elif row.kind == Kind.SEARCH:
        wish = wish_for_words(row.text)
    elif row.kind == Kind.AUTHOR:
        wish = Wish(row.label, author=row.text, person=person_of(row))
    elif row.kind == Kind.DRAFT:
        wish = Wish(row.label, draft=row.text, example=as_document(row.text))
    else:
        # OpenAlex or PubMed says which papers answer it, or `embed_wishes` gives it a collection's.
        wish = Wish(row.label)
    return replace(wish, without=wish.without + left_out_of_everything(list(map(parser.unwanted, row.without))))
