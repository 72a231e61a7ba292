"""What a query is once it has been read. The index in memory and the database's index both answer these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from digest.text.words import beginnings_of, words_of, written_words

# arXiv files some subjects under two names.
_ALIASES = {
    "math.mp": "math-ph",
    "stat.th": "math.st",
    "math.it": "cs.it",
    "q-fin.ec": "econ.gn",
    "cs.sy": "eess.sy",
    "cs.na": "math.na",
}


class Part(StrEnum):
    """A part of a paper that has words."""

    TITLE = "title"
    ABSTRACT = "abstract"
    AUTHORS = "authors"


TEXT = (Part.TITLE, Part.ABSTRACT)
ANYWHERE = tuple(Part)


@dataclass(frozen=True)
class Words:
    """These words in a row. If the text ends in a star, its last word may go on in any way."""

    text: str
    parts: tuple[Part, ...] = TEXT

    @cached_property
    def spellings(self) -> list[tuple[str, ...]]:
        """The runs of folded words that answer it. A word that ends in a star is a beginning."""
        whole = tuple(words_of(self.text))
        if not (whole and self.text.endswith("*")):
            return [whole] if whole else []
        *before, last = written_words(self.text)
        return [whole, *((*words_of(" ".join(before)), *one[:-1], f"{one[-1]}*") for one in beginnings_of(last))]


@dataclass(frozen=True)
class Author:
    name: str


@dataclass(frozen=True)
class Category:
    """A category or a whole archive, such as `cs.CV` or `astro-ph`, cross-lists included."""

    code: str

    @property
    def key(self) -> str:
        code = self.code.strip().lower()
        return _ALIASES.get(code, code)


@dataclass(frozen=True)
class AnyOf:
    queries: tuple["Query", ...] = ()


@dataclass(frozen=True)
class AllOf:
    queries: tuple["Query", ...]
    without: tuple["Query", ...] = ()


Query = Words | Author | Category | AnyOf | AllOf

NOTHING = AnyOf()
# Hugging Face and journals give no categories.
UNCATEGORISED = Category("(none)")


def any_category(codes: Sequence[str]) -> AnyOf:
    return AnyOf(tuple(map(Category, codes)))


def all_words(text: str, parts: tuple[Part, ...] = ANYWHERE) -> Query:
    """A query for every word of the text, in any order. No word or sign in it is an operator."""
    words = tuple(Words(word, parts) for word in dict.fromkeys(written_words(text)))
    return AllOf(words) if words else NOTHING


def leaves_of(query: Query, with_unwanted: bool = True) -> Iterator[Words | Author | Category]:
    if isinstance(query, AnyOf | AllOf):
        unwanted = query.without if with_unwanted and isinstance(query, AllOf) else ()
        for part in (*query.queries, *unwanted):
            yield from leaves_of(part, with_unwanted)
    else:
        yield query


def in_words(query: Query, is_inner: bool = False) -> str:
    """The query for a reader to check, such as: “dark matter” and not “axion”."""
    match query:
        case Words():
            where = "" if query.parts in (TEXT, ANYWHERE) else f" in the {query.parts[0]}"
            return f"“{query.text}”{where}"
        case Author():
            return f"the author {query.name}"
        case Category():
            return f"the category {query.code}"
        case AnyOf():
            text = " or ".join(in_words(part, True) for part in query.queries)
        case AllOf():
            unwanted = (f"not {in_words(part, True)}" for part in query.without)
            text = " and ".join([*(in_words(part, True) for part in query.queries), *unwanted])
    return f"({text})" if is_inner else text
