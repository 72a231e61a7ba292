"""The words of a paper that show a reader why it matched."""

from functools import lru_cache

from digest.interests.grammar import phrases_of
from digest.interests.reading import Term
from digest.interests.vocabulary import Vocabulary
from digest.matching.authorship import name_by_initials
from digest.matching.wishes import Wish
from digest.ranking.documents import ABSTRACT_READ, Document
from digest.text.words import WORD, stems_in, stems_of

WORDS_SHOWN = 2
LONGEST_SHOWN = 60
# About 30 MB. Readers' picks are mostly the same few thousand papers.
ABSTRACTS_KEPT = 3_000


def matched_words(wish: Wish, document: Document, vocabulary: Vocabulary) -> str:
    """For an author, the name as printed if only its initials fit. For a subject or words, see `quoted_words`."""
    if wish.author:
        return name_by_initials(wish.author, document, vocabulary.name_counts)
    return quoted_words(wish.quoted, document, vocabulary) if wish.quoted and wish.quoted.text else ""


def quoted_words(term: Term, document: Document, vocabulary: Vocabulary) -> str:
    """The abstract's weightiest runs of the term's words. Empty where they would only repeat the term or the title."""
    own, wanted = _stems_of_term(term)
    title = set(_stems_in_line(document.title))
    if title.issuperset(own):
        return ""
    runs: dict[tuple[str, ...], str] = {}
    for run in _runs_of(wanted, document.abstract[:ABSTRACT_READ]):
        runs.setdefault(_stems_in_line(run), run)
    if own in runs:
        return ""
    shown = []
    weights = {stem: vocabulary.weight(stem) for stem in wanted.union(*runs)}
    for stems in sorted(runs, key=lambda stems: -sum(weights[stem] for stem in set(stems))):
        is_telling = len(stems) > 1 or weights[stems[0]] >= max(weights[stem] for stem in wanted) * 2 / 3
        if is_telling and not title.issuperset(stems) and len(runs[stems]) <= LONGEST_SHOWN:
            shown.append(runs[stems])
            title.update(stems)
    return ", ".join(shown[:WORDS_SHOWN])


@lru_cache(maxsize=20_000)
def _stems_in_line(line: str) -> tuple[str, ...]:
    return tuple(stems_of(line))


@lru_cache(maxsize=100)
def _stems_of_term(term: Term) -> tuple[tuple[str, ...], frozenset[str]]:
    """Its stems in order, and those worth quoting, with its acronyms'."""
    telling = [stem for phrase in phrases_of(term.text) for stem in phrase]
    other_names = [stem for names in term.acronyms for name in names for stem in stems_of(name)]
    return tuple(stems_of(term.text)), frozenset(telling + other_names)


def _runs_of(wanted: frozenset[str], abstract: str) -> list[str]:
    """The stretches of the abstract that are made of words with these stems."""
    starts = _starts_by_stem(abstract)
    spans: list[tuple[int, int]] = []
    for start in sorted({start for stem in wanted for start in starts.get(stem, ())}):
        if word := WORD.match(abstract, start):
            is_joined = spans and abstract[spans[-1][1] : start].replace("-", " ") in (" ", " of ")
            spans.append((spans.pop()[0] if is_joined else start, word.end()))
    return [abstract[start:end] for start, end in spans]


@lru_cache(maxsize=ABSTRACTS_KEPT)
def _starts_by_stem(abstract: str) -> dict[str, tuple[int, ...]]:
    starts: dict[str, tuple[int, ...]] = {}
    for word in WORD.finditer(abstract):
        for stem in stems_in(word[0]):
            starts[stem] = (*starts.get(stem, ()), word.start())
    return starts
