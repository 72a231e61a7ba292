"""The stored papers of an author, and whether a typed text is a name at all."""

import re

from digest.papers import word_index
from digest.papers.id_sets import IdSet
from digest.papers.models import DOCUMENT_FIELDS, Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.text.name_matching import Fit, why_not_a_name
from digest.text.queries import TEXT, Author, Part, Words

# Enough papers to tell a name from a word.
SAMPLE = 100


def author_on(paper: Paper, typed: str) -> str | None:
    """The author whom a whole name, a name with initials or a single name stands for, as the paper spells them."""
    if typed in paper.authors:
        return typed
    return word_index.index_of([paper]).bearers(typed).get(0, (Fit.NONE, None))[1]


def papers_bearing(name: str, most: int = word_index.MOST_READ, among: IdSet | None = None) -> list[Paper]:
    """The papers by anyone of that name, newest first."""
    papers = shown_papers().filter(pk__in=word_index.select(Author(name), most, among=among))
    return list(
        papers.only("key", "listed_on", "published", *DOCUMENT_FIELDS).order_by("-listed_on", "-published", "-pk")
    )


def papers_by(typed: str, most: int = word_index.MOST_READ) -> list[Paper]:
    """The papers by the typed name, or none if the text is rather a subject.

    It is a name if more papers bear it than speak of it.
    """
    if why_not_a_name(typed) or re.search(r"\d", typed):
        return []
    mentions = _papers_with(typed, TEXT)
    # Capitals make "SAM" an acronym.
    if mentions == SAMPLE or (mentions and typed.isupper()):
        return []
    papers = papers_bearing(typed, most)
    whole = sum(fit == Fit.WHOLE for fit, _ in word_index.index_of(papers[:SAMPLE]).bearers(typed).values())
    # A tie goes to a name of several words, which a paper may well mention.
    is_name = whole > mentions or (whole == mentions > 0 and " " in typed)
    return papers if is_name or (papers and not mentions and _could_all_be_names(typed)) else []


def looks_like_a_name(typed: str) -> bool:
    """Whether a text that is no stored author's name is more likely a person than a subject."""
    words = _words(typed)
    if why_not_a_name(typed) or len(words) < 2 or re.search(r"[^\w\s.,'’-]|\d", typed):
        return False
    is_capitalised = words[0].istitle() and words[-1][0].isupper()
    starts_as_one = is_capitalised or _papers_with(words[0], (Part.AUTHORS,)) > _papers_with(words[0], TEXT)
    return starts_as_one and not _papers_with(typed, TEXT) and _could_all_be_names(typed)


def _could_all_be_names(typed: str) -> bool:
    """Whether each word is an initial, is some author's, or is no word that papers use."""
    words = (word for word in _words(typed) if len(word) > 2)
    return all(_papers_with(word, (Part.AUTHORS,)) or not _papers_with(word, TEXT) for word in words)


def _papers_with(phrase: str, parts: tuple[Part, ...]) -> int:
    return len(word_index.select(Words(phrase, parts), SAMPLE))


def _words(typed: str) -> list[str]:
    return re.findall(r"[^\s.,]+", typed)
