"""Which stored author someone means, however they write the name."""

import re

from digest.papers import word_index
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.ranking.documents import PLAIN_LETTERS, fold, name_parts

LONGEST_NAME_WORDS = 5
# Enough to tell a name from a word.
SAMPLE = 100


def author_on(paper: Paper, typed: str) -> str | None:
    """The author whom a whole name, a name with initials or a single name stands for, as the paper spells them."""
    return _author_among(paper.authors, typed, name_parts(typed))


def _author_among(authors: list[str], typed: str, wanted: list[str]) -> str | None:
    if not wanted or typed in authors:
        return typed if wanted else None
    # Most papers lack the name, and a collaboration has thousands of authors, so the cheap tests come first.
    if wanted[-1] not in (plain := _plain("\0".join(authors))):
        return None
    likely = (name for name, own in zip(authors, plain.split("\0"), strict=False) if wanted[-1] in own)
    fitting = [name for name in likely if _fits(wanted, name_parts(name))]
    return min(fitting, key=lambda name: name_parts(name)[0] != wanted[0], default=None)


def papers_by(typed: str) -> list[Paper]:
    """Newest first; none if the text is no stored author's name."""
    parts = name_parts(typed)
    if not 0 < len(parts) <= LONGEST_NAME_WORDS or (len(parts) == 1 and not _is_mostly_a_name(typed)):
        return []
    # Words that many titles have, and none of their authors, are a subject.
    sample = word_index.with_all(_words_of(typed), SAMPLE, in_heading=True)
    if len(sample) == SAMPLE and len(parts) > 1 and not _written_by(parts[-1], sample):
        return []
    return newest_first(ids_bearing(typed))


def ids_bearing(typed: str, after: int = 0) -> list[int]:
    """For a text that is known to be a name."""
    return _written_by(typed, word_index.with_all(_words_of(typed), word_index.MOST_READ, in_heading=True, after=after))


def newest_first(ids: list[int]) -> list[Paper]:
    papers = shown_papers().filter(pk__in=ids).only("key", "title", "authors", "listed_on", "published")
    return list(papers.order_by("-listed_on", "-published", "-pk"))


def looks_like_a_name(typed: str) -> bool:
    """For a text that is no stored author's name: whether it is more likely a person than a subject."""
    words = re.findall(r"[^\s.,]+", typed)
    if not 2 <= len(words) <= LONGEST_NAME_WORDS or re.search(r"[^\w\s.,'’-]|\d", typed):
        return False
    if re.match(r"[^\W\d]\.", typed):
        return not _is_in_a_paper(typed)
    is_capitalised = words[0].istitle() and words[-1][0].isupper()
    if _is_mostly_a_name(words[0]):
        return not _is_in_a_paper(typed) and (is_capitalised or _could_be_a_name(words[-1]))
    return is_capitalised and all(map(_could_be_a_name, words))


def _could_be_a_name(word: str) -> bool:
    return not _is_in_a_paper(word) or _is_mostly_a_name(word)


def _is_in_a_paper(phrase: str) -> bool:
    return bool(word_index.with_all([phrase], 1))


def _fits(wanted: list[str], name: list[str]) -> bool:
    if len(wanted) == 1:
        return wanted[0] in name
    given = wanted[0]
    is_initial = len(given) == 1 or len(name[0]) == 1
    return wanted[-1] == name[-1] and len(name) > 1 and (given[0] == name[0][0] if is_initial else given == name[0])


def _is_mostly_a_name(word: str) -> bool:
    """As “LeCun” is, and “Hamiltonian” or “Kalman” is not."""
    ids = word_index.with_all([word], SAMPLE)
    return 2 * len(_written_by(word, ids)) > len(ids)


def _words_of(typed: str) -> list[str]:
    return [word for word in re.findall(r"[^\s.,]+", typed) if len(word) > 1]


def _written_by(typed: str, ids: list[int]) -> list[int]:
    if not ids:
        return []
    wanted = name_parts(typed)
    rows = Paper.objects.filter(pk__in=ids).values_list("pk", "authors")
    return [pk for pk, authors in rows if _author_among(authors, typed, wanted)]


def _plain(names: str) -> str:
    folded = fold(names)
    return re.sub("[-'’]", "", folded if folded.isascii() else folded.translate(PLAIN_LETTERS))
