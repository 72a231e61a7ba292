"""Which papers of a pool answer each topic and typed interest, worked out once for all who share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from accounts.models import Topic
from digest.interests.matcher import Matcher, Matches, as_matches, excluded_by, matched_words
from digest.interests.paper_index import Floats, PaperIndex
from digest.interests.reading import Reading, Term
from digest.interests.rules import rule_for
from digest.interests.vocabulary import Vocabulary
from digest.papers.embedding import corpus_of
from digest.papers.models import Embedded, Paper
from digest.papers.topic_index import categories_and_keywords, rows_in_topic
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.mentions import MentionIndex

# About 100 MB, if all were broad.
SUBJECTS_KEPT = 10_000


@dataclass(frozen=True)
class Subject:
    """A topic or a typed interest."""

    # As the reader knows it.
    name: str
    reading: Reading
    # A topic's, so that an edited topic is another subject.
    keywords: tuple[str, ...] = ()
    topic: Topic | None = field(default=None, compare=False)

    @classmethod
    def of_topic(cls, topic: Topic) -> "Subject":
        categories, keywords = categories_and_keywords(topic)
        wanted = Term(f"{topic.name}. {topic.description}", categories=tuple(categories))
        return cls(topic.name, Reading(wanted), tuple(keywords), topic)


@dataclass(frozen=True)
class _Found:
    matches: Matches
    # By the paper's row, for those that have been picked.
    words: dict[int, str] = field(default_factory=dict)


class SubjectMatcher:
    def __init__(
        self, papers: Sequence[Paper], mentions: MentionIndex, vocabulary: Vocabulary, mean_vector: Floats | None = None
    ) -> None:
        self.papers = papers
        self.mentions = mentions
        corpus = corpus_of(papers)
        rule = rule_for(settings.DIGEST_MODEL if corpus.vectors.size else WORDS_ALONE)
        self.matcher = Matcher(PaperIndex(corpus, mean_vector), vocabulary, rule)
        self._found: dict[Subject, _Found] = {}

    def matches(self, subject: Subject, phrase: Embedded) -> Matches:
        """`phrase` holds the subject's vector."""
        return self._find(subject, phrase).matches

    def words(self, subject: Subject, phrase: Embedded, row: int) -> str:
        """Those of that paper that show why it matched."""
        known = self._find(subject, phrase).words
        if row not in known:
            term = Term(", ".join(subject.keywords)) if subject.topic else subject.reading.wanted
            known[row] = matched_words(term, self.papers[row].document, self.matcher.vocabulary) if term.text else ""
        return known[row]

    def excluded_by(self, reading: Reading) -> NDArray[np.intp]:
        return np.flatnonzero(excluded_by(reading, self.matcher.index))

    def _find(self, subject: Subject, phrase: Embedded) -> _Found:
        if found := self._found.get(subject):
            return found
        if len(self._found) >= SUBJECTS_KEPT:
            self._found.clear()
        matches = self.matcher.matches(subject.reading, corpus_of([phrase]).vectors[0])
        if subject.topic:
            # What its listing holds is on the topic for certain.
            probabilities = matches.spread_over(len(self.papers))
            probabilities[list(rows_in_topic(subject.topic, self.papers, self.mentions))] = 1
            matches = as_matches(probabilities)
        found = self._found[subject] = _Found(matches)
        return found
